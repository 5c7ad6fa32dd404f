// Weighs what a room sends: rows one way, and inputs and commands the other. docs/wire.md has the formats.
import type { InputSchema } from '../../game/input.js';
import type { FieldType } from '../../game/t.js';
import type { Fields } from '../../game/types.js';
import { readMovesHeader } from '../../room/moves.js';
import { ToClient, ToHost } from '../../room/protocol.js';
import { bundlesOf } from '../../room/replication/bundle.js';
import { END, FRESH, GAP_ORDER_BITS, GONE, readStatus, REBASED } from '../../room/replication/format.js';
import { SERIAL_BITS, TIME_ORDER } from '../../room/replication/format.js';
import { readResidual, readTuning, usualTuning } from '../../room/replication/residuals.js';
import { type Sheet, sheetsOf } from '../../room/replication/sheets.js';
import { BitReader } from '../../wire/bits.js';
import { weighCommand, weighInputs } from './inputs.js';
import { type Scale, scaleOf, type Weights, weighNamed } from './scale.js';

interface NamedSheet extends Sheet {
  /** The field that each word of a row belongs to. */
  readonly names: readonly string[];
}

export function roomScales(
  schema: Fields,
  inputs: InputSchema,
  hasVisit: (visit: string) => boolean,
): (lane: string) => Scale | undefined {
  const sheets = sheetsOf(schema).map((sheet) => ({ ...sheet, names: namesOf(sheet, schema) }));
  // Plain and custom values are packed together and sent as one difference, in which no byte is any one field's.
  const [constant, changing] = bundlesOf(schema).map(({ fields }) => fields);
  const values = (changing!.length > 0 ? changing! : constant!).join(' + ');
  const scales = new Map<string | undefined, Scale>([
    ['rows', (packet) => weighRows(packet, sheets)],
    ['moves', (packet) => weighMoves(packet, inputs)],
    ['orders', scaleOf(ToHost, (order) => (order.type === 'command' ? weighCommand(order) : []))],
    ['news', scaleOf(ToClient, weighEffects)],
    ['values', values],
    ['bulk', values],
  ]);
  return (lane) => {
    const [kind, visit = ''] = lane.split(' ');
    return scales.has(kind) && hasVisit(visit) ? scales.get(kind) : undefined;
  };
}

function namesOf({ kind, field, layout }: Sheet, schema: Fields): string[] {
  const type = schema[field] as FieldType | undefined;
  const columns = type && 'columns' in type ? Object.keys(type.columns) : undefined;
  return layout.bits.map((_, word) => {
    if (columns === undefined) return kind === 'random' ? 'random()' : field;
    return `${field}.${columns[layout.columns.findLastIndex(({ offset }) => offset <= word)]}`;
  });
}

function weighEffects(message: ToClient): Weights {
  const effects = message.type === 'news' ? message.items.filter((item) => item.type === 'effect') : [];
  return effects.map((effect) => weighNamed('effect', effect));
}

function weighMoves(packet: Uint8Array, schema: InputSchema): Weights | undefined {
  const reader = new BitReader(packet);
  readMovesHeader(reader);
  const weights = weighInputs(reader, schema);
  return reader.finish() ? weights : undefined;
}

/** Follows `Replica.receive`, but needs no baselines, so it can begin at any packet, and on the host too. */
function weighRows(packet: Uint8Array, sheets: readonly NamedSheet[]): Weights | undefined {
  const reader = new BitReader(packet);
  const weights: Weights = [];
  reader.bits(SERIAL_BITS);
  const snapshot = reader.golomb(TIME_ORDER);
  if (reader.flag()) readStatus(reader, snapshot);
  for (let place = -1, step = reader.golomb(0); step > 0; step = reader.golomb(0)) {
    const sheet = sheets[(place += step)];
    if (sheet === undefined) return undefined;
    weights.push(...weighSheet(reader, sheet));
  }
  return reader.finish() ? weights : undefined;
}

function weighSheet(reader: BitReader, { layout, capacity, names }: NamedSheet): Weights {
  const { orders } = reader.flag() ? readTuning(reader, layout) : usualTuning(layout);
  const gapOrder = capacity === 1 ? 0 : reader.bits(GAP_ORDER_BITS);
  const sums = names.map(() => 0);
  while (!reader.failed) {
    const kind = reader.flag() ? undefined : reader.bits(2);
    if (kind === END) break;
    reader.golomb(gapOrder);
    if (kind === GONE) continue;
    if (kind === FRESH) readResidual(reader, 0, 32);
    for (let baselines = kind === REBASED ? 2 : 0; baselines > 0; baselines--) reader.golomb(1);
    layout.bits.forEach((bits, word) => {
      const start = reader.bitsRead;
      if (kind === FRESH) reader.bits(bits);
      else readResidual(reader, orders[word]!, bits);
      sums[word]! += reader.bitsRead - start;
    });
  }
  return names.map((name, word) => [name, sums[word]! / 8]);
}
