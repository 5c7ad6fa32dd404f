// For the mesh view only. A world sends no more than it must, so to see how right it is, a player asks those nearby to
// send their true positions for a while.
import type { PeerId, Point } from 'playmesh';
import { type Commons, NIMBUS } from './realm.js';

const ASK_EVERY_MS = 1000;
const ASK_LASTS_MS = 2500;
const TELL_EVERY_MS = 100;
const MAX_ASKERS = 8;
/** So that both paths reach equally far back. */
const PATH_MS = 1500;
const MAX_PATH_POINTS = 120;

type Path = (Point & { readonly atMs: number })[];

/** Where one neighbour has lately been, and where it was shown. */
export interface Paths {
  readonly actual: Path;
  readonly predicted: Path;
}

export class Truth {
  readonly #world: Commons;
  /** When each last asked. */
  readonly #askers = new Map<PeerId, number>();
  #paths = new Map<PeerId, Paths>();
  #askedAtMs = -Infinity;
  #toldAtMs = -Infinity;

  constructor(world: Commons) {
    this.#world = world;
    world.on('message', ({ from, name, data }) => {
      if (name === 'where' && (this.#askers.size < MAX_ASKERS || this.#askers.has(from))) {
        this.#askers.set(from, performance.now());
      }
      const paths = this.#paths.get(from);
      if (name === 'here' && paths && isPoint(data)) extend(paths.actual, data);
    });
  }

  /** Call it for each frame that shows the result. */
  compare(neighbors: readonly (Point & { id: PeerId })[]): Paths[] {
    if (performance.now() - this.#askedAtMs >= ASK_EVERY_MS) {
      this.#askedAtMs = performance.now();
      this.#world.broadcast('where', undefined, { radius: NIMBUS.sight });
    }
    this.#paths = new Map(neighbors.map(({ id }) => [id, this.#paths.get(id) ?? { actual: [], predicted: [] }]));
    for (const neighbor of neighbors) extend(this.#paths.get(neighbor.id)!.predicted, neighbor);
    return [...this.#paths.values()];
  }

  tell({ x, y }: Point): void {
    const nowMs = performance.now();
    if (nowMs - this.#toldAtMs < TELL_EVERY_MS) return;
    this.#toldAtMs = nowMs;
    for (const [id, askedAtMs] of this.#askers) {
      if (nowMs - askedAtMs > ASK_LASTS_MS) this.#askers.delete(id);
      else this.#world.send(id, 'here', { x, y }, { reliable: false });
    }
  }
}

function extend(path: Path, { x, y }: Point): void {
  const atMs = performance.now();
  path.push({ x, y, atMs });
  while (path.length > MAX_PATH_POINTS || atMs - path[0]!.atMs > PATH_MS) path.shift();
}

function isPoint(data: unknown): data is Point {
  const { x, y } = Object(data) as Partial<Point>;
  return Number.isFinite(x) && Number.isFinite(y);
}
