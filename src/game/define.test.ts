// A wrong schema is an error that names the field, and games that differ can be told apart.
import { expect, test } from 'vitest';
import { defineGame, identityOf } from './define.js';
import { t } from './t.js';

const game = {
  name: 'race',
  maxPlayers: 2,
  input: { run: t.bool },
  state: { rows: t.table(2, { x: t.f64 }) },
  step() {},
};

test.each([
  ['name', () => ({ name: '' })],
  ['maxPlayers', () => ({ maxPlayers: 1.5 })],
  ['tickRate', () => ({ tickRate: NaN })],
  ['step', () => ({ step: undefined })],
  ['"visibel"', () => ({ visibel: () => false })],
  ['input.list', () => ({ input: { list: t.plain(() => []) } })],
  ['state.x', () => ({ state: { x: 0 } })],
  ['state.y', () => ({ state: { y: t.int } })],
  ['max of t.int', () => t.int(5, 4)],
  ['max of t.real', () => t.real(1, 1, 8)],
  ['bits of t.real', () => t.real(-1, 1, 1)],
  ['bits of t.angle', () => t.angle(33)],
  ['capacity', () => t.table(0, {})],
  ["column's name", () => t.table(1, { count: t.u8 })],
  ['t.plain', () => t.plain([])],
  ['load of t.custom', () => t.custom({ create() {}, save() {} })],
])('a wrong %s is named', (part, change) => {
  const named = expect.objectContaining({ code: 'bad-schema', message: expect.stringContaining(part) });
  expect(() => defineGame({ ...game, ...change() })).toThrow(named);
});

test.each([
  ['version', { version: 2 }],
  ['tickRate', { tickRate: 30 }],
  ['input schema', { input: { jump: t.bool } }],
  ['state schema', { state: { rows: t.table(3, { x: t.f64 }) } }],
  ['state schema', { state: { rows: t.table(2, { x: t.f32 }) } }],
])('a game with another %s differs in just that', (part, change) => {
  const [ours, theirs] = [game, { ...game, ...change }].map(identityOf);
  expect(Object.keys(ours).filter((key) => ours[key] !== theirs[key])).toEqual([part]);
});
