// Sets of row ids, one bit each, laid out like a table's own record of its live rows.
import { liveWords, lowestBit } from '../../game/table.js';

export type Bitset = Int32Array;

export function bitsetFor(capacity: number): Bitset {
  return new Int32Array(liveWords(capacity));
}

export function has(set: Bitset, id: number): boolean {
  return (set[id >>> 5]! & (1 << id)) !== 0;
}

export function add(set: Bitset, id: number): void {
  set[id >>> 5]! |= 1 << id;
}

export function remove(set: Bitset, id: number): void {
  set[id >>> 5]! &= ~(1 << id);
}

/** Writes the ids in ascending order, and returns how many there are. */
export function list(set: Bitset, into: Int32Array): number {
  let count = 0;
  for (let word = 0; word < set.length; word++) {
    for (let bits = set[word]!; bits !== 0; bits &= bits - 1) into[count++] = 32 * word + lowestBit(bits);
  }
  return count;
}

/** `visit` may remove the id that it is given. */
export function forEach(set: Bitset, visit: (id: number) => void): void {
  for (let word = 0; word < set.length; word++) {
    for (let bits = set[word]!; bits !== 0; bits &= bits - 1) visit(32 * word + lowestBit(bits));
  }
}

/** How many ids one word of a set holds. */
export function sizeOf(bits: number): number {
  const pairs = bits - ((bits >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
