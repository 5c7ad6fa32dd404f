// A table: rows of scalars, stored by column in flat memory.
import { PlaymeshError, show } from '../base/errors.js';
import { type Allocate, FlatMemory, type Request } from './memory.js';
import { cellProperty, type Column } from './scalars.js';
import type { Columns } from './t.js';
import type { Rows, Scalars } from './types.js';

const ROW_ID = Symbol('id');
type RowView = Record<string, unknown> & { readonly [ROW_ID]: number };
const idOf = (row: RowView): number => row[ROW_ID];

export const liveWords = (capacity: number): number => Math.ceil(capacity / 32);
export const lowestBit = (word: number): number => 31 - Math.clz32(word & -word);

/** A table's memory, for the engine. A game never sees it. */
export interface TableParts {
  readonly count: Int32Array;
  /** One bit for each id. */
  readonly live: Int32Array;
  readonly generations: Uint32Array;
  readonly columns: readonly Column[];
}

export class FlatTable implements Rows<Scalars> {
  readonly #name: string;
  readonly #capacity: number;
  readonly #count: Int32Array;
  /** One bit for each id. */
  readonly #live: Int32Array;
  readonly #generations: Uint32Array;
  readonly #columns: { readonly cells: Column; readonly neutral: number }[] = [];
  readonly #rowProperties: PropertyDescriptorMap = {};
  readonly #rows: (RowView | undefined)[] = [];
  #reserved: Int32Array | undefined;

  /** What the constructor will allocate. */
  static requests(capacity: number, columns: Columns): Request[] {
    const cells = Object.values(columns).map((type): Request => [type.Column, capacity]);
    return [[Int32Array, 1], [Int32Array, liveWords(capacity)], [Uint32Array, capacity], ...cells];
  }

  /** One with memory of its own, outside any state. */
  static alone(name: string, capacity: number, columns: Columns): FlatTable {
    return new FlatTable(name, capacity, columns, new FlatMemory(FlatTable.requests(capacity, columns)).allocate);
  }

  static partsOf(table: FlatTable): TableParts {
    const columns = table.#columns.map(({ cells }) => cells);
    return { count: table.#count, live: table.#live, generations: table.#generations, columns };
  }

  /** From now on `spawn()` passes over the ids whose bits are set, which are another server's to give. */
  static reserve(table: FlatTable, ids: Int32Array): void {
    table.#reserved = ids;
  }

  constructor(name: string, capacity: number, columns: Columns, allocate: Allocate) {
    this.#name = name;
    this.#capacity = capacity;
    this.#count = allocate(Int32Array, 1);
    this.#live = allocate(Int32Array, liveWords(capacity));
    this.#generations = allocate(Uint32Array, capacity);
    for (const [column, type] of Object.entries(columns)) {
      const cells = allocate(type.Column, capacity).fill(type.neutral);
      this.#columns.push({ cells, neutral: type.neutral });
      this.#rowProperties[column] = cellProperty(type, cells, idOf);
      Object.defineProperty(this, column, { value: cells, enumerable: true });
    }
    Object.preventExtensions(this);
  }

  get count(): number {
    return this.#count[0]!;
  }

  spawn(id?: number): number {
    if (id === undefined) {
      id = this.count < this.#capacity ? this.#lowestFreeId() : Infinity;
      if (id >= this.#capacity) return -1;
    }
    this.#checkId(id);
    if (this.has(id)) {
      throw new PlaymeshError(
        'row-exists',
        `${this.#name} already has row ${id}; despawn it first, or check has(${id}).`,
      );
    }
    this.#live[id >>> 5]! |= 1 << id;
    this.#count[0]!++;
    this.#generations[id]!++;
    for (const { cells, neutral } of this.#columns) cells[id] = neutral;
    return id;
  }

  despawn(id: number): void {
    if (!this.has(id)) return;
    this.#live[id >>> 5]! &= ~(1 << id);
    this.#count[0]!--;
  }

  has(id: number): boolean {
    return this.#isId(id) && (this.#live[id >>> 5]! & (1 << id)) !== 0;
  }

  row(id: number): RowView {
    return this.#rows[id] ?? this.#createRow(id);
  }

  generation(id: number): number {
    return this.#generations[id] ?? 0;
  }

  ids(): IterableIterator<number> {
    return new LiveIds(this.#live);
  }

  #createRow(id: number): RowView {
    this.#checkId(id);
    // Own properties, so that a row can be spread and logged. No new ones, since they would not roll back.
    const row = Object.defineProperties({}, { [ROW_ID]: { value: id }, ...this.#rowProperties });
    return (this.#rows[id] = Object.preventExtensions(row) as RowView);
  }

  #lowestFreeId(): number {
    for (let word = 0; word < this.#live.length; word++) {
      const free = ~(this.#live[word]! | (this.#reserved?.[word] ?? 0));
      if (free !== 0) return 32 * word + lowestBit(free);
    }
    return Infinity;
  }

  #isId(id: number): boolean {
    return id >>> 0 === id && id < this.#capacity;
  }

  #checkId(id: number): void {
    if (this.#isId(id)) return;
    const hint = id === -1 ? ' spawn() gives -1 when the table is full.' : '';
    throw new PlaymeshError('bad-row', `${this.#name} has ids 0 to ${this.#capacity - 1}, not ${show(id)}.${hint}`);
  }
}

/** Reads the bits afresh at each step, which is what makes despawning in a loop safe. */
class LiveIds implements IterableIterator<number> {
  readonly #live: Int32Array;
  #nextId = 0;

  constructor(live: Int32Array) {
    this.#live = live;
  }

  next(): IteratorResult<number> {
    const live = this.#live;
    let id = this.#nextId;
    let done = true;
    while (id >>> 5 < live.length) {
      const bits = live[id >>> 5]! >>> id;
      if (bits !== 0) {
        id += lowestBit(bits);
        done = false;
        break;
      }
      id = (id | 31) + 1;
    }
    this.#nextId = id + 1;
    // A single object literal, which compilers can then leave out.
    return { done, value: id };
  }

  [Symbol.iterator](): this {
    return this;
  }
}
