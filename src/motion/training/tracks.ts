// Recorded movement, as training and measuring both go through it.
import { Trail } from '../trail.js';
import type { Observation } from '../types.js';

/** One mover's observations, in order of time. */
export type Track = readonly Observation[];

// Across a longer gap, nobody knows where the mover was.
const MAX_GAP_MS = 500;

export interface Moment {
  readonly track: Track;
  readonly index: number;
  /** What a reporter would show its model. */
  readonly trail: readonly Observation[];
  /** Where the mover truly was that much later, if the track says. */
  readonly after: (ms: number) => { x: number; y: number } | undefined;
}

export function* momentsOf(tracks: readonly Track[]): Generator<Moment> {
  for (const track of tracks) {
    const trail = new Trail();
    for (const [index, observation] of track.entries()) {
      trail.add(observation);
      yield { track, index, trail: trail.thinned(), after: (ms) => placeAt(track, index, observation.atMs + ms) };
    }
  }
}

function placeAt(track: Track, start: number, atMs: number): { x: number; y: number } | undefined {
  for (let index = start + 1; index < track.length; index++) {
    const [from, to] = [track[index - 1]!, track[index]!];
    if (to.atMs - from.atMs > MAX_GAP_MS) break;
    if (to.atMs < atMs) continue;
    const share = (atMs - from.atMs) / (to.atMs - from.atMs);
    return { x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) };
  }
  return undefined;
}
