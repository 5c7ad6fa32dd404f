// Lag compensation: a table as a client drew it, interpolated from the same snapshots that the client had.
import type { Columns } from '../../game/t.js';
import { FlatTable } from '../../game/table.js';
import { add, has } from '../replication/bitset.js';
import type { Frame, History } from '../replication/history.js';
import { type ColumnLayout, settle, stepOf, unpack } from '../replication/layout.js';
import { Pace } from '../replication/pace.js';

export interface Kept {
  readonly oldest: number;
  readonly newest: number;
}

/** The rows of one snapshot, and how each goes on to the next. All who look between the two share it. */
interface Span {
  readonly ids: Int32Array;
  readonly generations: Uint32Array;
  /** For each column, in the order of `ids`. One that does not move has no steps, and a teleport's step is 0. */
  readonly columns: readonly { values: Float64Array; steps: Float64Array | undefined }[];
}

export class Rewinder {
  readonly #history: History;
  readonly #columns: Columns;
  /** Each seat that looks in a tick gets a table of its own, and they are used again in the next. */
  readonly #tables: FlatTable[] = [];
  readonly #lent = new Map<number, FlatTable>();
  readonly #spans = new Map<number, Span>();

  constructor(history: History, columns: Columns) {
    this.#history = history;
    this.#columns = columns;
  }

  endTick(): void {
    this.#lent.clear();
  }

  /** The snapshots that are kept have changed. */
  forget(): void {
    this.#spans.clear();
  }

  /** `time` is in snapshots. `own` rows are as they are now, since the client had them predicted. */
  seenBy(seat: number, time: number, kept: Kept, own: readonly number[]): FlatTable {
    const lent = this.#lent.get(seat);
    if (lent) return lent;
    const table = (this.#tables[this.#lent.size] ??= this.#createTable());
    this.#lent.set(seat, table);
    const { parts: now, sheet } = this.#history;
    const seen = FlatTable.partsOf(table);
    const from = Math.floor(clamp(time, kept));
    const share = clamp(time, kept) - from;
    const span = this.#spans.get(from) ?? this.#spanFrom(from, kept);
    const { ids, generations } = span;
    this.#spans.set(from, span);
    sheet.layout.columns.forEach((column, index) => {
      const cells = seen.columns[index]!;
      const { values, steps } = span.columns[index]!;
      // Between two values of a column's range there is no leaving it, unless the way goes round.
      for (let place = 0; place < ids.length; place++) {
        const value = steps ? values[place]! + share * steps[place]! : values[place]!;
        cells[ids[place]!] = column.motion === 'round' ? settle(column, value) : value;
      }
      for (const id of own) cells[id] = now.columns[index]![id]!;
    });
    seen.live.fill(0);
    seen.count[0] = 0;
    const show = (id: number): void => {
      if (!has(now.live, id) || has(seen.live, id)) return;
      add(seen.live, id);
      seen.generations[id] = now.generations[id]!;
      seen.count[0]!++;
    };
    for (const id of ids) if (generations[id] === now.generations[id]) show(id);
    for (const id of own) show(id);
    return table;
  }

  #spanFrom(snapshot: number, kept: Kept): Span {
    const { width, columns } = this.#history.sheet.layout;
    const frames = [-1, 0, 1, 2].map((offset) => this.#history.at(clamp(snapshot + offset, kept)));
    const { words, generations } = frames[1]!;
    const all = new Int32Array(generations.length);
    let count = 0;
    for (let id = 0; id < generations.length; id++) if (generations[id] !== 0) all[count++] = id;
    const ids = all.subarray(0, count);
    const spanOf = (column: ColumnLayout): Span['columns'][number] => {
      const values = new Float64Array(count);
      for (let place = 0; place < count; place++) values[place] = unpack(column, words, ids[place]! * width);
      return { values, steps: column.motion === 'none' ? undefined : this.#stepsOf(column, values, ids, frames) };
    };
    return { ids, generations, columns: columns.map(spanOf) };
  }

  #stepsOf(column: ColumnLayout, values: Float64Array, ids: Int32Array, frames: Frame[]): Float64Array {
    const { width } = this.#history.sheet.layout;
    const steps = new Float64Array(ids.length);
    const besides = new Float64Array(ids.length);
    const pace = new Pace();
    const at = ({ words, generations }: Frame, id: number, otherwise: number): number =>
      generations[id] === frames[1]!.generations[id] ? unpack(column, words, id * width) : otherwise;
    for (let place = 0; place < ids.length; place++) {
      const id = ids[place]!;
      const value = values[place]!;
      const next = at(frames[2]!, id, value);
      const before = stepOf(column, at(frames[0]!, id, value), value);
      steps[place] = stepOf(column, value, next);
      besides[place] = Math.max(Math.abs(before), Math.abs(stepOf(column, next, at(frames[3]!, id, next))));
      pace.observe(before, steps[place]!);
    }
    for (let place = 0; place < ids.length; place++) if (pace.isJump(steps[place]!, besides[place]!)) steps[place] = 0;
    return steps;
  }

  #createTable(): FlatTable {
    const { field, capacity } = this.#history.sheet;
    return FlatTable.alone(field, capacity, this.#columns);
  }
}

function clamp(snapshot: number, { oldest, newest }: Kept): number {
  return Math.max(oldest, Math.min(newest, snapshot));
}
