// Checks the test vectors that a page under docs/ prints, so that the manual cannot drift from the code.
//
// A vector is a table row whose first cell is its name and whose last cell is its bytes, both in backticks:
//   | `varint-300` | 300 | `ac 02` |
// A vector's name begins with that of its group and a hyphen. Spaces between the hex digits are for the reader.
// `11*32` stands for 32 bytes of 11, and `@name` for the bytes of another vector.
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
  const all = [...text.matchAll(/^\| `([\w-]+)`.*\| `([\w*@ -]+)` *\|$/gm)].map(([, name, bytes]) => ({ name, bytes }));
  const expand = (bytes: string): string =>
    bytes
      .replace(/@([\w-]+)/g, (_, other) => expand(all.find(({ name }) => name === other).bytes))
      .replace(/(\w\w)\*(\d+)/g, (_, byte, count) => byte.repeat(count))
      .replaceAll(' ', '');
  const rows = all
    .filter(({ name }) => name.startsWith(`${group}-`))
    .map(({ name, bytes }) => [name.slice(group.length + 1), expand(bytes)] as const);
  const printed = new Map(rows);

  test(`${page} prints exactly the ${group} vectors that are checked`, () => {
    expect(rows.map(([name]) => name).sort()).toEqual(Object.keys(vectors).sort());
  });

  test.each(Object.entries(vectors))(`${group}-%s`, (name, { value, write, read }) => {
    expect(toHex(write(value))).toBe(printed.get(name));
    expect(read(fromHex(printed.get(name)))).toEqual(value);
  });
}
