// Whose each row is. A row's owner gets it exact and predicts it; everyone else gets it rounded and interpolates it.
import { NONE } from '../../game/runner.js';
import type { GameState } from '../../game/state.js';
import type { FlatTable } from '../../game/table.js';
import type { Game } from '../../game/types.js';
import { add, type Bitset, bitsetFor } from '../replication/bitset.js';
import type { Sheet } from '../replication/sheets.js';

interface Owners {
  readonly field: string;
  readonly table: FlatTable;
  readonly owned: Bitset;
  bySeat: Map<number, number[]>;
  /** Whether seat n owns row n, for a game that does not say. */
  isBySeat: boolean;
}

export class Ownership {
  readonly #game: Game;
  readonly #state: GameState;
  readonly #tables = new Map<string, Owners>();

  constructor(game: Game, state: GameState, sheets: readonly Sheet[]) {
    this.#game = game;
    this.#state = state;
    for (const { field, capacity } of sheets.filter(({ kind }) => kind === 'own')) {
      const table = state.values[field] as FlatTable;
      const isBySeat = capacity === game.maxPlayers;
      this.#tables.set(field, { field, table, owned: bitsetFor(capacity), bySeat: new Map(), isBySeat });
    }
  }

  /** The tables that are known to have a row for each seat. */
  get seatTables(): string[] {
    return [...this.#tables.values()].filter(({ isBySeat }) => isBySeat).map(({ field }) => field);
  }

  set seatTables(fields: readonly string[]) {
    for (const owners of this.#tables.values()) owners.isBySeat = fields.includes(owners.field);
  }

  /** Watches one tick. A table that gains just the rows of those who join has a row for each seat. */
  watch<Result>(joined: readonly number[], step: () => Result): Result {
    if (joined.length === 0) return step();
    const before = [...this.#tables.values()].map((owners) => {
      const { table } = owners;
      return { owners, count: table.count, generations: joined.map((seat) => table.generation(seat)) };
    });
    const result = step();
    for (const { owners, count, generations } of before) {
      const { table } = owners;
      const isSpawned = (seat: number, place: number): boolean => table.generation(seat) !== generations[place];
      owners.isBySeat ||= table.count - count <= joined.length && joined.every(isSpawned);
    }
    return result;
  }

  update(seats: readonly number[]): void {
    const game = this.#game;
    for (const owners of this.#tables.values()) {
      const { field, table, owned, isBySeat } = owners;
      // What a cleared Map held stays until a full collection.
      const bySeat = (owners.bySeat = new Map<number, number[]>());
      owned.fill(0);
      for (const seat of game.owner || isBySeat ? seats : []) bySeat.set(seat, []);
      for (const id of game.owner ? table.ids() : bySeat.keys()) {
        const rows = bySeat.get(game.owner ? game.owner(this.#state.values, field, id) : id);
        if (rows === undefined || !table.has(id)) continue;
        rows.push(id);
        add(owned, id);
      }
    }
  }

  /** These two are as of the last update. */
  ownedIn(field: string): Bitset {
    return this.#tables.get(field)!.owned;
  }

  rowsOf(seat: number, field: string): readonly number[] {
    return this.#tables.get(field)?.bySeat.get(seat) ?? NONE;
  }
}
