// What the scenes have in common.
import type { Peer, PeerId, Point } from 'playmesh';
import type { Sim } from 'playmesh/sim';
import { MAP } from '../catalog.js';

/** How far a place may stray within its square of the map, as a share of the square. */
const SCATTER = 0.4;

export interface Stage {
  readonly sim: Sim;
  readonly seed: number;
  /** Virtual time since the scene was opened. */
  readonly atMs: number;
  readonly crashed: ReadonlySet<number>;
  /** Adds a line to the page's log. */
  note(text: string): void;
}

export interface Scene<Picture> {
  /** Plays the players' parts. */
  step(): void;
  crash(peer: number): void;
  /** What the peers report now, as plain data. It must change nothing, since a slow page asks less often. */
  picture(): Picture;
}

export interface Crowd {
  readonly peers: Peer[];
  readonly numberOf: (id: PeerId) => number;
}

export async function connectCrowd(sim: Sim, length: number): Promise<Crowd> {
  const peers = await Promise.all(Array.from({ length }, () => sim.connect()));
  const numbers = new Map(peers.map(({ id }, number) => [id, number]));
  return { peers, numberOf: (id) => numbers.get(id)! };
}

/** In [0, 1), and always the same for the same whole numbers. So a crash does not reshuffle what the others do. */
export function chance(...keys: number[]): number {
  let hash = 0;
  for (const key of [...keys, 0]) {
    hash = Math.imul(hash + key + 0x9e3779b9, 0x85ebca6b);
    hash ^= hash >>> 15;
  }
  return (hash >>> 0) / 0x1_0000_0000;
}

/** A shaken grid from west to east, so that nobody hides another. */
export function spread(count: number, seed: number): Point[] {
  const rows = Math.round(Math.sqrt((count * MAP.height) / MAP.width));
  const columns = Math.ceil(count / rows);
  return Array.from({ length: count }, (_, index) => {
    const shake = (axis: number): number => 0.5 + SCATTER * (chance(seed, index, axis) - 0.5);
    const square = Math.floor((index * rows * columns) / count);
    return {
      x: ((Math.floor(square / rows) + shake(0)) * MAP.width) / columns,
      y: (((square % rows) + shake(1)) * MAP.height) / rows,
    };
  });
}
