// Writing and reading whole bytes. Numbers are little-endian.

const FLOAT = new DataView(new ArrayBuffer(4));

export class ByteWriter {
  length = 0;
  #bytes: Uint8Array;

  constructor(capacity = 64) {
    this.#bytes = new Uint8Array(capacity);
  }

  u8(value: number): void {
    this.#reserve(1);
    this.#bytes[this.length++] = value;
  }

  u16(value: number): void {
    this.u8(value);
    this.u8(value >>> 8);
  }

  u32(value: number): void {
    this.u16(value);
    this.u16(value >>> 16);
  }

  f32(value: number): void {
    FLOAT.setFloat32(0, value);
    this.u32(FLOAT.getUint32(0));
  }

  f64(value: number): void {
    this.#reserve(8);
    new DataView(this.#bytes.buffer).setFloat64(this.length, value, true);
    this.length += 8;
  }

  /** Seven bits a byte, low bits first, for any safe whole number from 0. */
  varint(value: number): void {
    for (; value >= 128; value = Math.floor(value / 128)) this.u8(128 + (value % 128));
    this.u8(value);
  }

  raw(bytes: Uint8Array): void {
    this.#reserve(bytes.length);
    this.#bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  bytes(bytes: Uint8Array): void {
    this.varint(bytes.length);
    this.raw(bytes);
  }

  /** UTF-16 code units as varints. ASCII takes a byte each, and unlike in UTF-8 every string survives. */
  text(text: string): void {
    this.varint(text.length);
    for (let index = 0; index < text.length; index++) this.varint(text.charCodeAt(index));
  }

  /** What has been written, valid until the next write. */
  view(): Uint8Array {
    return this.#bytes.subarray(0, this.length);
  }

  copy(): Uint8Array {
    return this.#bytes.slice(0, this.length);
  }

  #reserve(extra: number): void {
    if (this.length + extra <= this.#bytes.length) return;
    const grown = new Uint8Array(Math.max(2 * this.#bytes.length, this.length + extra));
    grown.set(this.#bytes);
    this.#bytes = grown;
  }
}

const NO_BYTES = new Uint8Array(0);
/** A string that is added up letter by letter takes 32 bytes for each. */
const TEXT_PIECE_LENGTH = 1024;

/** Never throws. After a bad read it gives zeros and stays `failed`, so a decoder checks once, at its end. */
export class ByteReader {
  failed = false;
  readonly #bytes: Uint8Array;
  #offset = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  get remaining(): number {
    return this.#bytes.length - this.#offset;
  }

  /** Whether every byte was read, and read well. */
  get finished(): boolean {
    return !this.failed && this.remaining === 0;
  }

  fail(): 0 {
    this.failed = true;
    this.#offset = this.#bytes.length;
    return 0;
  }

  u8(): number {
    return this.remaining > 0 ? this.#bytes[this.#offset++]! : this.fail();
  }

  u16(): number {
    return this.u8() | (this.u8() << 8);
  }

  u32(): number {
    return (this.u16() | (this.u16() << 16)) >>> 0;
  }

  f32(): number {
    FLOAT.setUint32(0, this.u32());
    return FLOAT.getFloat32(0);
  }

  f64(): number {
    const bytes = this.raw(8);
    return this.failed ? 0 : new DataView(bytes.buffer, bytes.byteOffset).getFloat64(0, true);
  }

  varint(max = Number.MAX_SAFE_INTEGER): number {
    let value = 0;
    for (let scale = 1; scale <= Number.MAX_SAFE_INTEGER; scale *= 128) {
      const byte = this.u8();
      value += (byte & 127) * scale;
      if (byte < 128) return value <= max ? value : this.fail();
    }
    return this.fail();
  }

  /** A number of items that follow. Each takes a byte at least, so a false count cannot make a decoder allocate. */
  count(max = Infinity): number {
    const count = this.varint(max);
    return count <= this.remaining ? count : this.fail();
  }

  /** A view of the input, not a copy. */
  raw(length: number): Uint8Array {
    if (length <= this.remaining) return this.#bytes.subarray(this.#offset, (this.#offset += length));
    this.fail();
    return NO_BYTES;
  }

  bytes(maxLength?: number): Uint8Array {
    return this.raw(this.count(maxLength));
  }

  text(maxLength?: number): string {
    let text = '';
    for (let left = this.count(maxLength); left > 0; left -= TEXT_PIECE_LENGTH) {
      const units: number[] = [];
      while (units.length < Math.min(left, TEXT_PIECE_LENGTH)) units.push(this.varint(0xffff));
      text += String.fromCharCode(...units);
    }
    return text;
  }
}

/** A Node Buffer's own `slice` does not copy, and a Buffer may stand wherever a Uint8Array does. */
export function copyOf(bytes: Uint8Array): Uint8Array {
  return new Uint8Array(bytes);
}

/** Not in constant time, so not for secrets. */
export function isSameBytes(a: Uint8Array, b: Uint8Array): boolean {
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false;
  return true;
}
