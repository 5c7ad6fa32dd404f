// Flat memory: many typed arrays in one buffer, so that saving or restoring them all is one copy.
import { hashDoubles, hashWords } from '../base/hash.js';
import type { Column, ColumnType } from './scalars.js';

export type Allocate = <C extends Column>(Column: ColumnType<C>, length: number) => C;
export type Request = readonly [Column: ColumnType, length: number];

const DOUBLES = 0;
const FLOATS = 1;
const INTEGERS = 2;

// Floats lie together so that the hash knows where a NaN can be.
const regionOf = (Column: ColumnType): number =>
  Column === Float64Array ? DOUBLES : Column === Float32Array ? FLOATS : INTEGERS;

const alignedBytes = ([Column, length]: Request): number => {
  const alignment = Math.max(4, Column.BYTES_PER_ELEMENT);
  return Math.ceil((Column.BYTES_PER_ELEMENT * length) / alignment) * alignment;
};

/** The bytes of a FlatMemory at one moment. */
export class Image {
  readonly words: Int32Array<ArrayBuffer>;
  readonly #doubles: Float64Array;
  readonly #floats: Float32Array;

  constructor(regionBytes: readonly number[]) {
    const [doubleBytes = 0, floatBytes = 0, integerBytes = 0] = regionBytes;
    const buffer = new ArrayBuffer(doubleBytes + floatBytes + integerBytes);
    this.words = new Int32Array(buffer);
    this.#doubles = new Float64Array(buffer, 0, doubleBytes / 8);
    this.#floats = new Float32Array(buffer, doubleBytes, floatBytes / 4);
  }

  /** The bits of NaN differ between processors and no game can see them, so every NaN hashes alike. */
  hash(seed: number): number {
    const firstFloat = 2 * this.#doubles.length;
    const floats = this.#floats;
    for (let index = 0; index < floats.length; index++) {
      if (Number.isNaN(floats[index])) this.words[firstFloat + index] = -1;
    }
    return hashWords(hashDoubles(seed, this.#doubles, this.words), this.words, firstFloat);
  }
}

export class FlatMemory {
  readonly live: Image;
  readonly #regionBytes = [0, 0, 0];
  readonly #nextOffset: number[];

  /** Makes room for exactly these arrays, which `allocate` then hands out. */
  constructor(requests: readonly Request[]) {
    for (const request of requests) this.#regionBytes[regionOf(request[0])]! += alignedBytes(request);
    const [doubleBytes = 0, floatBytes = 0] = this.#regionBytes;
    this.#nextOffset = [0, doubleBytes, doubleBytes + floatBytes];
    this.live = this.createImage();
  }

  readonly allocate: Allocate = (Column, length) => {
    const offset = this.#nextOffset[regionOf(Column)]!;
    this.#nextOffset[regionOf(Column)] = offset + alignedBytes([Column, length]);
    return new Column(this.live.words.buffer, offset, length);
  };

  createImage(): Image {
    return new Image(this.#regionBytes);
  }
}
