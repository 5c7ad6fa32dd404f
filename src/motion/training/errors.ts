// How wrong a model is about recorded movement.
import { lengthOf } from '../chords.js';
import type { MotionModel } from '../types.js';
import { type Moment, momentsOf, type Track } from './tracks.js';

export interface Trial {
  readonly model: MotionModel;
  readonly isNear: boolean;
  /** What the model is shown, if not what a reporter would show it. */
  readonly shows?: (moment: Moment) => Track;
}

/** Keeps impacts from a model, which tells what its collision network is worth. */
export function withoutImpacts({ trail }: Moment): Track {
  return trail.map((observation) => ({ ...observation, impact: undefined }));
}

export interface Errors {
  readonly mean: number;
  readonly p99: number;
  /** The mean over the predictions that start just after an impact; NaN if there are none. */
  readonly afterImpact: number;
}

/** The distances from the truth of predictions `aheadMs` ahead, one from each observation. */
export function errorsOf({ model, isNear, shows }: Trial, tracks: readonly Track[], aheadMs: number): Errors {
  const all: number[] = [];
  const afterImpacts: number[] = [];
  const predicted = { x: 0, y: 0, vx: 0, vy: 0 };
  for (const moment of momentsOf(tracks)) {
    const { trail, after } = moment;
    const truth = after(aheadMs);
    if (!truth || trail.length < 2) continue;
    const { atMs, x, y, impact } = trail.at(-1)!;
    const shown = shows?.(moment) ?? trail;
    model.predict({ atMs, x, y, terms: model.fit(shown, isNear).map(Math.fround) }, atMs + aheadMs, predicted);
    const error = lengthOf(predicted.x - truth.x, predicted.y - truth.y);
    all.push(error);
    if (impact) afterImpacts.push(error);
  }
  return { mean: meanOf(all), p99: p99Of(all), afterImpact: meanOf(afterImpacts) };
}

export function meanOf(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function p99Of(values: readonly number[]): number {
  return Float64Array.from(values).sort()[Math.ceil(0.99 * values.length) - 1] ?? NaN;
}
