// For one client and each row of one sheet, the last two snapshots in which the client acknowledged that row. The values
// themselves are not kept, since the history has them.
//
// Rows that move and stay in view all have the same two, so those are kept once, with a bit for each such row. That spares
// the host a visit to memory for each row and client, which is most of what a snapshot would cost.
import { lowestBit } from '../../game/table.js';
import { add, type Bitset, bitsetFor, has, remove } from './bitset.js';
import { grown } from './history.js';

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
  readonly #acked: Bitset;
  #rows = new Int32Array(0);

  constructor(capacity: number) {
    this.steady = bitsetFor(capacity);
    this.#acked = bitsetFor(capacity);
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
    remove(this.steady, id);
    this.#rows[id * STRIDE + NEWER] = newer;
    this.#rows[id * STRIDE + OLDER] = older;
  }

  /** Notes one word's rows for the next `commit`. */
  note(word: number, rows: number): void {
    this.#acked[word] = rows;
  }

  /** The rows that were noted have arrived with this snapshot. Snapshots come in order, each in one or more packets. */
  commit(snapshot: number): void {
    const { steady, newer, older } = this;
    const moves = snapshot > newer;
    this.older = moves ? newer : older;
    this.newer = snapshot;
    for (let word = 0; word < steady.length; word++) {
      const acked = this.#acked[word]!;
      const wasSteady = steady[word]!;
      this.#acked[word] = 0;
      for (let bits = moves ? acked ^ wasSteady : acked & ~wasSteady; bits !== 0; bits &= bits - 1) {
        const id = 32 * word + lowestBit(bits);
        if (wasSteady & (1 << id)) this.set(id, newer, older);
        else this.#advance(id, snapshot);
      }
    }
  }

  #advance(id: number, snapshot: number): void {
    const before = this.#rows[id * STRIDE + NEWER]!;
    if (snapshot <= before || snapshot < this.sinceOf(id)) return;
    if (before === this.older && before > 0) add(this.steady, id);
    else this.set(id, snapshot, before || snapshot);
  }
}
