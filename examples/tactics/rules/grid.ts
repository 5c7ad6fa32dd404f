// Finds a jelly's neighbours without looking at every other. It is built afresh on each tick, so it is no state.
import { HEIGHT, WIDTH } from './map.js';
import { MAX_UNITS, type State } from './schema.js';

/** A border of empty cells spares the search any bounds checks. */
const COLUMNS = WIDTH + 3;
const ROWS = HEIGHT + 3;
const END = -1;

export class Grid {
  /** For each cell, the head of a list that goes on through `#next`. */
  readonly #first = new Int16Array(COLUMNS * ROWS).fill(END);
  readonly #next = new Int16Array(MAX_UNITS);

  constructor(units: State['units']) {
    for (const id of units.ids()) {
      const cell = cellAt(units.x[id]!, units.y[id]!);
      this.#next[id] = this.#first[cell]!;
      this.#first[cell] = id;
    }
  }

  /** Visits all within a distance of 1, and some beyond. */
  forEachNear(x: number, y: number, visit: (id: number) => void): void {
    const centre = cellAt(x, y);
    for (let row = centre - COLUMNS; row <= centre + COLUMNS; row += COLUMNS) {
      for (let cell = row - 1; cell <= row + 1; cell++) {
        for (let id = this.#first[cell]!; id !== END; id = this.#next[id]!) visit(id);
      }
    }
  }
}

function cellAt(x: number, y: number): number {
  return (Math.floor(y) + 1) * COLUMNS + Math.floor(x) + 1;
}
