// Writing and reading single bits, for the packets that are sent every tick. The first bit is a byte's highest.

export class BitWriter {
  #bytes = new Uint8Array(64);
  #view = new DataView(this.#bytes.buffer);
  #length = 0;
  /** Its low bits have yet to fill a byte. */
  #pending = 0;
  #pendingBits = 0;

  /** The whole bytes so far. */
  get length(): number {
    return this.#length;
  }

  reset(): this {
    this.#length = this.#pendingBits = 0;
    return this;
  }

  /** The low `count` bits of `value`; at most 32. */
  bits(value: number, count: number): void {
    if (count > 24) {
      this.bits(value >>> 16, count - 16);
      count = 16;
    }
    if (this.#length + 4 > this.#bytes.length) this.#grow();
    const pending = (this.#pending << count) | (value & ((1 << count) - 1));
    const pendingBits = this.#pendingBits + count;
    // Four bytes are stored whatever is due, since a branch on how many are would be guessed wrong half the time.
    this.#view.setInt32(this.#length, pending << (32 - pendingBits));
    this.#length += pendingBits >>> 3;
    this.#pending = pending;
    this.#pendingBits = pendingBits & 7;
  }

  /** Two values of at most 24 bits each, which have no higher ones. Quicker than two calls of `bits`. */
  pair(first: number, firstCount: number, second: number, secondCount: number): void {
    if (this.#length + 8 > this.#bytes.length) this.#grow();
    const view = this.#view;
    let length = this.#length;
    let pending = (this.#pending << firstCount) | first;
    let pendingBits = this.#pendingBits + firstCount;
    view.setInt32(length, pending << (32 - pendingBits));
    length += pendingBits >>> 3;
    pending = (pending << secondCount) | second;
    pendingBits = (pendingBits & 7) + secondCount;
    view.setInt32(length, pending << (32 - pendingBits));
    this.#length = length + (pendingBits >>> 3);
    this.#pending = pending;
    this.#pendingBits = pendingBits & 7;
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
    const zeros = width - order - 1;
    if (zeros + width <= 24) return this.bits(shifted, zeros + width);
    this.bits(0, zeros);
    this.bits(shifted, width);
  }

  signedGolomb(value: number, order: number): void {
    this.golomb(zigzag(value), order);
  }

  /** Pads with zeros. The result is valid until the next write. */
  finish(): Uint8Array {
    if (this.#pendingBits > 0) this.bits(0, 8 - this.#pendingBits);
    return this.#bytes.subarray(0, this.#length);
  }

  #grow(): void {
    const grown = new Uint8Array(2 * this.#bytes.length);
    grown.set(this.#bytes);
    this.#bytes = grown;
    this.#view = new DataView(grown.buffer);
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

  get bitsRead(): number {
    return this.#position;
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
