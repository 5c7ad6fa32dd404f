// Sending by a threshold, against the slowest fixed rate that is as accurate.
import { type Course, isDue, type MotionModel, Reporter } from 'playmesh/motion';
import { p99Of } from '../src/motion/training/errors.js';
import type { Track } from '../src/motion/training/tracks.js';

const MAX_SILENCE_MS = 5000;
const SEARCH_ROUNDS = 10;

export interface Sending {
  readonly perSecond: number;
  /** Of the receiver's error at each observation, once any update that it brought about has been taken. */
  readonly p99: number;
}

type Rule = (reporter: Reporter, sent: Course) => boolean;

export function compareSending(
  model: MotionModel,
  tracks: readonly Track[],
  distance: number,
): Record<'threshold' | 'fixed', Sending> {
  const thresholds = { distance, maxSilenceMs: MAX_SILENCE_MS };
  const threshold = send(model, tracks, (reporter, sent) => isDue(reporter, sent, thresholds, 0));
  const every = (periodMs: number): Sending =>
    send(model, tracks, ({ atMs }, sent) => Math.floor(atMs / periodMs) > Math.floor(sent.atMs / periodMs));

  let [goodMs, badMs] = [1, MAX_SILENCE_MS];
  for (let round = 0; round < SEARCH_ROUNDS; round++) {
    const periodMs = Math.sqrt(goodMs * badMs);
    if (every(periodMs).p99 <= threshold.p99) goodMs = periodMs;
    else badMs = periodMs;
  }
  // The rival has the benefit of what doubt the search leaves.
  return { threshold, fixed: every(badMs) };
}

function send(model: MotionModel, tracks: readonly Track[], isSent: Rule): Sending {
  const errors: number[] = [];
  let [updates, ms] = [0, 0];
  for (const track of tracks) {
    const reporter = new Reporter(model);
    let sent: Course | undefined;
    for (const observation of track) {
      reporter.observe(observation);
      if (!sent || isSent(reporter, sent)) [sent, updates] = [reporter.courseFor(true), updates + 1];
      errors.push(reporter.errorOf(sent));
    }
    ms += track.at(-1)!.atMs - track[0]!.atMs;
  }
  return { perSecond: (1000 * updates) / ms, p99: p99Of(errors) };
}
