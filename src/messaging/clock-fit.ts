// Estimates another machine's clock from timed exchanges with it.
//
// An answer was given after its question left and before it arrived here, so each exchange bounds the offset between
// the clocks from above and from below. Queues only ever add delay, so the quickest trips say the most, and averaging
// would blur them: the best line is the one that runs through the corridor between the bounds with the widest margin.
// A change of path changes the corridor's width. So each stretch of exchanges has a margin of its own, and the line
// makes the weighted sum of those as large as it can.

/** `askedMs` and `heardMs` are on this machine's clock, and `toldMs` is on the other. */
export interface Exchange {
  readonly askedMs: number;
  readonly toldMs: number;
  readonly heardMs: number;
}

/** The other clock is `offsetMs` ahead at `atMs`, and gains `drift` milliseconds in each. */
export interface Fit {
  readonly atMs: number;
  readonly offsetMs: number;
  readonly drift: number;
  /** How far jitter may have put it off, at `atMs`. */
  readonly errorMs: number;
  /** How much time the exchanges cover. */
  readonly spanMs: number;
}

/** Two clocks that are each half a percent off, and a little more. */
export const MAX_DRIFT = 0.011;
const STRETCH_LENGTH = 48;
/** Each leaves two thirds of the range, which ends below a part in ten million. */
const SEARCH_STEPS = 32;
/** Browsers round their clocks, so no stretch is trusted as if it had less jitter than this. */
const LEAST_JITTER_MS = 1;
/** The quickest of n trips is late by about jitter / n. This covers bad luck, and that the drift is unsure too. */
const ERROR_FACTOR = 24;
/** The worst miss of a stretch is about this many times the mean one. */
const SCATTER_FACTOR = 3;

interface Stretch {
  readonly exchanges: readonly Exchange[];
  readonly weight: number;
}

export function timeAt({ atMs, offsetMs, drift }: Fit, localMs: number): number {
  return localMs + offsetMs + drift * (localMs - atMs);
}

/** Takes at least one exchange, in the order heard. */
export function fitClock(exchanges: readonly Exchange[]): Fit {
  const atMs = exchanges.at(-1)!.heardMs;
  const stretches = stretchesOf(exchanges);
  // The margin is concave in the drift, so a ternary search finds its peak.
  let [low, high] = [-MAX_DRIFT, MAX_DRIFT];
  for (let step = 0; step < SEARCH_STEPS; step++) {
    const [left, right] = [(2 * low + high) / 3, (low + 2 * high) / 3];
    if (bestLine(stretches, left, atMs).margin < bestLine(stretches, right, atMs).margin) low = left;
    else high = right;
  }
  const drift = (low + high) / 2;
  const { offsetMs } = bestLine(stretches, drift, atMs);
  const weight = sum(stretches.map((each) => each.weight));
  // Delays that are seldom near their least, as over several hops, show in stretches that disagree.
  const misses = stretches.map((each) => each.weight * Math.abs(bestLine([each], drift, atMs).offsetMs - offsetMs));
  const errorMs = Math.max(ERROR_FACTOR, SCATTER_FACTOR * sum(misses)) / weight;
  return { atMs, offsetMs, drift, errorMs, spanMs: atMs - exchanges[0]!.askedMs };
}

function stretchesOf(all: readonly Exchange[]): Stretch[] {
  const count = Math.ceil(all.length / STRETCH_LENGTH);
  const edge = (index: number): number => Math.round((index * all.length) / count);
  return Array.from({ length: count }, (_, index) => {
    const exchanges = all.slice(edge(index), edge(index + 1));
    const trips = exchanges.map(({ askedMs, heardMs }) => heardMs - askedMs).sort((a, b) => a - b);
    // A stretch whose few quick trips took another path looks jittery, and rightly counts for little.
    const jitterMs = trips[trips.length >> 1]! - trips[0]!;
    return { exchanges, weight: exchanges.length / Math.max(jitterMs, LEAST_JITTER_MS) };
  });
}

function bestLine(stretches: readonly Stretch[], drift: number, atMs: number): { offsetMs: number; margin: number } {
  const corridors = stretches.map(({ exchanges, weight }) => {
    let [floorMs, ceilingMs] = [-Infinity, Infinity];
    for (const { askedMs, toldMs, heardMs } of exchanges) {
      floorMs = Math.max(floorMs, toldMs - heardMs - drift * (heardMs - atMs));
      ceilingMs = Math.min(ceilingMs, toldMs - askedMs - drift * (askedMs - atMs));
    }
    return { floorMs, ceilingMs, weight };
  });
  // The sum bends only at the middle of a corridor, so it peaks at one.
  const lines = corridors.map((corridor) => {
    const offsetMs = (corridor.floorMs + corridor.ceilingMs) / 2;
    const margins = corridors.map((each) => each.weight * Math.min(offsetMs - each.floorMs, each.ceilingMs - offsetMs));
    return { offsetMs, margin: sum(margins) };
  });
  return lines.reduce((best, line) => (line.margin > best.margin ? line : best));
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
