// The three synchronization models. They share one log and one timeline, and differ in three numbers: how far to
// guess, how long to delay an input, and how often to send.
import type { Scalars } from '../game/types.js';
import { MAX_BUCKET_TICKS } from '../sync/entries.js';
import { MAX_INPUT_DELAY_TICKS } from '../sync/limits.js';
import type { LocalSeats } from '../sync/local-seats.js';
import type { Table } from './table.js';
import type { MatchPreferences } from './types.js';

export interface Model {
  /** How many ticks may be computed past the inputs that are known. */
  readonly windowTicks: number;
  /** How long an input that is read at this tick waits. */
  delayAt(tick: number): number;
  /** Packets go out every this many ticks, when none are left over. */
  batchAt(tick: number): { readonly ticks: number; readonly leftOver: number };
  update(nowMs: number): void;
}

type Preferences = Pick<MatchPreferences<Scalars>, 'inputDelay' | 'predictionWindow'>;

const EVERY_TICK = { ticks: 1, leftOver: 0 };

/** A guess that is older is too often wrong to be worth showing. */
const USUAL_WINDOW_MS = 200;
const MIN_USUAL_WINDOW_TICKS = 8;
/** Under rollback a little delay hides part of the trip, and guessing hides the rest. */
const ROLLBACK_SHARE_OF_TRIP = 0.45;
/** Rounds a short trip up to one tick, which is hardly felt and removes most rollbacks. */
const ROLLBACK_BIAS_TICKS = 0.3;
const MAX_ROLLBACK_DELAY_MS = 120;
/** Players learn a delay with their hands, so under rollback it changes at most twice a minute. */
const SELDOM_MS = 31_000;

/** A whole number that follows a noisy ideal, but only for a clear and lasting reason. */
class Steady {
  static readonly HYSTERESIS = 0.8;
  static readonly LASTING_MS = 2000;
  value: number | undefined;
  readonly #ideal: () => number;
  readonly #restMs: number;
  #suitedAtMs = 0;
  #changedAtMs = -Infinity;

  constructor(ideal: () => number, restMs: number) {
    this.#ideal = ideal;
    this.#restMs = restMs;
  }

  update(nowMs: number): number {
    const ideal = this.#ideal();
    this.value ??= Math.round(ideal);
    if (Math.abs(ideal - this.value) < Steady.HYSTERESIS) this.#suitedAtMs = nowMs;
    if (nowMs - this.#suitedAtMs > Steady.LASTING_MS && nowMs - this.#changedAtMs > this.#restMs) {
      this.value = Math.round(ideal);
      this.#changedAtMs = nowMs;
    }
    return this.value;
  }
}

export function createModel(table: Table, locals: LocalSeats, preferences: Preferences): Model {
  const { rules, tickMs } = table.venue;
  const { inputDelay = 'auto', predictionWindow } = preferences;
  const fixed = inputDelay === 'auto' ? undefined : inputDelay;
  if (rules.sync === 'bucket') return bucket(table, locals, fixed);

  const longestTripTicks = (deviations: number): number => {
    let tripMs = 0;
    for (const { expectedTrip } of table.present) {
      tripMs = Math.max(tripMs, expectedTrip.meanMs / 2 + deviations * expectedTrip.deviationMs);
    }
    return tripMs / tickMs;
  };
  // Lockstep needs one trip, not a round trip, and a tick more so that the next packet makes up for a lost one.
  const trips = rules.commitReveal ? 2 : 1;
  const forLockstep = (): number => Math.min(MAX_INPUT_DELAY_TICKS, trips * (longestTripTicks(0.5) + 1) + 0.5);
  const forRollback = (): number =>
    Math.min(MAX_ROLLBACK_DELAY_MS / tickMs, ROLLBACK_SHARE_OF_TRIP * longestTripTicks(0) + ROLLBACK_BIAS_TICKS);

  const guesses = rules.sync === 'rollback';
  const delay = guesses ? new Steady(forRollback, SELDOM_MS) : new Steady(forLockstep, 0);
  return {
    windowTicks: guesses
      ? (predictionWindow ?? Math.max(MIN_USUAL_WINDOW_TICKS, Math.round(USUAL_WINDOW_MS / tickMs)))
      : 0,
    delayAt: () => fixed ?? delay.value ?? 0,
    batchAt: () => EVERY_TICK,
    update: (nowMs) => void delay.update(nowMs),
  };
}

/**
 * What is read during one bucket is sent at its end, travels during the next, and is played in the one after. The
 * lowest seat sets the length from everyone's round trips, by an entry in the log, so all change at the same tick.
 */
function bucket(table: Table, locals: LocalSeats, fixedDelay: number | undefined): Model {
  const { stage, tickMs } = table.venue;
  const length = new Steady(() => {
    const rttMs = Math.max(0, ...table.present.flatMap(({ expectedTrip, pace }) => [expectedTrip.meanMs, pace.rttMs]));
    const ticks = fixedDelay === undefined ? rttMs / 2 / tickMs + 0.9 : fixedDelay / 2;
    return Math.max(1, Math.min(MAX_BUCKET_TICKS, ticks));
  }, 0);
  let proposed: number | undefined;
  return {
    windowTicks: 0,
    delayAt: (tick) => 2 * stage.log.bucketsAt(tick).ticks,
    batchAt(tick) {
      const { fromTick, ticks } = stage.log.bucketsAt(tick);
      return { ticks, leftOver: (tick - fromTick) % ticks };
    },
    update(nowMs) {
      const ticks = length.update(nowMs);
      if (stage.log.leaderAt(stage.log.completeTicks) !== table.own) proposed = undefined;
      else if (ticks !== proposed) locals.enter({ type: 'bucket', ticks: (proposed = ticks) });
    },
  };
}
