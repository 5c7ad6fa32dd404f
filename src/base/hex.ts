// Ids are bytes on the wire and lower-case hex everywhere else.

const PIECE_BYTES = 64;

const digitOf = (value: number): number => value + (value < 10 ? 48 : 87);
const valueOf = (digit: number): number => (digit & 15) + 9 * (digit >> 6);

/** An id is made in one piece, since a string that was added up is slow as the key of a map. */
export function toHex(bytes: Uint8Array): string {
  let hex = '';
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    const digits: number[] = [];
    for (let at = start; at < Math.min(start + PIECE_BYTES, bytes.length); at++) {
      digits.push(digitOf(bytes[at]! >> 4), digitOf(bytes[at]! & 15));
    }
    hex += String.fromCharCode(...digits);
  }
  return hex;
}

export function fromHex(hex: string): Uint8Array {
  const bytes = new Uint8Array(hex.length >> 1);
  for (let at = 0; at < bytes.length; at++) {
    bytes[at] = 16 * valueOf(hex.charCodeAt(2 * at)) + valueOf(hex.charCodeAt(2 * at + 1));
  }
  return bytes;
}

export function isHex(value: unknown, byteLength: number): value is string {
  return typeof value === 'string' && value.length === 2 * byteLength && /^[0-9a-f]*$/.test(value);
}
