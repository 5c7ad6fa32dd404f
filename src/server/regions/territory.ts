// One partitioned table in one region: which of its rows are resident, which are ghosts of other regions' rows, and
// which ids may be given out.
//
// A row keeps its id wherever it goes. So each id has a home region, which alone gives it to a new row, and does so again
// only once it has heard that the last row with that id is gone.
import { FlatTable, type TableParts } from '../../game/table.js';
import { place } from '../../room/client/painter.js';
import { add, type Bitset, bitsetFor, forEach, has, remove } from '../../room/replication/bitset.js';
import type { Parcel, Row } from './protocol.js';

/** A row that has left is shown as it was, until its new region shows it or this has passed. */
const AFTERIMAGE_MS = 250;

export class Territory {
  readonly field: string;
  readonly resident: Bitset;
  readonly #table: FlatTable;
  readonly #parts: TableParts;
  readonly #isHome: (id: number) => boolean;
  /** Ids that are another region's to give, or whose rows are in another region. */
  readonly #reserved: Bitset;
  /** For each ghost, the generation that its id had here. */
  readonly #ghosts = new Map<number, number>();
  readonly #afterimages = new Map<number, { row: Row; untilMs: number }>();

  constructor(field: string, table: FlatTable, isHome: (id: number) => boolean) {
    this.field = field;
    this.#table = table;
    this.#parts = FlatTable.partsOf(table);
    this.#isHome = isHome;
    const { generations, live } = this.#parts;
    this.resident = live.slice();
    this.#reserved = bitsetFor(generations.length);
    for (let id = 0; id < generations.length; id++) if (!isHome(id)) add(this.#reserved, id);
    FlatTable.reserve(table, this.#reserved);
  }

  /** After a step, with the ghosts gone: notes what was spawned, and gives the rows of other homes that are no more. */
  takeCensus(): Parcel['freedRows'] {
    const { live, generations } = this.#parts;
    const freed: Parcel['freedRows'][number][] = [];
    forEach(this.resident, (id) => {
      if (!has(live, id) && !this.#isHome(id)) freed.push({ field: this.field, id, generation: generations[id]! });
    });
    this.resident.set(live);
    return freed;
  }

  emigrate(id: number, nowMs: number): Row {
    const row = takeRow(this.field, this.#table, id);
    remove(this.resident, id);
    add(this.#reserved, id);
    this.#afterimages.set(id, { row, untilMs: nowMs + AFTERIMAGE_MS });
    return row;
  }

  /** Returns false if there is no room for it yet. */
  immigrate(row: Row): boolean {
    const id = putRow(this.#table, row);
    if (id < 0) return false;
    add(this.resident, id);
    if (this.#isHome(id)) remove(this.#reserved, id);
    this.#afterimages.delete(id);
    return true;
  }

  free(id: number, generation: number): void {
    const { generations } = this.#parts;
    if (id >= generations.length || !this.#isHome(id) || has(this.resident, id)) return;
    remove(this.#reserved, id);
    generations[id] = Math.max(generations[id]!, generation);
  }

  /** Adds the rows that the neighbours show, wherever no resident has the id. */
  showGhosts(sources: readonly TableParts[], nowMs: number): void {
    for (const { live, generations, columns } of sources) {
      forEach(live, (id) => {
        if (this.#addGhost(id, generations[id]!))
          columns.forEach((cells, index) => (this.#parts.columns[index]![id] = cells[id]!));
      });
    }
    for (const [id, { row, untilMs }] of this.#afterimages) {
      if (nowMs >= untilMs || !this.#addGhost(id, row.generation)) this.#afterimages.delete(id);
      else this.#parts.columns.forEach((cells, index) => (cells[id] = row.values[index]!));
    }
  }

  hideGhosts(): void {
    for (const [id, generation] of this.#ghosts) {
      this.#table.despawn(id);
      this.#parts.generations[id] = generation;
    }
    this.#ghosts.clear();
  }

  /** An id that is free here has no row anywhere, so a ghost with it is out of date. */
  #addGhost(id: number, generation: number): boolean {
    if (has(this.#parts.live, id) || !has(this.#reserved, id)) return false;
    this.#ghosts.set(id, this.#parts.generations[id]!);
    place(this.#parts, id, generation);
    return true;
  }
}

export function takeRow(field: string, table: FlatTable, id: number): Row {
  const { generations, columns } = FlatTable.partsOf(table);
  table.despawn(id);
  return { field, id, generation: generations[id]!, values: columns.map((cells) => cells[id]!) };
}

/** Returns its id: its own, unless the game has spawned another row at that very id here; -1 if the table is full. */
export function putRow(table: FlatTable, row: Row): number {
  const parts = FlatTable.partsOf(table);
  const keepsId = row.id < parts.generations.length && !table.has(row.id);
  const id = keepsId ? row.id : table.spawn();
  if (keepsId) place(parts, id, row.generation);
  if (id >= 0) parts.columns.forEach((cells, index) => (cells[id] = row.values[index] ?? 0));
  return id;
}
