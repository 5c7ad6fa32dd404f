// Finds the spawns, despawns and changes in a state, by comparing it with a copy. It runs only while somebody listens.
import type { Column } from '../game/scalars.js';
import type { GameState } from '../game/state.js';
import type { FieldType } from '../game/t.js';
import type { TableParts } from '../game/table.js';
import type { Fields } from '../game/types.js';
import { encodeValue } from '../wire/value.js';
import { type Bitset, bitsetFor, forEach, has } from './replication/bitset.js';
import { sameBytes } from './replication/delta.js';
import { partsOf, type Sheet, sheetsOf } from './replication/sheets.js';
import type { RoomEvents } from './types.js';

export const ROW_EVENTS = ['spawn', 'despawn', 'change'] as const;
type Raise = <Name extends (typeof ROW_EVENTS)[number]>(name: Name, event: RoomEvents<Fields>[Name]) => void;

interface Watched {
  readonly sheet: Sheet;
  readonly names: readonly string[];
  readonly now: TableParts;
  readonly live: Bitset;
  readonly generations: Uint32Array;
  readonly columns: readonly Column[];
}

export class RowWatcher {
  readonly #state: GameState;
  readonly #raise: Raise;
  readonly #watched: Watched[];
  readonly #values = new Map<string, Uint8Array>();

  /** The rows that there are count as new, so that a listener misses none. */
  constructor(state: GameState, raise: Raise) {
    this.#state = state;
    this.#raise = raise;
    const sheets = sheetsOf(state.schema).filter(({ kind }) => kind === 'table' || kind === 'scalar');
    this.#watched = sheets.map((sheet) => {
      const now = partsOf(sheet, state);
      const { columns = {} } = state.schema[sheet.field] as { columns?: object };
      const live = sheet.kind === 'table' ? bitsetFor(sheet.capacity) : now.live;
      const copies = { generations: now.generations.slice(), columns: now.columns.map((cells) => cells.slice()) };
      return { sheet, names: Object.keys(columns), now, live, ...copies };
    });
  }

  compare(withChanges: boolean): void {
    for (const watched of this.#watched) this.#compareRows(watched, withChanges);
    if (withChanges) this.#compareValues();
  }

  #compareRows({ sheet, names, now, live, generations, columns }: Watched, withChanges: boolean): void {
    const { field } = sheet;
    const isSameRow = (id: number): boolean =>
      has(live, id) && has(now.live, id) && generations[id] === now.generations[id];
    forEach(live, (id) => isSameRow(id) || this.#raise('despawn', { field, id }));
    forEach(now.live, (id) => {
      if (!isSameRow(id)) return this.#raise('spawn', { field, id });
      const differs = (_: unknown, place: number): boolean => !Object.is(columns[place]![id], now.columns[place]![id]);
      if (!withChanges || !columns.some(differs)) return;
      this.#raise('change', { field, id: sheet.kind === 'table' ? id : -1, columns: names.filter(differs) });
    });
    live.set(now.live);
    generations.set(now.generations);
    columns.forEach((cells, place) => cells.set(now.columns[place]!));
  }

  #compareValues(): void {
    for (const [field, type] of Object.entries(this.#state.schema as Record<string, FieldType>)) {
      if (type.kind === 'scalar' || type.label === 'table' || type.constant) continue;
      const value = this.#state.values[field];
      const bytes = type.label === 'plain' ? encodeValue(value, `state.${field}`) : type.hooks.save(value).slice();
      if (!sameBytes(this.#values.get(field) ?? bytes, bytes)) this.#raise('change', { field, id: -1, columns: [] });
      this.#values.set(field, bytes);
    }
  }
}
