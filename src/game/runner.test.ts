// Running a game: its context, and saving, restoring, hashing and viewing its state.
import { expect, test } from 'vitest';
import { encodeValue } from '../wire/value.js';
import { Runner } from './runner.js';
import { StateView } from './state-view.js';
import { t } from './t.js';

const SEATING = { seats: [0], away: [], joined: [], left: [] };

function start(game, seed = 1) {
  const runner = new Runner(
    { name: 'test', step() {}, ...game },
    { seed, seats: [0], settings: encodeValue({ laps: 3 }, '') },
  );
  function save() {
    const snapshot = runner.state.createSnapshot();
    runner.state.save(snapshot);
    return snapshot;
  }
  const step = (tick = 0) => runner.step(tick, SEATING, [], []);
  return { runner, save, step, values: runner.state.values, hash: () => save().hash(runner.baseHash) };
}

const counter = t.custom({ create: () => ({ n: 0 }), save: ({ n }) => Uint8Array.of(n), load: ([n]) => ({ n }) });
const everything = {
  state: { sum: t.f64, small: t.f32, on: t.bool, rows: t.table(9, { x: t.u8 }), log: t.plain(() => []), counter },
  step(state, inputs, { random }) {
    state.sum += random();
    state.on = !state.on;
    state.rows.row(state.rows.spawn()).x = 255 * random();
    state.log.push(random());
    state.counter.n++;
  },
};
const described = ({ rows, ...rest }) => structuredClone({ ...rest, ids: [...rows.ids()], x: rows.x });

test('a restored state, its random numbers included, goes on exactly as it did', () => {
  const { runner, save, step, values, hash } = start(everything);
  step();
  const [snapshot, { rows }] = [save(), values];
  const playOn = () => [1, 2, 3].map((tick) => (step(tick), [described(values), hash()]));
  const first = playOn();
  runner.state.restore(snapshot);
  expect(playOn()).toEqual(first);
  expect(values.rows).toBe(rows);
});

test('a view shows its snapshot while the state goes on', () => {
  const { runner, save, step, values } = start(everything);
  step();
  const [view, then] = [new StateView(runner.state), described(values)];
  view.show(save());
  step(1);
  expect(described(view.values)).toEqual(then);
});

test('the hash notices a change in any kind of field, and another seed', () => {
  const changes = [
    () => undefined,
    (state) => (state.sum = -0),
    (state) => (state.small = 1),
    (state) => (state.on = true),
    (state) => state.rows.spawn(),
    (state) => (state.rows.x[8] = 1),
    (state) => state.log.push(0),
    (state) => state.counter.n++,
  ];
  const hashes = changes.map((setup) => start({ ...everything, setup }).hash());
  expect(new Set([...hashes, start(everything, 2).hash()]).size).toBe(changes.length + 1);
});

test.each(['f64', 'f32'])('every NaN hashes alike in an %s', (type) => {
  const hashes = [0xff, 0xf9].map((byte) => {
    const { values, hash } = start({ state: { rows: t.table(3, { x: t[type] }) } });
    const { buffer, byteOffset, byteLength } = values.rows.x;
    new Uint8Array(buffer, byteOffset, byteLength).fill(0xff).forEach((_, index, bytes) => {
      if (index % (byteLength / 3) === 0) bytes[index] = byte;
    });
    expect([...values.rows.x]).toEqual([NaN, NaN, NaN]);
    return hash();
  });
  expect(hashes[0]).toBe(hashes[1]);
});

test('a constant is hashed, takes no room in a snapshot, and cannot be assigned', () => {
  const state = { level: t.constant(t.table(10_000, { x: t.f64 })), size: t.constant(t.u8) };
  const [one, two] = [1, 2].map((size) =>
    start({ state, setup: (values) => (values.size = size), step: (values) => values.size++ }),
  );
  expect(one.hash()).not.toBe(two.hash());
  expect(one.save().byteSize).toBeLessThan(100);
  expect(() => one.step()).toThrow(/state.size is constant/);
});

test('a step that adds a field or changes a setting fails with its tick and the cause', () => {
  for (const step of [(state) => (state.extra = 1), (state, inputs, { settings }) => settings.laps++]) {
    const failure = { code: 'step-threw', message: expect.stringContaining('tick 7'), cause: expect.any(TypeError) };
    expect(() => start({ state: {}, step }).step(7)).toThrow(expect.objectContaining(failure));
  }
});

test("a tick's outcome has its own effects, and the first end", () => {
  const { step } = start({
    state: {},
    step(state, inputs, { tick, emit, end }) {
      emit(`tick ${tick}`);
      if (tick === 1) ['first', 'second'].forEach((result) => end(result));
    },
  });
  expect([0, 1, 2].map((tick) => step(tick))).toMatchObject([
    { effects: [{ name: 'tick 0' }], end: undefined },
    { effects: [{ name: 'tick 1' }], end: { result: 'first' } },
    { effects: [{ name: 'tick 2' }], end: undefined },
  ]);
});

test.each([
  ['returned a new state', (state) => ({ ...state, score: 1 })],
  ['must not be async', async (state) => void (state.score = await 1)],
])('a step or setup whose work would be lost is told that it %s', (advice, lost) => {
  const state = { score: t.u8 };
  expect(start({ state, step: lost }).step).toThrow(advice);
  expect(() => start({ state, setup: lost })).toThrow(advice);
  const { step, values } = start({ state, step: (given) => Object.assign(given, { score: 1 }) });
  step();
  expect(values.score).toBe(1);
});
