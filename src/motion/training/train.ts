// Fits the three networks to tracks. The same tracks and options give the same file on every machine.
import { PlaymeshError } from '../../base/errors.js';
import { Random } from '../../base/random.js';
import { writeModel } from '../learned/file.js';
import { type Network, Pass, type Shape, sizesOf, UNITS } from '../learned/network.js';
import { type Case, CASES, shapeOf } from '../learned/situation.js';
import { meanOf } from './errors.js';
import { Adam, Gradient, LAYERS } from './gradient.js';
import { type Lesson, lessonsOf, Loss } from './lessons.js';
import type { Track } from './tracks.js';

export interface TrainingOptions {
  readonly inputs: readonly string[];
  /** Batches for each network. */
  readonly steps?: number;
  readonly seed?: number;
  /** `done` ends at 1. `loss` is that of the latest batches, as a share of a straight line's. */
  readonly onProgress?: (which: Case, done: number, loss: number) => void;
}

export const DEFAULT_STEPS = 10_000;
/** With fewer, a network learns them by heart and is worse than none. */
export const MIN_LESSONS = 200;
const BATCH = 32;
const FIRST_RATE = 0.008;
const REPORTS = 20;

/** Gives the content of a model file. */
export function train(tracks: readonly Track[], options: TrainingOptions): string {
  const networks: Partial<Record<Case, Network>> = {};
  for (const which of CASES) {
    const lessons = lessonsOf(which, tracks, options.inputs);
    if (lessons.length >= MIN_LESSONS) networks[which] = fit(which, lessons, options);
    else if (which !== 'collision') throw tooFew(lessons.length);
  }
  return writeModel({ inputs: options.inputs, networks });
}

function fit(which: Case, lessons: readonly Lesson[], options: TrainingOptions): Network {
  const { inputs, steps = DEFAULT_STEPS, seed = 1, onProgress } = options;
  const random = new Random().seed(seed, CASES.indexOf(which));
  const shape = shapeOf(which, inputs);
  const network = untrained(shape, lessons, random);
  const [pass, loss, gradient] = [new Pass(shape), new Loss(lessons), new Gradient(network)];
  const optimizers = LAYERS.map((name) => new Adam(network[name]));
  const [slopes, straight] = [new Float64Array(shape.outputs), new Float64Array(shape.outputs)];

  let [ownLoss, straightLoss] = [0, 0];
  for (let step = 1; step <= steps; step++) {
    for (let count = 0; count < BATCH; count++) {
      const lesson = lessons[random.below(lessons.length)]!;
      straightLoss += loss.of(straight, lesson, slopes);
      ownLoss += loss.of(pass.run(network, lesson.features), lesson, slopes);
      gradient.add(pass, slopes);
    }
    const rate = FIRST_RATE * (1 - (step - 1) / steps);
    LAYERS.forEach((name, index) => optimizers[index]!.step(gradient[name], rate));
    if (step % Math.ceil(steps / REPORTS) !== 0 && step !== steps) continue;
    onProgress?.(which, step / steps, ownLoss / straightLoss);
    ownLoss = straightLoss = 0;
  }
  return { ...network, output: network.output.map((weight) => weight * loss.unit) };
}

/** Its outputs are zero, so training starts from the straight line. */
export function untrained(shape: Shape, lessons: readonly Lesson[], random: Random): Network {
  const sizes = sizesOf(shape);
  const [centers, gains] = [new Float64Array(sizes.centers), new Float64Array(sizes.gains)];
  for (let feature = 0; feature < centers.length; feature++) {
    const values = lessons.map(({ features }) => features[feature]!);
    const center = (centers[feature] = meanOf(values));
    const spread = Math.sqrt(meanOf(values.map((value) => (value - center) * (value - center))));
    // What hardly varied in training, as the time between observations may, must not be magnified when it does in play.
    gains[feature] = spread > 1e-6 * Math.max(1, Math.abs(center)) ? 1 / Math.max(spread, Math.abs(center) / 4) : 0;
  }
  const noise = (size: number): Float64Array =>
    Float64Array.from({ length: size }, () => random.between(-1, 1) * Math.sqrt(3 / (size / UNITS)));
  const output = new Float64Array(sizes.output);
  return { centers, gains, recurrent: noise(sizes.recurrent), hidden: noise(sizes.hidden), output };
}

function tooFew(count: number): PlaymeshError {
  const found = `${count} observations to train on are of something that moves and is then followed for a second`;
  const remedy = 'Record for longer, at least twice a second, and check the unit of time.';
  return new PlaymeshError('bad-file', `Only ${found}; ${MIN_LESSONS} are needed. ${remedy}`);
}
