// How far the goal is from each place to stand, found by trying every move from each. New levels need no hints.
import { COLUMNS, GROUND, type Level, moverAt, PLANK, ROWS, tileAt } from '../rules/level.js';
import { bodyAt } from '../rules/movement.js';
import type { Body } from '../rules/schema.js';
import { attempt, MOVES } from './moves.js';

export class Chart {
  readonly #ticks = new Float64Array(COLUMNS * ROWS).fill(Infinity);

  constructor(level: Level) {
    const still = withoutMovers(level);
    const hops: { from: number; to: number; ticks: number }[] = [];
    for (const body of placesToStand(still)) {
      const from = cellOf(body);
      for (const plan of MOVES) {
        const trial = attempt(still, 0, body, plan);
        if (trial?.finished) this.#ticks[from] = Math.min(this.#ticks[from]!, trial.inputs.length);
        else if (trial) hops.push({ from, to: cellOf(trial.body), ticks: trial.inputs.length });
      }
    }
    // Bellman-Ford: a hundred places are too few to need anything cleverer.
    for (let changed = true; changed;) {
      changed = false;
      for (const { from, to, ticks } of hops) {
        if (this.#ticks[to]! + ticks >= this.#ticks[from]!) continue;
        this.#ticks[from] = this.#ticks[to]! + ticks;
        changed = true;
      }
    }
  }

  ticksToGoal(body: Body): number {
    const at = (dx: number): number => this.#ticks[cellOf({ x: body.x + dx, y: body.y })] ?? Infinity;
    // A jelly on the very edge has its middle over the drop.
    return at(0) < Infinity ? at(0) : Math.min(at(-0.5), at(0.5)) + 1;
  }
}

function cellOf({ x, y }: Pick<Body, 'x' | 'y'>): number {
  return Math.round(y) * COLUMNS + Math.max(0, Math.min(Math.floor(x), COLUMNS - 1));
}

/** Wherever a platform ever goes becomes a plank. Timing is left to the moment of play. */
function withoutMovers(level: Level): Level {
  const tiles = level.map.map((line) => line.split(''));
  for (const platform of level.platforms) {
    for (let clock = 0; clock <= platform.periodTicks / 2; clock++) {
      const { x, y } = moverAt(platform, clock);
      for (const dx of [-1, 0, 1]) tiles[Math.round(y)]![Math.floor(x + dx)] = PLANK;
    }
  }
  return { ...level, map: tiles.map((line) => line.join('')), platforms: [], saws: [] };
}

function* placesToStand(level: Level): Generator<Body> {
  for (let y = 1; y < ROWS; y++) {
    for (let x = 0.5; x < COLUMNS; x++) {
      const hasFloor = [GROUND, PLANK].includes(tileAt(level, x, y));
      if (hasFloor && tileAt(level, x, y - 1) !== GROUND) yield bodyAt({ x, y });
    }
  }
}
