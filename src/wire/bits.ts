// Writing and reading single bits, for the packets that are sent every tick. The first bit is a byte's highest.
import { ByteWriter } from './bytes.js';

export class BitWriter {
  readonly #bytes = new ByteWriter();
  #pending = 0;
  #pendingBits = 0;

  reset(): this {
    this.#bytes.length = this.#pending = this.#pendingBits = 0;
    return this;
  }

  /** The low `count` bits of `value`; at most 32. */
  bits(value: number, count: number): void {
    while (count > 0) {
      const taken = Math.min(count, 8 - this.#pendingBits);
      count -= taken;
      this.#pending = (this.#pending << taken) | ((value >>> count) & ((1 << taken) - 1));
      this.#pendingBits += taken;
      if (this.#pendingBits < 8) return;
      this.#bytes.u8(this.#pending);
      this.#pending = this.#pendingBits = 0;
    }
  }

  /** Returns `value`, so that a flag and what it guards can share an `if`. */
  flag(value: boolean): boolean {
    this.bits(value ? 1 : 0, 1);
    return value;
  }

  /** Exp-Golomb: values below 2^order take order + 1 bits, and each doubling takes two more. Below 2^30. */
  golomb(value: number, order: number): void {
    const shifted = value + (1 << order);
    const width = bitLength(shifted);
    this.bits(0, width - order - 1);
    this.bits(shifted, width);
  }

  signedGolomb(value: number, order: number): void {
    this.golomb(zigzag(value), order);
  }

  /** Pads with zeros. The result is valid until the next write. */
  finish(): Uint8Array {
    if (this.#pendingBits > 0) this.bits(0, 8 - this.#pendingBits);
    return this.#bytes.view();
  }
}

/** Never throws. After a bad read it gives zeros and stays `failed`. */
export class BitReader {
  failed = false;
  readonly #bytes: Uint8Array;
  #position = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  fail(): 0 {
    this.failed = true;
    this.#position = 8 * this.#bytes.length;
    return 0;
  }

  bits(count: number): number {
    if (this.#position + count > 8 * this.#bytes.length) return this.fail();
    let value = 0;
    while (count > 0) {
      const left = 8 - (this.#position & 7);
      const taken = Math.min(count, left);
      value = (value << taken) | ((this.#bytes[this.#position >>> 3]! >>> (left - taken)) & ((1 << taken) - 1));
      this.#position += taken;
      count -= taken;
    }
    return value >>> 0;
  }

  flag(): boolean {
    return this.bits(1) === 1;
  }

  golomb(order: number): number {
    let width = order;
    while (!this.flag()) if (++width > 30) return this.fail();
    return (1 << width) + this.bits(width) - (1 << order);
  }

  signedGolomb(order: number): number {
    return unzigzag(this.golomb(order));
  }

  /** Reads the padding, and tells whether the input was well formed and ends there. */
  finish(): boolean {
    const left = 8 * this.#bytes.length - this.#position;
    return left < 8 && this.bits(left) === 0 && !this.failed;
  }
}

/** How many bits `value` needs; 0 for 0. */
export function bitLength(value: number): number {
  return 32 - Math.clz32(value);
}

export function golombLength(value: number, order: number): number {
  return 2 * bitLength(value + (1 << order)) - order - 1;
}

/** Maps 0, -1, 1, -2... to 0, 1, 2, 3... */
export function zigzag(value: number): number {
  return value < 0 ? -2 * value - 1 : 2 * value;
}

export function unzigzag(value: number): number {
  return value % 2 === 1 ? -(value + 1) / 2 : value / 2;
}

/** The largest number that is at most `limit` and has these low bits. It undoes the wrap of a short counter. */
export function unwrap(lowBits: number, bitCount: number, limit: number): number {
  return limit - ((limit - lowBits) & ((1 << bitCount) - 1));
}
