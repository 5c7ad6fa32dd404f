// A predicting client's own rows on the screen. They are drawn as predicted, plus an offset that takes up each
// correction and then fades, so that what was predicted rightly has no lag and what was not has no jump.
import { math } from '../../game/math/index.js';
import type { GameState } from '../../game/state.js';
import type { FlatTable, TableParts } from '../../game/table.js';
import type { Game } from '../../game/types.js';
import { has } from '../replication/bitset.js';
import { stepOf } from '../replication/layout.js';
import type { Replica } from '../replication/replica.js';
import { partsOf, type Sheet } from '../replication/sheets.js';
import type { Track } from '../replication/track.js';
import { place } from './painter.js';

/** Slow enough to read as motion, and nine tenths gone in a sixth of a second. */
const HALF_LIFE_MS = 50;
/** A correction is a teleport, and is shown at once, if the row could not have moved that far in this time. */
const REACH_MS = 600;
const PACE_HALF_LIFE_MS = 10_000;

interface OwnRow {
  readonly generation: number;
  /** For each column. */
  readonly values: Float64Array;
  readonly offsets: Float64Array;
  readonly steps: Float64Array;
}

interface OwnTable {
  readonly sheet: Sheet;
  readonly tracks: Map<number, Track>;
  readonly predicted: TableParts;
  readonly shown: TableParts;
  /** For each column, the longest step that own rows have lately kept up. */
  readonly paces: Float64Array;
  rows: Map<number, OwnRow>;
}

export class OwnRows {
  /** The tables that the last `paint` wrote to. */
  readonly paintedFields = new Set<string>();
  readonly #game: Game;
  readonly #seat: number;
  readonly #predicted: GameState;
  readonly #tables: OwnTable[];
  readonly #tickMs: number;
  readonly #fade: number;
  readonly #paceFade: number;

  constructor(game: Game, seat: number, tickMs: number, replica: Replica, predicted: GameState, shown: GameState) {
    this.#game = game;
    this.#seat = seat;
    this.#tickMs = tickMs;
    this.#predicted = predicted;
    this.#fade = math.pow(0.5, tickMs / HALF_LIFE_MS);
    this.#paceFade = math.pow(0.5, tickMs / PACE_HALF_LIFE_MS);
    this.#tables = replica.sheets.flatMap((sheet, index) => {
      if (sheet.kind !== 'own') return [];
      const paces = new Float64Array(sheet.layout.columns.length);
      const parts = { predicted: partsOf(sheet, predicted), shown: partsOf(sheet, shown) };
      return [{ sheet, tracks: replica.tracks[index]!, ...parts, paces, rows: new Map() }];
    });
  }

  /** The same tick has been predicted again. Returns whether any own row came out differently. */
  corrected(): boolean {
    let differs = false;
    for (const table of this.#tables) {
      const { sheet, predicted, paces } = table;
      for (const [id, { generation, values, offsets }] of table.rows) {
        const lives = has(predicted.live, id) && predicted.generations[id] === generation;
        differs ||= !lives;
        sheet.layout.columns.forEach((column, index) => {
          const value = predicted.columns[index]![id]!;
          if (!lives || Object.is(value, values[index])) return;
          const offset = offsets[index]! + stepOf(column, value, values[index]!);
          const isWithinReach = Math.abs(offset) <= (paces[index]! * REACH_MS) / this.#tickMs;
          offsets[index] = column.motion !== 'none' && isWithinReach ? offset : 0;
          values[index] = value;
          differs = true;
        });
      }
    }
    return differs;
  }

  /** One more tick has been predicted. */
  stepped(): void {
    for (const table of this.#tables) {
      const { sheet, predicted, paces, rows: before } = table;
      const { columns } = sheet.layout;
      table.rows = new Map();
      for (const id of this.#idsIn(table)) {
        const generation = predicted.generations[id]!;
        const known = before.get(id)?.generation === generation ? before.get(id) : undefined;
        const blank = (): Float64Array => new Float64Array(columns.length);
        const row = known ?? { generation, values: blank(), offsets: blank(), steps: blank() };
        columns.forEach((column, index) => {
          const value = predicted.columns[index]![id]!;
          const step = known ? Math.abs(stepOf(column, row.values[index]!, value)) || 0 : 0;
          paces[index] = Math.max(paces[index]! * this.#paceFade, Math.min(step, row.steps[index]!));
          // It ends at nothing, so that a row at rest is drawn exactly where it is.
          const offset = row.offsets[index]! * this.#fade;
          row.offsets[index] = Math.abs(offset) > paces[index] / 100 ? offset : 0;
          row.values[index] = value;
          row.steps[index] = step;
        });
        table.rows.set(id, row);
      }
    }
  }

  /** Over whatever the screen has at those ids. */
  paint(): void {
    this.paintedFields.clear();
    for (const { sheet, shown, rows } of this.#tables) {
      if (rows.size > 0) this.paintedFields.add(sheet.field);
      for (const [id, { generation, values, offsets }] of rows) {
        place(shown, id, generation);
        shown.columns.forEach((cells, index) => (cells[id] = values[index]! + offsets[index]!));
      }
    }
  }

  /** With `owner`, rows that the host has yet to spawn count too. */
  #idsIn({ sheet, tracks, predicted }: OwnTable): number[] {
    const game = this.#game;
    const { values } = this.#predicted;
    if (!game.owner) return [...tracks.keys()].filter((id) => has(predicted.live, id));
    const table = values[sheet.field] as FlatTable;
    return [...table.ids()].filter((id) => game.owner!(values, sheet.field, id) === this.#seat);
  }
}
