// A client's two clocks. Its inputs run ahead of the host, just enough to arrive in time. Its picture runs behind, just
// enough to have the next snapshot in hand. Both follow the worst of the last few seconds, by running a little fast or slow.

/** How much faster or slower than time a clock may run while it adjusts. */
const SLEW = 0.08;
/** A clock that is further off than this jumps. */
const JUMP_MS = 300;

/** The last so many samples. */
class Recent {
  readonly #length: number;
  #samples: number[] = [];
  #sorted: number[] = [];

  constructor(length: number) {
    this.#length = length;
  }

  get count(): number {
    return this.#samples.length;
  }

  add(sample: number): void {
    const sorted = this.#sorted;
    if (this.#samples.push(sample) > this.#length) sorted.splice(sorted.indexOf(this.#samples.shift()!), 1);
    let place = sorted.length;
    for (; place > 0 && sorted[place - 1]! > sample; place--) sorted[place] = sorted[place - 1]!;
    sorted[place] = sample;
  }

  clear(): void {
    this.#samples = [];
    this.#sorted = [];
  }

  /** The sample that this share of them is below. */
  quantile(share: number): number {
    return this.#sorted[Math.round(share * (this.#samples.length - 1))]!;
  }
}

function approach(value: number, target: number, elapsedMs: number): number {
  if (Math.abs(target - value) > JUMP_MS) return target;
  return value + Math.max(-SLEW * elapsedMs, Math.min(SLEW * elapsedMs, target - value));
}

const INPUT_WINDOW_MS = 8000;
/** Until this many samples have shown how the network varies, the margin is wider. */
const SURE_SAMPLES = 30;
const UNSURE_MARGIN_MS = 30;
const TIMER_MARGIN_MS = 4;

/** When to give the input for each tick. */
export class InputClock {
  readonly #tickMs: number;
  /** Each is the latest time at which an input for tick 0 could have been sent, as one input's arrival showed. */
  readonly #deadlines: Recent;
  #originMs: number;
  #targetMs: number;

  /** `deadlineMs` is a first guess at such a time. */
  constructor(tickMs: number, snapshotMs: number, deadlineMs: number) {
    this.#tickMs = tickMs;
    this.#deadlines = new Recent(Math.max(SURE_SAMPLES, INPUT_WINDOW_MS / snapshotMs));
    this.#originMs = this.#targetMs = deadlineMs - this.#marginMs;
  }

  dueMsOf(tick: number): number {
    return this.#originMs + tick * this.#tickMs;
  }

  tickAt(nowMs: number): number {
    return Math.floor((nowMs - this.#originMs) / this.#tickMs);
  }

  /** The host had this input with `spareMs` to spare. That says nothing of later adjustments, so nothing overshoots. */
  observe(tick: number, sentAtMs: number, spareMs: number): void {
    const deadlineMs = sentAtMs + spareMs - tick * this.#tickMs;
    // The host has lost time, and all that was learnt before is off by as much.
    if (this.#deadlines.count > 0 && deadlineMs - this.#deadlines.quantile(0.5) > JUMP_MS / 2) this.forget();
    this.#deadlines.add(deadlineMs);
    this.#targetMs = this.#deadlines.quantile(0.02) - this.#marginMs;
  }

  ticked(): void {
    // Being late loses inputs, so that is mended at once; being early only costs a little lag.
    const isLate = this.#originMs - this.#targetMs > this.#marginMs;
    this.#originMs = isLate ? this.#targetMs : approach(this.#originMs, this.#targetMs, this.#tickMs);
  }

  /** The path has changed. */
  forget(): void {
    this.#deadlines.clear();
  }

  /** A tick, so that an input whose packet is lost is still in time with the next. */
  get #marginMs(): number {
    return this.#tickMs + TIMER_MARGIN_MS + UNSURE_MARGIN_MS * Math.max(0, 1 - this.#deadlines.count / SURE_SAMPLES);
  }
}

const VIEW_WINDOW_MS = 3000;

/** Which moment to draw, in snapshots. It is the jitter buffer. */
export class ViewClock {
  /** Never goes back. */
  time: number;
  readonly #snapshotMs: number;
  /** Each is when snapshot 0 would have arrived, as one snapshot's arrival showed. */
  readonly #arrivals: Recent;
  #originMs: number;
  #targetMs: number;
  #readAtMs: number;

  constructor(snapshotMs: number, snapshot: number, nowMs: number) {
    this.#snapshotMs = snapshotMs;
    this.#arrivals = new Recent(Math.max(16, VIEW_WINDOW_MS / snapshotMs));
    this.time = snapshot;
    this.#readAtMs = nowMs;
    this.#originMs = this.#targetMs = nowMs - (snapshot - 1) * snapshotMs;
  }

  observe(snapshot: number, nowMs: number): void {
    const arrivalMs = nowMs - snapshot * this.#snapshotMs;
    if (this.#arrivals.count > 0 && Math.abs(arrivalMs - this.#arrivals.quantile(0.5)) > JUMP_MS) this.forget();
    this.#arrivals.add(arrivalMs);
    // One snapshot more, since drawing needs the one ahead. The rare one that is later still is extrapolated over.
    this.#targetMs = this.#arrivals.quantile(0.95) + this.#snapshotMs + TIMER_MARGIN_MS;
  }

  /** It stops at `limit`, so that it is not ahead of a host that comes back from a pause. */
  advance(nowMs: number, limit: number): number {
    this.#originMs = approach(this.#originMs, this.#targetMs, Math.max(0, nowMs - this.#readAtMs));
    this.#readAtMs = nowMs;
    return (this.time = Math.max(this.time, Math.min(limit, (nowMs - this.#originMs) / this.#snapshotMs)));
  }

  forget(): void {
    this.#arrivals.clear();
  }
}
