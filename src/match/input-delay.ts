// Automatic input delay. A little delay hides part of the trip, and rollback hides the rest.

const SHARE_OF_TRIP = 0.45;
/** Rounds a short trip up to one tick, which is hardly felt and removes most rollbacks. */
const BIAS_TICKS = 0.3;
const MAX_DELAY_MS = 120;
/** Players learn a delay with their hands, so it changes only for a clear and lasting reason, and seldom. */
const HYSTERESIS_TICKS = 0.8;
const LASTING_MS = 2000;
const MIN_MS_BETWEEN_CHANGES = 31_000;

export class AutoDelay {
  ticks: number;
  readonly #tickMs: number;
  #suitedAtMs: number;
  #changedAtMs = -Infinity;

  /** `rttMs` is always that of the furthest player. */
  constructor(tickRate: number, rttMs: number, nowMs: number) {
    this.#tickMs = 1000 / tickRate;
    this.#suitedAtMs = nowMs;
    this.ticks = Math.round(this.#ideal(rttMs));
  }

  update(rttMs: number, nowMs: number): number {
    const ideal = this.#ideal(rttMs);
    if (Math.abs(ideal - this.ticks) < HYSTERESIS_TICKS) this.#suitedAtMs = nowMs;
    if (nowMs - this.#suitedAtMs > LASTING_MS && nowMs - this.#changedAtMs > MIN_MS_BETWEEN_CHANGES) {
      this.ticks = Math.round(ideal);
      this.#changedAtMs = nowMs;
    }
    return this.ticks;
  }

  #ideal(rttMs: number): number {
    return Math.min(MAX_DELAY_MS / this.#tickMs, (SHARE_OF_TRIP * rttMs) / 2 / this.#tickMs + BIAS_TICKS);
  }
}
