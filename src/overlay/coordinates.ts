// Points whose distances predict round trips, so that a peer can choose near neighbours without dialling them first.
import { type Codec, list } from '../wire/codec.js';

/** In milliseconds of round trip. A third axis lets a point slip out of a mirrored position. */
export type Coordinates = readonly number[];
const AXES = 3;
const REACH_MS = 0x7fff;
const FITTING_ROUNDS = 24;

const axis: Codec<number> = {
  write: (writer, value) => writer.u16(Math.round(Math.max(-REACH_MS, Math.min(REACH_MS, value)))),
  read: (reader) => (reader.u16() << 16) >> 16,
};
/** Empty while a peer has not found its own. */
export const Coordinates = list(axis, AXES);

export function isKnown(coordinates: Coordinates): boolean {
  return coordinates.length === AXES;
}

export function predictedRttMs(a: Coordinates, b: Coordinates): number {
  if (!isKnown(a) || !isKnown(b)) return Infinity;
  return Math.sqrt((a[0]! - b[0]!) ** 2 + (a[1]! - b[1]!) ** 2 + (a[2]! - b[2]!) ** 2);
}

/** The point that best explains the round trips: each round moves to the mean of where the landmarks would have it. */
export function fit(
  start: Coordinates,
  landmarks: readonly { coordinates: Coordinates; rttMs: number }[],
): Coordinates {
  let point = start;
  for (let round = 0; round < FITTING_ROUNDS && landmarks.length > 0; round++) {
    const next = [0, 0, 0];
    for (const { coordinates, rttMs } of landmarks) {
      const stretch = rttMs / Math.max(0.001, predictedRttMs(point, coordinates));
      for (let index = 0; index < AXES; index++) {
        next[index]! += (coordinates[index]! + stretch * (point[index]! - coordinates[index]!)) / landmarks.length;
      }
    }
    point = next;
  }
  return point;
}
