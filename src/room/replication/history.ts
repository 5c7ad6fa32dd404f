// One sheet's rows at each recent snapshot, packed once for all clients. Baselines and rewinding both read from it.
import type { TableParts } from '../../game/table.js';
import { add, type Bitset, bitsetFor, list } from './bitset.js';
import { type Tuning, usualTuning } from './residuals.js';
import type { Sheet } from './sheets.js';

export interface Frame {
  words: Int32Array;
  /** 0 for a row that did not exist. */
  generations: Uint32Array;
}

export class History {
  readonly sheet: Sheet;
  readonly parts: TableParts;
  readonly usualTuning: Tuning;
  /** The rows of the newest frame, as a set and as the first `count` of a list. */
  readonly present: Bitset;
  readonly ids: Int32Array;
  count = 0;
  /** The last snapshot in which each row differed from the one before, and in which any did or went. */
  changedAt = new Int32Array(0);
  anyChangedAt = 0;
  /** The rows that were in the frame before too, and have changed since. */
  readonly justChanged: Bitset;
  /** The snapshot in which each row first was. */
  bornAt = new Int32Array(0);
  readonly #frames: Frame[];

  constructor(sheet: Sheet, parts: TableParts, length: number) {
    this.sheet = sheet;
    this.parts = parts;
    this.usualTuning = usualTuning(sheet.layout);
    this.present = bitsetFor(sheet.capacity);
    this.justChanged = bitsetFor(sheet.capacity);
    this.ids = new Int32Array(sheet.capacity);
    this.#frames = Array.from({ length: sheet.constant ? 1 : length }, () => ({
      words: new Int32Array(0),
      generations: new Uint32Array(0),
    }));
  }

  /** Only for one of the last `length` snapshots. */
  at(snapshot: number): Frame {
    return this.#frames[snapshot % this.#frames.length]!;
  }

  /** Snapshots count from 1, and come in order. `rows` are live ones. */
  capture(snapshot: number, rows: Bitset): void {
    if (this.sheet.constant && this.anyChangedAt > 0) return;
    const { ids, parts } = this;
    const { layout } = this.sheet;
    const { width } = layout;
    const count = list(rows, ids);
    if (count !== this.count || this.anyChangedAt === 0) this.anyChangedAt = snapshot;
    this.count = count;
    this.present.set(rows);
    this.#reserve(count > 0 ? ids[count - 1]! + 1 : 0);
    const { changedAt, bornAt } = this;
    const { words, generations } = this.at(snapshot);
    const before = this.at(snapshot - 1);
    generations.fill(0);
    this.justChanged.fill(0);
    layout.pack(parts.columns, ids, count, words);
    for (let place = 0; place < count; place++) {
      const id = ids[place]!;
      const isBorn = before.generations[id] !== (generations[id] = parts.generations[id]!);
      let at = id * width;
      while (at < (id + 1) * width && words[at] === before.words[at]) at++;
      if (!isBorn && at === (id + 1) * width) continue;
      changedAt[id] = this.anyChangedAt = snapshot;
      if (isBorn) bornAt[id] = snapshot;
      else add(this.justChanged, id);
    }
  }

  /** Time has jumped, so the next capture owes nothing to the frames before. */
  restart(): void {
    this.anyChangedAt = 0;
    for (const { generations } of this.#frames) generations.fill(0);
  }

  /** Memory follows the highest id in use, since games declare generous capacities. */
  #reserve(rows: number): void {
    if (rows <= this.changedAt.length) return;
    const length = Math.min(this.sheet.capacity, Math.max(rows, 2 * this.changedAt.length));
    this.changedAt = grown(this.changedAt, length);
    this.bornAt = grown(this.bornAt, length);
    for (const frame of this.#frames) {
      frame.words = grown(frame.words, length * this.sheet.layout.width);
      frame.generations = new Uint32Array(grown(frame.generations, length).buffer);
    }
  }
}

export function grown(array: Int32Array | Uint32Array, length: number): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(length);
  larger.set(array);
  return larger;
}
