// One string of bytes as its difference from another: runs to copy, and bytes that are new.
import { unzigzag, zigzag } from '../../wire/bits.js';
import { ByteReader, ByteWriter } from '../../wire/bytes.js';

/** A shorter run costs more to name than to spell out. */
const MIN_RUN = 4;
const SURE_RUN = 32;
/** Runs that have moved are found by a hash of this many bytes. */
const GRAM = 16;
/** A prime, so that it does not fall in step with the items of a list. */
const INDEX_STEP = 7;

/** Each step is some new bytes, and then a run of `base`: its length, and how far it is from where it was expected. */
export function deltaOf(base: Uint8Array, target: Uint8Array): Uint8Array {
  const writer = new ByteWriter();
  writer.varint(target.length);
  let index: Index | undefined;
  let [newFrom, shift] = [0, 0];
  for (let at = 0; at < target.length;) {
    let from = at + shift;
    let length = runLength(base, from, target, at);
    // Most changes leave everything in its place, and are over before an index is needed. In a list of like items,
    // though, short runs go on matching after an item has come or gone.
    if (length < SURE_RUN && (at - newFrom >= GRAM || base.length !== target.length)) {
      const moved = (index ??= new Index(base)).findLongest(target, at);
      if (moved.length > length + 2 * MIN_RUN) ({ from, length } = moved);
    }
    if (length < MIN_RUN) {
      at++;
      continue;
    }
    for (; at > newFrom && from > 0 && base[from - 1] === target[at - 1]; length++) [at, from] = [at - 1, from - 1];
    writer.bytes(target.subarray(newFrom, at));
    writer.varint(length);
    writer.varint(zigzag(from - at - shift));
    shift = from - at;
    newFrom = at += length;
  }
  if (newFrom < target.length) writer.bytes(target.subarray(newFrom));
  return writer.view();
}

/** Reads untrusted bytes; undefined if they are malformed, or would make more than `maxBytes`. */
export function applyDelta(base: Uint8Array, delta: Uint8Array, maxBytes: number): Uint8Array | undefined {
  const reader = new ByteReader(delta);
  const target = new Uint8Array(reader.varint(maxBytes));
  for (let at = 0, shift = 0; at < target.length && !reader.failed;) {
    const added = reader.bytes(target.length - at);
    target.set(added, at);
    if ((at += added.length) === target.length) break;
    const length = reader.varint(target.length - at);
    const from = at + (shift += unzigzag(reader.varint()));
    if (length === 0 || from < 0 || from + length > base.length) return undefined;
    target.set(base.subarray(from, from + length), at);
    at += length;
  }
  return reader.finished ? target : undefined;
}

export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  return a === b || (a.length === b.length && runLength(a, 0, b, 0) === a.length);
}

function runLength(base: Uint8Array, from: number, target: Uint8Array, at: number): number {
  const most = from < 0 ? 0 : Math.min(base.length - from, target.length - at);
  let length = 0;
  while (length < most && base[from + length] === target[at + length]) length++;
  return length;
}

/** Where each gram of some bytes begins. Only every few are kept, so a search tries as many places. */
class Index {
  readonly #bytes: Uint8Array;
  readonly #places: Int32Array;
  readonly #shift: number;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#shift = Math.clz32(Math.max(16, bytes.length >>> 2));
    this.#places = new Int32Array(2 ** (32 - this.#shift)).fill(-1);
    for (let at = 0; at + GRAM <= bytes.length; at += INDEX_STEP) this.#places[this.#hash(bytes, at)] = at;
  }

  findLongest(target: Uint8Array, at: number): { from: number; length: number } {
    let longest = { from: 0, length: 0 };
    for (let ahead = 0; ahead < INDEX_STEP && at + ahead + GRAM <= target.length; ahead++) {
      const from = this.#places[this.#hash(target, at + ahead)]! - ahead;
      const length = runLength(this.#bytes, from, target, at);
      if (length > longest.length) longest = { from, length };
    }
    return longest;
  }

  #hash(bytes: Uint8Array, at: number): number {
    let hash = 0;
    for (let end = at + GRAM; at < end; at++) hash = Math.imul(hash + bytes[at]!, 0x9e3779b1);
    return hash >>> this.#shift;
  }
}
