// For one client and each row of one sheet, the last two snapshots in which the client acknowledged that row. The values
// themselves are not kept, since the history has them.
//
// Rows that move and stay in view all have the same two, so those are kept once, with a bit for each such row. That spares
// the host a visit to memory for each row and client, which is most of what a snapshot would cost.
import { lowestBit } from '../../game/table.js';
import { add, type Bitset, bitsetFor, has, remove, sizeOf } from './bitset.js';
import { grown } from './history.js';
import { LOG_STRIDE } from './packet-log.js';

/** Both are 0 until the row has been acknowledged. */
const NEWER = 0;
const OLDER = 1;
/** When it came into view, or left. Acks of earlier packets are about something else. */
const SINCE = 2;
const STRIDE = 3;

export class Baselines {
  /** The rows that have these two. */
  readonly steady: Bitset;
  newer = 0;
  older = 0;
  #steadyCount = 0;
  #rows = new Int32Array(0);

  constructor(capacity: number) {
    this.steady = bitsetFor(capacity);
  }

  reserve(rowCount: number): void {
    if (rowCount * STRIDE > this.#rows.length) this.#rows = grown(this.#rows, rowCount * STRIDE);
  }

  newerOf(id: number): number {
    return has(this.steady, id) ? this.newer : this.#rows[id * STRIDE + NEWER]!;
  }

  olderOf(id: number): number {
    return has(this.steady, id) ? this.older : this.#rows[id * STRIDE + OLDER]!;
  }

  sinceOf(id: number): number {
    return this.#rows[id * STRIDE + SINCE]!;
  }

  /** The row has come into view or left it, or is another row under the same id. */
  reset(id: number, snapshot: number): void {
    this.set(id, 0, 0);
    this.#rows[id * STRIDE + SINCE] = snapshot;
  }

  set(id: number, newer: number, older: number): void {
    if (has(this.steady, id)) this.#steadyCount--;
    remove(this.steady, id);
    this.#rows[id * STRIDE + NEWER] = newer;
    this.#rows[id * STRIDE + OLDER] = older;
  }

  /** The rows of these entries of a log have arrived with this snapshot. Snapshots come in order, each in one or more packets. */
  commit(snapshot: number, log: Int32Array, from: number, to: number): void {
    const { steady, newer, older } = this;
    const moves = snapshot > newer;
    this.older = moves ? newer : older;
    this.newer = snapshot;
    let arrivedCount = 0;
    for (let at = from; at < to; at += LOG_STRIDE) {
      const word = log[at]!;
      const arrived = log[at + 1]! & ~log[at + 2]!;
      for (let bits = arrived & ~steady[word]!; bits !== 0; bits &= bits - 1)
        this.#advance(32 * word + lowestBit(bits), snapshot);
      arrivedCount += sizeOf(arrived & steady[word]!);
    }
    if (!moves || arrivedCount === this.#steadyCount) return;
    // Steady rows that were not among them stay behind, with the baselines that they had.
    for (let word = 0, at = from; word < steady.length; word++) {
      let bits = steady[word]!;
      if (at < to && log[at] === word) {
        bits &= ~log[at + 1]! | log[at + 2]!;
        at += LOG_STRIDE;
      }
      for (; bits !== 0; bits &= bits - 1) this.set(32 * word + lowestBit(bits), newer, older);
    }
  }

  #advance(id: number, snapshot: number): void {
    const before = this.#rows[id * STRIDE + NEWER]!;
    if (snapshot <= before || snapshot < this.sinceOf(id)) return;
    if (before !== this.older || before === 0) return this.set(id, snapshot, before || snapshot);
    add(this.steady, id);
    this.#steadyCount++;
  }
}
