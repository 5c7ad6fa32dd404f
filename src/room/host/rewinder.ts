// Lag compensation: a table as a client drew it, interpolated from the same snapshots that the client had.
import { FlatMemory } from '../../game/memory.js';
import type { Columns } from '../../game/t.js';
import { FlatTable } from '../../game/table.js';
import { add, list } from '../replication/bitset.js';
import type { Frame, History } from '../replication/history.js';
import { type ColumnLayout, settle, stepOf, unpack } from '../replication/layout.js';
import { Pace } from '../replication/pace.js';

export interface Kept {
  readonly oldest: number;
  readonly newest: number;
}

export class Rewinder {
  readonly #history: History;
  readonly #columns: Columns;
  /** Each seat that looks in a tick gets a table of its own, and they are used again in the next. */
  readonly #tables: FlatTable[] = [];
  readonly #lent = new Map<number, FlatTable>();
  #ids = new Int32Array(0);
  #steps = new Float64Array(0);

  constructor(history: History, columns: Columns) {
    this.#history = history;
    this.#columns = columns;
  }

  endTick(): void {
    this.#lent.clear();
  }

  /** `time` is in snapshots. `own` rows are as they are now, since the client had them predicted. */
  seenBy(seat: number, time: number, kept: Kept, own: readonly number[]): FlatTable {
    const lent = this.#lent.get(seat);
    if (lent) return lent;
    const table = (this.#tables[this.#lent.size] ??= this.#createTable());
    this.#lent.set(seat, table);
    const { parts: now, sheet } = this.#history;
    const seen = FlatTable.partsOf(table);
    const clamp = (snapshot: number): number => Math.max(kept.oldest, Math.min(kept.newest, snapshot));
    const from = Math.floor(clamp(time));
    const frames = [-1, 0, 1, 2].map((offset) => this.#history.at(clamp(from + offset)));
    if (this.#ids.length < now.count[0]!) this.#ids = new Int32Array(2 * now.count[0]!);
    const ids = this.#ids.subarray(0, list(now.live, this.#ids));
    const drawn = ids.filter((id) => frames[1]!.generations[id] === now.generations[id]);
    sheet.layout.columns.forEach((column, place) => {
      const cells = seen.columns[place]!;
      for (const id of drawn) cells[id] = unpack(column, frames[1]!.words, id * sheet.layout.width);
      if (column.motion !== 'none') this.#interpolate(column, cells, drawn, frames, clamp(time) - from);
      for (const id of own) cells[id] = now.columns[place]![id]!;
    });
    seen.live.fill(0);
    for (const id of [...drawn, ...own.filter((each) => ids.includes(each))]) {
      add(seen.live, id);
      seen.generations[id] = now.generations[id]!;
    }
    seen.count[0] = list(seen.live, this.#ids);
    return table;
  }

  #interpolate(
    column: ColumnLayout,
    cells: Record<number, number>,
    ids: Int32Array,
    frames: Frame[],
    share: number,
  ): void {
    const { width } = this.#history.sheet.layout;
    if (this.#steps.length < 2 * ids.length) this.#steps = new Float64Array(4 * ids.length);
    const steps = this.#steps;
    const pace = new Pace();
    const at = ({ words, generations }: Frame, id: number, otherwise: number): number =>
      generations[id] === frames[1]!.generations[id] ? unpack(column, words, id * width) : otherwise;
    ids.forEach((id, place) => {
      const value = cells[id]!;
      const next = at(frames[2]!, id, value);
      const before = stepOf(column, at(frames[0]!, id, value), value);
      steps[2 * place] = stepOf(column, value, next);
      steps[2 * place + 1] = Math.max(Math.abs(before), Math.abs(stepOf(column, next, at(frames[3]!, id, next))));
      pace.observe(before, steps[2 * place]!);
    });
    ids.forEach((id, place) => {
      const step = steps[2 * place]!;
      if (!pace.isJump(step, steps[2 * place + 1]!)) cells[id] = settle(column, cells[id]! + share * step);
    });
  }

  #createTable(): FlatTable {
    const { field, capacity } = this.#history.sheet;
    const memory = new FlatMemory(FlatTable.requests(capacity, this.#columns));
    return new FlatTable(field, capacity, this.#columns, memory.allocate);
  }
}
