// Ids are bytes on the wire and lower-case hex everywhere else.

export function toHex(bytes: Uint8Array): string {
  let hex = '';
  for (const byte of bytes) hex += (byte < 16 ? '0' : '') + byte.toString(16);
  return hex;
}

export function fromHex(hex: string): Uint8Array {
  const bytes = new Uint8Array(hex.length >> 1);
  for (let index = 0; index < bytes.length; index++) bytes[index] = parseInt(hex.slice(2 * index, 2 * index + 2), 16);
  return bytes;
}

export function isHex(value: unknown, byteLength: number): value is string {
  return typeof value === 'string' && value.length === 2 * byteLength && /^[0-9a-f]*$/.test(value);
}
