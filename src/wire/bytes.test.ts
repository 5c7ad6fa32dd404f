// Bytes: round trips, and input that is cut short or lies about its length.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteReader, ByteWriter, copyOf } from './bytes.js';

const seeded = { seed: 1, numRuns: 300 };
const values = {
  u8: fc.nat(0xff),
  u16: fc.nat(0xffff),
  u32: fc.integer({ min: 0, max: 2 ** 32 - 1 }),
  f64: fc.double(),
  varint: fc.maxSafeNat(),
  bytes: fc.uint8Array({ maxLength: 300, size: 'max' }),
  text: fc.array(fc.nat(0xffff)).map((units) => String.fromCharCode(...units)),
};
const item = fc.oneof(...Object.entries(values).map(([kind, value]) => fc.tuple(fc.constant(kind), value)));

test('what is written is read back, and any shorter input fails', () => {
  const property = fc.property(fc.array(item, { minLength: 1 }), fc.nat(), (items, cut) => {
    const writer = new ByteWriter(1);
    for (const [kind, value] of items) writer[kind](value);
    const whole = new ByteReader(writer.view());
    expect(items.map(([kind]) => [kind, whole[kind]()])).toEqual(items);
    expect(whole.finished).toBe(true);
    const part = new ByteReader(writer.view().subarray(0, cut % writer.length));
    for (const [kind] of items) part[kind]();
    expect(part.failed).toBe(true);
  });
  fc.assert(property, seeded);
});

test.each([1023, 1024, 1025, 200_000])('a text of %i characters is read back whole', (length) => {
  const text = 'aé\ud800'.repeat(length).slice(0, length);
  const writer = new ByteWriter();
  writer.text(text);
  const reader = new ByteReader(writer.view());
  expect([reader.text() === text, reader.finished]).toEqual([true, true]);
});

test('random input gives nothing longer than itself', () => {
  const property = fc.property(fc.uint8Array(), fc.constantFrom('bytes', 'text'), (bytes, kind) => {
    expect(new ByteReader(bytes)[kind]().length).toBeLessThanOrEqual(bytes.length);
  });
  fc.assert(property, seeded);
});

test.each([
  ['beyond 2^53', [...Array(7).fill(0xff), 0x7f]],
  ['of nine bytes', [...Array(8).fill(0x80), 0]],
])('a varint %s fails', (_, bytes) => {
  const reader = new ByteReader(Uint8Array.from(bytes));
  expect([reader.varint(), reader.failed]).toEqual([0, true]);
});

test('copyOf copies a Buffer too', () => {
  const buffer = Buffer.from([1, 2]);
  const copy = copyOf(buffer);
  buffer[0] = 9;
  expect(copy).toEqual(Uint8Array.of(1, 2));
});
