// Pacing: keeping every player equally far ahead of the inputs that they have, so that none rolls back more.
//
// GGPO's frame advantage is how far a player runs ahead of the other's newest input, less half the round trip. Each
// side measures it and tells the other. Only the difference matters, and in that the round trip cancels.

/** The lag is averaged over this many ticks, which tames jitter. */
const SMOOTHING_TICKS = 12;
/** The share by which a tick stretches for each tick of advantage. With the delay of the smoothing, more would ring. */
const STRETCH_PER_TICK = 0.016;
/** About as much as players fail to notice. */
const MAX_STRETCH = 0.05;

export class Advantage {
  /** How many ticks late the other's inputs arrive here. */
  lag: number | undefined;
  /** The same, as the other last reported it. */
  theirLag: number | undefined;
  #measuredTicks = 0;

  get ticks(): number {
    return this.lag === undefined || this.theirLag === undefined ? 0 : (this.lag - this.theirLag) / 2;
  }

  /** `ticks` is how many the sender puts between two packets. */
  measure(lag: number, ticks: number): void {
    this.#measuredTicks = Math.min(this.#measuredTicks + ticks, Math.max(SMOOTHING_TICKS, 2 * ticks));
    this.lag = (this.lag ?? 0) + ((lag - (this.lag ?? 0)) * ticks) / this.#measuredTicks;
  }
}

export class Pacer {
  /** How many ticks should have been computed by now. */
  ticks = 0;
  stalledTicks = 0;
  stalled = false;
  nextFrameMs = Infinity;
  readonly #tickMs: number;
  #frameMs: number;

  constructor(tickMs: number) {
    this.#tickMs = this.#frameMs = tickMs;
  }

  /** How much of the current tick has passed. A stalled picture holds still at its end. */
  alpha(nowMs: number): number {
    return this.stalled ? 1 : Math.max(0, Math.min(1, 1 - (this.nextFrameMs - nowMs) / this.#frameMs));
  }

  /** Forgives frames that are too far in the past to catch up with, and returns the time that is lost so. */
  limitDebt(nowMs: number, maxTicks: number): number {
    const lostMs = Math.max(0, nowMs - maxTicks * this.#tickMs - this.nextFrameMs);
    this.nextFrameMs += lostMs;
    return lostMs;
  }

  /** Those ahead slow down as much as those behind speed up, so the match as a whole keeps its speed. */
  endFrame(advanced: boolean, advantageTicks: number): void {
    this.stalled = !advanced;
    if (advanced) this.ticks++;
    else this.stalledTicks++;
    this.#frameMs =
      this.#tickMs * (1 + Math.max(-MAX_STRETCH, Math.min(MAX_STRETCH, STRETCH_PER_TICK * advantageTicks)));
    this.nextFrameMs += this.#frameMs;
  }
}
