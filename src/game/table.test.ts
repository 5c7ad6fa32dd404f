// Tables, against a Map that does the same.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { GameState } from './state.js';
import { t } from './t.js';

const tableOf = (capacity) => new GameState({ rows: t.table(capacity, { x: t.int(5, 99), on: t.bool }) }).values.rows;

test('spawning and despawning agree with a Map', () => {
  const steps = fc.array(fc.tuple(fc.constantFrom('lowest', 'lowest', 'at', 'despawn'), fc.nat(99)), {
    size: 'max',
    maxLength: 200,
  });
  const property = fc.property(fc.constantFrom(1, 31, 32, 33, 64, 70), steps, (capacity, script) => {
    const [table, model, spawns] = [tableOf(capacity), new Map(), Array(capacity).fill(0)];
    for (const [action, number] of script) {
      const id = action === 'lowest' ? spawns.findIndex((_, each) => !model.has(each)) : number % capacity;
      if (action === 'despawn') {
        table.despawn(id);
        model.delete(id);
      } else if (!model.has(id)) {
        expect(table.spawn(action === 'at' ? id : undefined)).toBe(id);
        if (id < 0) continue;
        table.row(id).x += number;
        model.set(id, 5 + number);
        spawns[id]++;
      }
    }
    expect([...table.ids()].map((id) => [id, table.x[id]])).toEqual([...model].sort(([a], [b]) => a - b));
    expect([table.count, spawns.map((_, id) => table.generation(id))]).toEqual([model.size, spawns]);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('despawning while iterating skips only what was despawned', () => {
  const table = tableOf(66);
  while (table.spawn() >= 0);
  const seen = [];
  for (const id of table.ids()) {
    seen.push(id);
    for (const gone of [id, id + 1]) table.despawn(gone);
  }
  expect([seen, table.count]).toEqual([Array.from({ length: 33 }, (_, index) => 2 * index), 0]);
});

test('a row is a live view that can be spread and takes no new fields', () => {
  const table = tableOf(2);
  const row = table.row(table.spawn());
  table.on[0] = 1;
  expect({ ...row }).toEqual({ x: 5, on: true });
  expect(() => (row.y = 1)).toThrow(TypeError);
});

test('a live or impossible id is an error that says so', () => {
  const table = tableOf(2);
  expect(() => table.spawn(table.spawn())).toThrow(/already has row 0/);
  expect(() => table.row(-1)).toThrow(/table is full/);
  for (const id of [2, 0.5, NaN]) expect(() => table.spawn(id)).toThrow(/has ids 0 to 1/);
  expect([-1, 0.5, 32].map((id) => table.has(id))).toEqual([false, false, false]);
});
