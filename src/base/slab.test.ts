// Arrays cut from a slab.
import { expect, test } from 'vitest';
import { Slab } from './slab.js';

test('cuts of any size are aligned, and never overlap', () => {
  const slab = new Slab();
  const originals = Array.from({ length: 200 }, (_, index) => new Uint8Array((index * 97) % 2500).fill(index));
  const copies = originals.map((bytes) => slab.copyOf(bytes));
  expect(Buffer.concat(copies).equals(Buffer.concat(originals))).toBe(true);
  expect(copies.filter(({ byteOffset }) => byteOffset % 8 > 0)).toEqual([]);
});

test('it goes on after a buffer has been transferred', () => {
  const slab = new Slab();
  const { buffer } = slab.cut(100);
  structuredClone(buffer, { transfer: [buffer] });
  expect([slab.cut(0), slab.copyOf(Uint8Array.of(7))]).toEqual([new Uint8Array(), Uint8Array.of(7)]);
});
