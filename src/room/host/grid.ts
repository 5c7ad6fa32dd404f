// A table's rows sorted by where they are, made anew for each snapshot. The rows of a strip of cells lie side by side,
// so a query is a few plain scans.
import type { Column } from '../../game/scalars.js';
import type { Bitset } from '../replication/bitset.js';

const ROWS_PER_CELL = 4;

export interface Reach {
  readonly x: number;
  readonly y: number;
  readonly nimbus: number;
  /** Rows within this distance are also near. */
  readonly near: number;
  readonly isSquare: boolean;
  /** By id; undefined if every row can be sensed from as far as the nimbus. */
  readonly auras: Float64Array | undefined;
}

export class Grid {
  #ids = new Int32Array(0);
  #xs = new Float64Array(0);
  #ys = new Float64Array(0);
  #cellOfRow = new Int32Array(0);
  /** Where each cell's rows begin. */
  #starts = new Int32Array(0);
  #side = 1;
  #left = 0;
  #top = 0;
  #cellsPerUnit = 0;

  fill(ids: Int32Array, count: number, xs: Column, ys: Column): void {
    this.#frame(ids, count, xs, ys);
    const [starts, cellOfRow, side] = [this.#starts.fill(0), this.#cellOfRow, this.#side];
    for (let place = 0; place < count; place++) {
      const id = ids[place]!;
      const cell = this.#index(ys[id]! - this.#top) * side + this.#index(xs[id]! - this.#left);
      starts[(cellOfRow[place] = cell)]!++;
    }
    for (let cell = 1; cell <= side * side; cell++) starts[cell]! += starts[cell - 1]!;
    for (let place = 0; place < count; place++) {
      const id = ids[place]!;
      const sorted = --starts[cellOfRow[place]!]!;
      this.#ids[sorted] = id;
      this.#xs[sorted] = xs[id]!;
      this.#ys[sorted] = ys[id]!;
    }
  }

  /** Adds the rows that are within both the nimbus and their own aura. */
  query({ x, y, nimbus, near, isSquare, auras }: Reach, sensed: Bitset, nearby: Bitset | undefined): void {
    const ids = this.#ids;
    const xs = this.#xs;
    const ys = this.#ys;
    const starts = this.#starts;
    const first = this.#index(x - nimbus - this.#left);
    const last = this.#index(x + nimbus - this.#left);
    const lastStrip = this.#index(y + nimbus - this.#top);
    for (let strip = this.#index(y - nimbus - this.#top); strip <= lastStrip; strip++) {
      const end = starts[strip * this.#side + last + 1]!;
      for (let place = starts[strip * this.#side + first]!; place < end; place++) {
        const id = ids[place]!;
        const dx = xs[place]! - x;
        const dy = ys[place]! - y;
        // An aura of 0 hides a row even from the same spot.
        const reach = auras ? Math.min(nimbus, auras[id]! > 0 ? auras[id]! : NaN) : nimbus;
        sensed[id >>> 5]! |= within(dx, dy, reach, isSquare) << id;
        if (nearby) nearby[id >>> 5]! |= within(dx, dy, Math.min(near, reach), isSquare) << id;
      }
    }
  }

  #frame(ids: Int32Array, count: number, xs: Column, ys: Column): void {
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (let place = 0; place < count; place++) {
      const x = xs[ids[place]!]!;
      const y = ys[ids[place]!]!;
      if (x < left) left = x;
      if (x > right) right = x;
      if (y < top) top = y;
      if (y > bottom) bottom = y;
    }
    this.#side = Math.ceil(Math.sqrt(count / ROWS_PER_CELL)) || 1;
    [this.#left, this.#top] = [left, top];
    this.#cellsPerUnit = this.#side / Math.max(right - left, bottom - top);
    if (this.#starts.length <= this.#side * this.#side) this.#starts = new Int32Array(2 * this.#side * this.#side);
    if (this.#ids.length >= count) return;
    [this.#ids, this.#cellOfRow] = [new Int32Array(2 * count), new Int32Array(2 * count)];
    [this.#xs, this.#ys] = [new Float64Array(2 * count), new Float64Array(2 * count)];
  }

  /** Whatever is not a number lands in the first cell. */
  #index(offset: number): number {
    const cell = offset * this.#cellsPerUnit;
    return cell >= this.#side ? this.#side - 1 : cell > 0 ? cell | 0 : 0;
  }
}

/** 1 or 0, and no branch: a processor cannot guess which it will be. */
function within(dx: number, dy: number, reach: number, isSquare: boolean): number {
  const most = reach * reach;
  return isSquare ? Number(dx * dx <= most) & Number(dy * dy <= most) : Number(dx * dx + dy * dy <= most);
}
