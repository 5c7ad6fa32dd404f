// Bits: round trips, and input that is cut short or random.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BitReader, BitWriter, golombLength, unwrap } from './bits.js';

const seeded = { seed: 1, numRuns: 300 };
const order = fc.nat(8);
const item = fc.oneof(
  fc.tuple(fc.nat(32), fc.integer()).map(([size, bits]) => ({ kind: 'bits', size, value: (bits >>> 0) % 2 ** size })),
  fc.record({ kind: fc.constant('golomb'), size: order, value: fc.nat(2 ** 30 - 1) }),
  fc.record({ kind: fc.constant('signedGolomb'), size: order, value: fc.integer({ min: -(2 ** 28), max: 2 ** 28 }) }),
);

function written(items) {
  const writer = new BitWriter();
  for (const { kind, size, value } of items) writer[kind](value, size);
  return writer.finish();
}

test('what is written is read back, and only from all of its bytes', () => {
  const property = fc.property(fc.array(item), (items) => {
    const bytes = written(items);
    const reader = new BitReader(bytes);
    expect(items.map(({ kind, size }) => reader[kind](size))).toEqual(items.map(({ value }) => value));
    expect(reader.finish()).toBe(true);
    for (const wrong of [...(bytes.length > 0 ? [bytes.subarray(0, -1)] : []), Uint8Array.of(...bytes, 0)]) {
      const other = new BitReader(wrong);
      for (const { kind, size } of items) other[kind](size);
      expect(other.finish()).toBe(false);
    }
  });
  fc.assert(property, seeded);
});

test('random bytes give whole numbers in range', () => {
  const property = fc.property(fc.uint8Array(), order, (bytes, size) => {
    const reader = new BitReader(bytes);
    const values = Array.from({ length: 20 }, () => reader.golomb(size));
    expect(values.filter((value) => !Number.isInteger(value) || value < 0 || value >= 2 ** 31)).toEqual([]);
  });
  fc.assert(property, seeded);
});

test('golombLength is what golomb writes', () => {
  const property = fc.property(fc.nat(2 ** 30 - 1), order, (value, size) => {
    expect(written(Array(8).fill({ kind: 'golomb', size, value })).length).toBe(golombLength(value, size));
  });
  fc.assert(property, seeded);
});

test('unwrap finds any number within reach of its limit, also beyond 32 bits', () => {
  const property = fc.property(fc.integer({ min: 0, max: 2 ** 48 }), fc.nat(0xffff), (number, ahead) => {
    expect(unwrap(number % 0x1_0000, 16, number + ahead)).toBe(number);
  });
  fc.assert(property, seeded);
});
