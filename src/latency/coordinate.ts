// Network coordinates, after Htrae: a place in the Internet's core, and a height for the access link below it.
import { type Codec, list, struct, varint, where } from '../wire/codec.js';

/** All in milliseconds of round trip. */
export interface Coordinate {
  /** Three axes span the globe. The others start at zero, and leave room for routes that geography does not explain. */
  readonly position: readonly number[];
  readonly heightMs: number;
  /** How far a prediction is likely to be off because of this end. */
  readonly errorMs: number;
}

export interface Estimate {
  readonly rttMs: number;
  readonly errorMs: number;
}

export const AXES = 5;
/** Light in fibre takes 1 ms there and back for 100 km, and cables are about half as long again as the straight way. */
export const GLOBE_RADIUS_MS = 1.5 * 63.71;
export const REACH_MS = 1000;
export const LEAST_ERROR_MS = 2;
export const MOST_ERROR_MS = 100;
/** Of a peer that knows nothing. Two of them are taken to be as far apart as two random hosts. */
export const NOWHERE: Coordinate = { position: Array<number>(AXES).fill(0), heightMs: 70, errorMs: MOST_ERROR_MS };

export function isKnown({ errorMs }: Coordinate): boolean {
  return errorMs < MOST_ERROR_MS;
}

export function chordMs(a: readonly number[], b: readonly number[]): number {
  let squares = 0;
  for (let axis = 0; axis < AXES; axis++) squares += (a[axis]! - b[axis]!) * (a[axis]! - b[axis]!);
  return Math.sqrt(squares);
}

/** How much longer the way round the globe is than its chord: within 7% of the true arc, and defined off the globe too. */
export function bend(chord: number): number {
  const share = Math.min(1, chord / (2 * GLOBE_RADIUS_MS));
  return 1 + 0.5 * share * share * share;
}

export function predictedRttMs(a: Coordinate, b: Coordinate): number {
  const chord = chordMs(a.position, b.position);
  return chord * bend(chord) + a.heightMs + b.heightMs;
}

export function predictionErrorMs(a: Coordinate, b: Coordinate): number {
  return Math.sqrt(a.errorMs * a.errorMs + b.errorMs * b.errorMs);
}

const STEPS_PER_MS = 8;

/** Nothing outside the range can be written or read, so no coordinate from the wire is absurdly far. */
function milliseconds(least: number, most: number): Codec<number> {
  const steps = varint((most - least) * STEPS_PER_MS);
  return {
    write: (writer, ms) =>
      steps.write(writer, Math.round((Math.min(most, Math.max(least, ms)) - least) * STEPS_PER_MS)),
    read: (reader) => least + steps.read(reader) / STEPS_PER_MS,
  };
}

export const MAX_RTT_MS = 10_000;
export const roundTrip = milliseconds(0, MAX_RTT_MS);

export const Coordinate: Codec<Coordinate> = struct({
  position: where(list(milliseconds(-REACH_MS, REACH_MS), AXES), ({ length }) => length === AXES),
  heightMs: milliseconds(0, REACH_MS),
  errorMs: milliseconds(LEAST_ERROR_MS, MOST_ERROR_MS),
});
