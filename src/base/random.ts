// Seeded random numbers: Chris Doty-Humphrey's sfc32, which needs only 32-bit arithmetic.

export const RANDOM_WORDS = 4;

export class Random {
  readonly #words: Int32Array;

  /** The generator's whole state is `words`, so copying them saves it. */
  constructor(words: Int32Array = new Int32Array(RANDOM_WORDS)) {
    this.#words = words;
  }

  /** Different `stream`s of one seed are independent. */
  seed(seed: number, stream = 0): this {
    const words = this.#words;
    [words[0], words[1], words[2], words[3]] = [stream, seed, Math.floor(seed / 0x1_0000_0000), 1];
    // Similar seeds give similar first outputs until they have been stirred.
    for (let round = 0; round < 16; round++) this.uint32();
    return this;
  }

  uint32(): number {
    const words = this.#words;
    const b = words[1]!;
    const c = words[2]!;
    const counter = words[3]!;
    const result = (words[0]! + b + counter) | 0;
    words[0] = b ^ (b >>> 9);
    words[1] = c + (c << 3);
    words[2] = ((c << 21) | (c >>> 11)) + result;
    words[3] = counter + 1;
    return result >>> 0;
  }

  /** In [0, 1). */
  next(): number {
    return this.uint32() / 0x1_0000_0000;
  }

  between(min: number, max: number): number {
    return min + (max - min) * this.next();
  }

  /** A whole number in [0, limit). */
  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  bytes(length: number): Uint8Array {
    return new Uint8Array(length).map(() => this.uint32());
  }
}

/** A quick generator for choices that need not be secret. */
export function randomOf(source: { randomBytes(length: number): Uint8Array }): Random {
  return new Random(new Int32Array(Uint8Array.from(source.randomBytes(4 * RANDOM_WORDS)).buffer));
}

/** For a tag or a first serial number, which nobody else should be able to guess. */
export function randomUint32(source: { randomBytes(length: number): Uint8Array }): number {
  return source.randomBytes(4).reduceRight((word, byte) => 256 * word + byte, 0);
}
