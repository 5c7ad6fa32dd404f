// What a network is to learn: from each moment of a track, how far the mover went on to stray from a straight line.
import { lengthOf } from '../chords.js';
import { follow, PATH_OUTPUTS } from '../learned/path.js';
import { type Case, situationOf, termsOf } from '../learned/situation.js';
import { momentsOf, type Track } from './tracks.js';

export interface Lesson {
  readonly features: readonly number[];
  /** Forward and sideways, at each checkpoint. */
  readonly strays: readonly number[];
}

const CHECKPOINT_SECONDS = [0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1];
// Within this share of a typical stray the loss is rounded off, so that it has a slope everywhere.
const SOFTNESS = 0.01;
// Movement that is all straight lines strays only by rounding.
const MIN_UNIT = 1e-9;

/** The collision network learns from the moments after an impact, and the others from all. */
export function lessonsOf(which: Case, tracks: readonly Track[], inputs: readonly string[]): Lesson[] {
  const lessons: Lesson[] = [];
  for (const { trail, after } of momentsOf(tracks)) {
    const { x, y, impact } = trail.at(-1)!;
    if (which === 'collision' && !impact) continue;
    const terms = termsOf(which, trail, inputs);
    const [vx, vy] = [terms[0]!, terms[1]!];
    const truths = CHECKPOINT_SECONDS.map((seconds) => after(1000 * seconds));
    if ((vx === 0 && vy === 0) || truths.includes(undefined)) continue;
    const { cos, sin, features } = situationOf(which, terms, inputs);
    const strays = CHECKPOINT_SECONDS.flatMap((seconds, index) => {
      const [dx, dy] = [truths[index]!.x - x - vx * seconds, truths[index]!.y - y - vy * seconds];
      return [dx * cos + dy * sin, dy * cos - dx * sin];
    });
    lessons.push({ features, strays });
  }
  return lessons;
}

/**
 * The distance from the truth, summed over the checkpoints. It is not squared, so that a teleport or a crash, which
 * nothing foretells, does not pull every other prediction towards it.
 */
export class Loss {
  /** The speed that an output of 1 stands for: the mean stray in a second. Training is thus alike in any unit. */
  readonly unit: number;
  /** For each checkpoint, how far each knot's velocity moves the path. */
  readonly #reaches = CHECKPOINT_SECONDS.map(reachesAt);

  constructor(lessons: readonly Lesson[]) {
    const total = lessons.reduce((sum, { strays }) => sum + lengthOf(strays.at(-2)!, strays.at(-1)!), 0);
    this.unit = Math.max(MIN_UNIT, total / lessons.length);
  }

  /** Writes the loss's derivative by each output into `slopes`. */
  of(outputs: Float64Array, { strays }: Lesson, slopes: Float64Array): number {
    let loss = 0;
    slopes.fill(0);
    this.#reaches.forEach((reaches, checkpoint) => {
      let dx = -strays[2 * checkpoint]! / this.unit;
      let dy = -strays[2 * checkpoint + 1]! / this.unit;
      for (let knot = 0; knot < reaches.length; knot++) {
        dx += reaches[knot]! * outputs[2 * knot]!;
        dy += reaches[knot]! * outputs[2 * knot + 1]!;
      }
      // Errors grow faster than time does, and the late checkpoints would drown the early ones.
      const seconds = CHECKPOINT_SECONDS[checkpoint]!;
      const weight = 1 / (seconds * Math.sqrt(seconds));
      const distance = lengthOf(lengthOf(dx, dy), SOFTNESS * seconds);
      loss += weight * distance;
      for (let knot = 0; knot < reaches.length; knot++) {
        const pull = (weight * reaches[knot]!) / distance;
        slopes[2 * knot]! += pull * dx;
        slopes[2 * knot + 1]! += pull * dy;
      }
    });
    return loss;
  }
}

/** A path is linear in its knots, so following one with a single knot set gives that knot's share. */
function reachesAt(seconds: number): Float64Array {
  return Float64Array.from({ length: PATH_OUTPUTS / 2 }, (_, knot) => {
    const path = new Float64Array(PATH_OUTPUTS);
    path[2 * knot] = 1;
    const moved = { x: 0, y: 0, vx: 0, vy: 0 };
    follow(path, seconds, moved);
    return moved.x;
  });
}
