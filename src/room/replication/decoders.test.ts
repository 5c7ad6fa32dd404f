// The decoders of a room, on what their encoders wrote and on garbage.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputSchema } from '../../game/input.js';
import { GameState } from '../../game/state.js';
import { t } from '../../game/t.js';
import { BitWriter } from '../../wire/bits.js';
import { readMoves, writeMoves } from '../moves.js';
import { applyDelta, deltaOf } from './delta.js';
import { Encoder } from './encoder.js';
import { History } from './history.js';
import { Replica } from './replica.js';
import { Codebook } from './row-coder.js';
import { partsOf, sheetsOf } from './sheets.js';

const COLUMNS = {
  a: t.bool,
  b: t.u32,
  c: t.i16,
  d: t.f32,
  e: t.f64,
  f: t.real(-5, 9, 32),
  g: t.angle(3),
  h: t.int(4, 4),
};
const SCHEMA = { rows: t.table(70, COLUMNS) };
const STATUS = { isReady: true, commandsPlayed: 0, newsSent: 0, valuesChangedAt: 0, closest: undefined };

function ends(firstSnapshot) {
  const state = new GameState(SCHEMA);
  const sheet = sheetsOf(SCHEMA).find(({ kind }) => kind === 'table');
  const history = new History(sheet, partsOf(sheet, state), 32);
  const encoder = new Encoder([new Codebook(history, false)]);
  let snapshot = firstSnapshot;
  function next() {
    const packets = [];
    history.capture(++snapshot, history.parts.live);
    encoder.views[0].update(snapshot, history.present, undefined);
    encoder.write(snapshot, STATUS, { rows: (packet) => packets.push(packet.slice()) });
    return { packets, frame: history.at(snapshot) };
  }
  return { rows: state.values.rows, width: sheet.layout.width, encoder, replica: new Replica([sheet]), next };
}

const edit = fc.tuple(
  fc.nat(69),
  fc.constantFrom('despawn', 'respawn', ...Object.keys(COLUMNS)),
  fc.oneof(fc.double(), fc.integer(), fc.nat(9)),
);

function apply(rows, [id, what, value]) {
  if (what === 'despawn' || what === 'respawn') rows.despawn(id);
  if (what !== 'despawn' && !rows.has(id)) rows.spawn(id);
  if (what in COLUMNS) rows[what][id] = value;
}

test('whatever is lost either way, a snapshot that arrives whole leaves the client with exactly the same words', () => {
  const step = fc.record({
    edits: fc.array(edit, { maxLength: 60 }),
    idle: fc.constantFrom(0, 0, 0, 40),
    lost: fc.nat(3),
    acks: fc.boolean(),
  });
  const property = fc.property(
    fc.constantFrom(0, 2 ** 29),
    fc.array(step, { minLength: 25, maxLength: 40 }),
    (first, steps) => {
      const { rows, width, encoder, replica, next } = ends(first);
      for (const { edits, idle, lost, acks } of steps) {
        for (let count = 0; count < idle; count++) next();
        for (const each of edits) apply(rows, each);
        const { packets, frame } = next();
        if (lost === 0) continue;
        for (const packet of packets.reverse()) expect(replica.receive(packet)).not.toBe('malformed');
        if (acks) encoder.acknowledge(replica.acks);
        const held = [...replica.tracks[0]].filter(([, { goneAt }]) => goneAt === Infinity).sort(([a], [b]) => a - b);
        const wordsOf = (words, at) => words.subarray(at, at + width).join();
        expect(
          held.map(
            ([id, track]) => `${id} ${track.generation} ${wordsOf(track.words, track.offsetOf(track.count - 1))}`,
          ),
        ).toEqual([...rows.ids()].map((id) => `${id} ${rows.generation(id)} ${wordsOf(frame.words, id * width)}`));
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test('packets go on being acknowledged when their serial wraps', () => {
  const { rows, encoder, replica, next } = ends(0);
  rows.spawn();
  let longest = 0;
  for (let count = 0; count < 66_000; count++) {
    rows.b[0] = count;
    const [packet] = next().packets;
    replica.receive(packet);
    encoder.acknowledge(replica.acks);
    if (count > 10) longest = Math.max(longest, packet.length);
  }
  expect(longest).toBeLessThan(16);
});

test('an altered snapshot never throws, and makes no row outside the table', () => {
  const property = fc.property(
    fc.array(edit, { minLength: 10 }),
    fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1 }),
    (edits, damage) => {
      const { rows, replica, next } = ends(0);
      for (const each of edits) apply(rows, each);
      for (const [place, byte] of damage) {
        const [packet] = next().packets;
        replica.receive(packet.with(place % packet.length, byte));
      }
      expect([...replica.tracks[0].keys()].filter((id) => !(id >= 0 && id < 70))).toEqual([]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a difference gives back its bytes, and costs about what changed', () => {
  const splices = fc.array(fc.tuple(fc.nat(3000), fc.nat(20), fc.uint8Array({ maxLength: 20 })), { maxLength: 4 });
  const property = fc.property(fc.uint8Array({ maxLength: 3000, size: 'max' }), splices, (base, changes) => {
    const bytes = [...base];
    for (const [at, removed, added] of changes) bytes.splice(at, removed, ...added);
    const delta = deltaOf(base, Uint8Array.from(bytes));
    expect([...applyDelta(base, delta, 4000)]).toEqual(bytes);
    expect(delta.length).toBeLessThan(10 + 60 * changes.length);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('garbage makes neither a difference nor a packet of moves throw or overrun', () => {
  const schema = new InputSchema(COLUMNS);
  const bytes = fc.array(fc.oneof(fc.nat(8), fc.nat(255))).map((numbers) => Uint8Array.from(numbers));
  const property = fc.property(bytes, (garbage) => {
    expect(applyDelta(new Uint8Array(9), garbage, 100)?.length ?? 0).toBeLessThanOrEqual(100);
    const packet = readMoves(garbage, schema);
    if (packet) expect(readMoves(writeMoves(new BitWriter(), schema, packet), schema)).toEqual(packet);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test('moves whose ticks are over are left out, all but the last', () => {
  const schema = new InputSchema({ x: t.u8 });
  const moves = [1, 2, 3].map((x) => ({ input: schema.fromCodes([x], 0), lag: 10 * x }));
  const bytes = writeMoves(new BitWriter(), schema, { acks: undefined, bundles: [0, 0], firstTick: 50, moves });
  expect(readMoves(bytes, schema, 40)).toMatchObject({ firstTick: 50, moves });
  expect(readMoves(bytes, schema, 51)).toMatchObject({ firstTick: 51, moves: moves.slice(1) });
  expect(readMoves(bytes, schema, 60)).toMatchObject({ firstTick: 52, moves: moves.slice(2) });
});
