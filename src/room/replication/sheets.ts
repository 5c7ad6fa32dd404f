// A game's state as sheets: lists of rows that replicate alike. A table is two, one rounded for onlookers and one exact
// for the rows' owners. A scalar is a sheet of one row, and so is the random generator.
import { RANDOM_WORDS } from '../../base/random.js';
import type { ScalarType } from '../../game/scalars.js';
import type { GameState } from '../../game/state.js';
import { type FieldType, t } from '../../game/t.js';
import { FlatTable, type TableParts } from '../../game/table.js';
import type { Fields } from '../../game/types.js';
import { Layout } from './layout.js';

export interface Sheet {
  readonly kind: 'own' | 'random' | 'scalar' | 'table';
  /** Empty for the generator. */
  readonly field: string;
  readonly capacity: number;
  readonly constant: boolean;
  readonly layout: Layout;
}

/** What prediction starts from comes first, so that it shares a snapshot's first packet. */
export function sheetsOf(schema: Fields): Sheet[] {
  const generator = new Layout(Array<ScalarType>(RANDOM_WORDS).fill(t.i32 as ScalarType), true);
  const sheets: Sheet[] = [{ kind: 'random', field: '', capacity: 1, constant: false, layout: generator }];
  for (const [field, type] of Object.entries(schema as Record<string, FieldType>)) {
    const constant = type.constant ?? false;
    if (type.kind === 'scalar') {
      sheets.push({ kind: 'scalar', field, capacity: 1, constant, layout: new Layout([type], constant) });
    } else if (type.label === 'table') {
      const { capacity } = type;
      const types = Object.values(type.columns);
      // A level is sent once, and a rounded wall would spoil every prediction that touches it.
      sheets.push({ kind: 'table', field, capacity, constant, layout: new Layout(types, constant) });
      if (!constant) sheets.push({ kind: 'own', field, capacity, constant, layout: new Layout(types, true) });
    }
  }
  const rank = ({ kind }: Sheet): number => ['own', 'random', 'scalar', 'table'].indexOf(kind);
  return sheets.sort((a, b) => rank(a) - rank(b));
}

/** Where a sheet's rows lie in one state. */
export function partsOf({ kind, field }: Sheet, state: GameState): TableParts {
  if (kind === 'table' || kind === 'own') return FlatTable.partsOf(state.values[field] as FlatTable);
  const words = state.randomWords;
  const columns = kind === 'scalar' ? [state.cellOf(field)] : Array.from(words, (_, at) => words.subarray(at, at + 1));
  return { count: Int32Array.of(1), live: Int32Array.of(1), generations: Uint32Array.of(1), columns };
}
