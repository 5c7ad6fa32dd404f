// A saved plain state: the contents of all its containers on one flat tape of doubles, and the hash of that.
//
// The tape holds the roots, then the body of each container, breadth first. A finite number stands for itself, which
// leaves the two infinities free to mark every other value. The body of an object is its values, and that of a
// typed array its bytes: their shapes know the rest. Any other body is a count, then the items or the keys and values.

import { hashText, hashWords, mix } from '../../base/hash.js';
import type { Shape } from './shape.js';

/** On the tape: the value is the next of the snapshot's `primitives`. */
export const PRIMITIVE = Infinity;
/** On the tape: the next cell is an index into the snapshot's `containers`, or `~id` for a constant. */
export const REFERENCE = -Infinity;

/** What is remembered about a container from one save to the next. */
export interface Tracked {
  readonly object: object;
  /** Whether it was frozen or sealed already when it entered the state. */
  readonly locked: boolean;
  shape: Shape;
  /** The number of the last save that met it. */
  lastSave: number;
  /** Its index among the containers of that save, or `~id` for a constant. */
  index: number;
}

/** Outside this folder, only `hash` and `byteSize` are of use. */
export class PlainSnapshot {
  /** How many cells of the tape are in use. */
  length = 0;
  tape = new Float64Array(64);
  bytes = new Uint8Array(this.tape.buffer);
  #words = new Int32Array(this.tape.buffer);
  containers: Tracked[] = [];
  /** The shape that each container had at the time. */
  readonly shapes: Shape[] = [];
  readonly primitives: unknown[] = [];
  crowd: Shape | undefined;

  /** Roughly what a save or a restore has to move. */
  get byteSize(): number {
    return 8 * (this.length + 2 * this.containers.length + this.primitives.length);
  }

  /** Returns the tape, which is replaced by a longer copy if it has fewer cells than this. */
  reserve(cells: number): Float64Array {
    return cells <= this.tape.length ? this.tape : this.#grow(cells);
  }

  #grow(cells: number): Float64Array {
    const grown = new Float64Array(Math.max(cells, 2 * this.tape.length));
    grown.set(this.tape);
    this.tape = grown;
    this.bytes = new Uint8Array(grown.buffer);
    this.#words = new Int32Array(grown.buffer);
    return grown;
  }

  /** Depends on values, key order and which references are shared, and on nothing else. */
  hash(seed: number): number {
    let hash = hashWords(seed, this.#words, 0, 2 * this.length);
    for (const shape of this.shapes) hash = mix(hash, shape.hash);
    for (const primitive of this.primitives) hash = hashPrimitive(hash, primitive);
    return hash;
  }
}

// The hash of a text starts with its length, so negative words cannot be mistaken for one.
function hashPrimitive(hash: number, value: unknown): number {
  switch (typeof value) {
    case 'string':
      return hashText(hash, value);
    case 'boolean':
      return mix(hash, value ? -1 : -2);
    case 'number':
      return mix(hash, value === Infinity ? -3 : value === -Infinity ? -4 : -5);
    case 'bigint':
      return hashText(mix(hash, -6), value.toString(16));
    default:
      return mix(hash, value === null ? -7 : value === undefined ? -8 : -9);
  }
}
