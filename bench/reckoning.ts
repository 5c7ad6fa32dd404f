// What do a learned model, a threshold and a collision network each gain in dead reckoning?
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { constantTurn, firstOrder, loadModel, type MotionModel, secondOrder } from 'playmesh/motion';
import * as commons from '../examples/commons/tracks.js';
import { readRecording } from '../src/cli/recordings.js';
import { errorsOf, type Trial, withoutImpacts } from '../src/motion/training/errors.js';
import type { Moment, Track } from '../src/motion/training/tracks.js';
import { train } from '../src/motion/training/train.js';
import { compareSending } from './reckoning-sending.js';
import type { Benchmark, Figure } from './support/report.js';

const AHEAD_MS = 300;
const THRESHOLD_METRES = 1;
const KART_INPUTS = ['heading', 'steer', 'speed'];
const HELD_OUT_EVERY = 3;
/** The example's own model was trained and checked on seeds far below this. */
const FIRST_UNSEEN_SEED = 1_000_000;

interface Source {
  readonly inputs: readonly string[];
  readonly training: readonly Track[];
  readonly heldOut: readonly Track[];
  readonly note: string;
}

export const reckoning: Benchmark = ({ data, progress }) => {
  const unseen = [...commons.tracks(FIRST_UNSEEN_SEED, 40)];
  const { inputs, training, heldOut, note } = data === undefined ? simulated(unseen) : recorded(data);
  const onProgress = (network: string, done: number): void => progress(network, Math.round(100 * done), 100);
  const learned = loadModel(train(training, { inputs, onProgress }));
  return {
    figures: [
      ...predicting(learned, heldOut),
      ...sending('learned', learned, heldOut, 0.5),
      ...sending(constantTurn.id, constantTurn, heldOut),
      ...colliding(unseen),
    ],
    notes: [
      `Errors are mean distances from the truth, ${AHEAD_MS} ms ahead.`,
      'Each classic model is given the better of its trails: thinned as in play, or every sample.',
      `Sending is compared at a threshold of ${THRESHOLD_METRES} m, with no latency and no blending.`,
      note,
    ],
  };
};

function predicting(learned: MotionModel, tracks: readonly Track[]): Figure[] {
  const errorOf = (trial: Trial): number => errorsOf(trial, tracks, AHEAD_MS).mean;
  const everySample = ({ track, index }: Moment): Track => track.slice(Math.max(0, index - 4), index + 1);
  const classics = [firstOrder, secondOrder, constantTurn].map((model) => ({
    name: `error, ${model.id}`,
    value: Math.min(errorOf({ model, isNear: true }), errorOf({ model, isNear: true, shows: everySample })),
    unit: 'm',
  }));
  const best = Math.min(...classics.map(({ value }) => value));
  const near = errorOf({ model: learned, isNear: true });
  return [
    ...classics,
    { name: 'error, learned, far', value: errorOf({ model: learned, isNear: false }), unit: 'm' },
    { name: 'error, learned, near', value: near, unit: 'm' },
    { name: 'learned, near, below the best classic', value: 100 * (1 - near / best), unit: '%', atLeast: 30 },
  ];
}

function sending(name: string, model: MotionModel, tracks: readonly Track[], atMost?: number): Figure[] {
  const { threshold, fixed } = compareSending(model, tracks, THRESHOLD_METRES);
  return [
    { name: `${name}, threshold: 99th-percentile error`, value: threshold.p99, unit: 'm' },
    { name: `${name}, fixed rate: 99th-percentile error`, value: fixed.p99, unit: 'm' },
    { name: `${name}, threshold: updates`, value: threshold.perSecond, unit: 'a second' },
    { name: `${name}, fixed rate: updates`, value: fixed.perSecond, unit: 'a second' },
    { name: `${name}, threshold against fixed rate`, value: threshold.perSecond / fixed.perSecond, unit: '×', atMost },
  ];
}

function colliding(tracks: readonly Track[]): Figure[] {
  const model = loadModel(readFileSync(new URL('../examples/commons/motion.json', import.meta.url), 'utf8'));
  const trials: Record<string, Trial> = {
    [firstOrder.id]: { model: firstOrder, isNear: true },
    'learned, without the third network': { model, isNear: true, shows: withoutImpacts },
    'learned, with it': { model, isNear: true },
  };
  return Object.entries(trials).map(([name, trial]) => ({
    name: `commons, after a collision: ${name}`,
    value: errorsOf(trial, tracks, AHEAD_MS).afterImpact,
    unit: 'm',
  }));
}

/** Files are named `level-track.csv`. All the runs on one race track fall on the same side. */
function recorded(data: string): Source {
  const folder = join(data, 'movement', 'racing-stk');
  const files = readdirSync(folder)
    .filter((file) => file.endsWith('.csv'))
    .sort();
  const circuitOf = (file: string): string => file.slice(file.indexOf('-') + 1);
  const circuits = [...new Set(files.map(circuitOf))].sort();
  const unseen = circuits.filter((_, index) => (index + 1) % HELD_OUT_EVERY === 0);
  if (unseen.length === 0) throw new Error(`${folder} must hold runs on at least ${HELD_OUT_EVERY} tracks.`);
  const runs = (isHeldOut: boolean): Track[] =>
    files
      .filter((file) => unseen.includes(circuitOf(file)) === isHeldOut)
      .flatMap((file) => readRecording(file, readFileSync(join(folder, file), 'utf8'), KART_INPUTS).tracks);
  const split = `${unseen.length} of their ${circuits.length} tracks are held out`;
  const note = `The ${files.length} runs were driven by players of SuperTuxKart (supertuxkart/stk-code); ${split}.`;
  return { inputs: KART_INPUTS, training: runs(false), heldOut: runs(true), note };
}

function simulated(heldOut: readonly Track[]): Source {
  const note = "The tracks are generated with the commons' physics; pass --data for recorded karts.";
  return { inputs: commons.inputs, training: [...commons.tracks(0, 60)], heldOut, note };
}
