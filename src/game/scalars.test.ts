// Scalars as inputs: any value at all becomes a valid one, the same for everyone.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputSchema } from './input.js';
import { t } from './t.js';

const seeded = { seed: 1, numRuns: 500 };
const bound = fc.oneof(
  fc.integer({ min: -5, max: 5 }),
  fc.integer().map((number) => number / 1000),
);
const reals = fc
  .tuple(bound, bound, fc.integer({ min: 2, max: 32 }))
  .filter(([min, max]) => min < max)
  .map(([min, max, bits]) => ({ type: t.real(min, max, bits), min, max, bits }));
const types = fc.oneof(
  fc.constantFrom(t.bool, t.u8, t.u16, t.u32, t.i8, t.i16, t.i32, t.f32, t.f64),
  fc.tuple(fc.integer(), fc.integer()).map((ends) => t.int(Math.min(...ends), Math.max(...ends))),
  fc.integer({ min: 1, max: 32 }).map((bits) => t.angle(bits)),
  reals.map(({ type }) => type),
);

function sample(type, value) {
  const schema = new InputSchema({ field: type });
  return schema.sample({ field: value }, 0, schema.neutral);
}
const rounded = (type, value) => sample(type, value).values.field;

test('anything becomes a code that fits its bits, and a value that rounding again leaves alone', () => {
  const property = fc.property(types, fc.oneof(fc.double(), bound, fc.anything()), (type, given) => {
    const { codes, values } = sample(type, given);
    const [code] = codes;
    expect(Number.isFinite(code) && !Object.is(code, -0)).toBe(true);
    if (type.maxCode !== undefined)
      expect(code >>> 0 === code && code <= type.maxCode && code < 2 ** type.bits).toBe(true);
    expect(rounded(type, values.field)).toBe(values.field);
  });
  fc.assert(property, seeded);
});

test('a real keeps its ends and its neutral value exactly, and anything else within a step', () => {
  const property = fc.property(reals, fc.nat(1000), ({ type, min, max, bits }, place) => {
    const neutral = Math.min(max, Math.max(min, 0));
    const given = [-Infinity, min, neutral, NaN, undefined, max, Infinity];
    expect(given.map((value) => rounded(type, value))).toEqual([min, min, neutral, neutral, neutral, max, max]);
    const value = min + ((max - min) * place) / 1000;
    expect(Math.abs(rounded(type, value) - value)).toBeLessThanOrEqual((max - min) / (2 ** bits - 2));
  });
  fc.assert(property, seeded);
});

test.each([
  [t.u8, 300, 255],
  [t.i8, -2.4, -2],
  [t.int(3, 9), NaN, 3],
  [t.int(-9, -3), 'text', -3],
  [t.f32, Infinity, 3.4028234663852886e38],
  [t.f64, -0, 0],
  [t.bool, 'yes', true],
  [t.angle(8), -Math.PI, Math.PI],
  [t.angle(8), 3.5 * Math.PI, -Math.PI / 2],
  [t.angle(8), Infinity, 0],
])('%$: an odd value is made valid', (type, given, expected) => expect(rounded(type, given)).toBe(expected));

test('an input that did not change is the same object, and a missing one is neutral', () => {
  const schema = new InputSchema({ x: t.real(-1, 1, 4) });
  const first = schema.sample({ x: 0.99 }, 0, schema.neutral);
  expect(schema.sample({ x: 1 }, 0, first)).toBe(first);
  expect(schema.sample({ x: 1 }, 1, first)).not.toBe(first);
  for (const nothing of [undefined, null, 7]) expect(schema.sample(nothing, 0, first).values).toEqual({ x: 0 });
});
