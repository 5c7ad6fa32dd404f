// Checks the test vectors that a page under docs/ prints, so that the manual cannot drift from the code.
//
// A vector is a table row whose first cell is its name and whose last cell is its bytes, both in backticks:
//   | `varint-300` | 300 | `ac 02` |
// A vector's name begins with that of its group and a hyphen. Spaces between the hex digits are for the reader.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fromHex, toHex } from '../../src/base/hex.js';
import { type Codec, decode, encode } from '../../src/wire/codec.js';

export interface Vector {
  value: unknown;
  write(value): Uint8Array;
  read(bytes: Uint8Array): unknown;
}

export function vectorOf<Value>(codec: Codec<Value>, value: Value): Vector {
  return { value, write: () => encode(codec, value), read: (bytes) => decode(codec, bytes) };
}

/** Declares a test of each vector in both directions, and one that the page has no others in this group. */
export function testVectors(group: string, vectors: Record<string, Vector>, page = 'wire.md') {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8');
  const rows = [...text.matchAll(new RegExp(`^\\| \`${group}-([\\w-]+)\`.*\\| \`([0-9a-f ]+)\` *\\|$`, 'gm'))];
  const printed = new Map(rows.map(([, name, hex]) => [name, hex.replaceAll(' ', '')]));

  test(`${page} prints exactly the ${group} vectors that are checked`, () => {
    expect(rows.map(([, name]) => name).sort()).toEqual(Object.keys(vectors).sort());
  });

  test.each(Object.entries(vectors))(`${group}-%s`, (name, { value, write, read }) => {
    expect(toHex(write(value))).toBe(printed.get(name));
    expect(read(fromHex(printed.get(name)))).toEqual(value);
  });
}
