// The binding request and response of STUN (RFC 8489), by which a machine learns its address beyond its router.

export const STUN_TRANSACTION_BYTES = 12;

const HEADER_BYTES = 20;
const BINDING_REQUEST = 0x0001;
const BINDING_SUCCESS = 0x0101;
const MAGIC_COOKIE = 0x2112a442;
const XOR_MAPPED_ADDRESS = 0x0020;
const IPV4 = 1;
const IPV6 = 2;

export interface Endpoint {
  /** 4 bytes, or 16. */
  readonly ip: Uint8Array;
  readonly port: number;
}

export type StunMessage =
  | { readonly type: 'request'; readonly transaction: Uint8Array }
  | { readonly type: 'response'; readonly transaction: Uint8Array; readonly seenAs: Endpoint };

/** A request takes 20 bytes, and a response 32 for IPv4 or 44 for IPv6. */
export function writeStun(message: StunMessage): Uint8Array {
  const seenAs = message.type === 'response' ? message.seenAs : undefined;
  const bytes = new Uint8Array(HEADER_BYTES + (seenAs ? 8 + seenAs.ip.length : 0));
  const view = new DataView(bytes.buffer);
  view.setUint16(0, seenAs ? BINDING_SUCCESS : BINDING_REQUEST);
  view.setUint16(2, bytes.length - HEADER_BYTES);
  view.setUint32(4, MAGIC_COOKIE);
  bytes.set(message.transaction, 8);
  if (!seenAs) return bytes;
  const { ip, port } = mask(seenAs, bytes);
  view.setUint16(HEADER_BYTES, XOR_MAPPED_ADDRESS);
  view.setUint16(HEADER_BYTES + 2, 4 + ip.length);
  view.setUint16(HEADER_BYTES + 4, ip.length === 4 ? IPV4 : IPV6);
  view.setUint16(HEADER_BYTES + 6, port);
  bytes.set(ip, HEADER_BYTES + 8);
  return bytes;
}

/** Undefined for anything else, errors included. Attributes other than the address are skipped, and not checked. */
export function readStun(bytes: Uint8Array): StunMessage | undefined {
  if (bytes.length < HEADER_BYTES || bytes.length % 4 !== 0) return undefined;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (view.getUint16(2) !== bytes.length - HEADER_BYTES || view.getUint32(4) !== MAGIC_COOKIE) return undefined;

  let seenAs: Endpoint | undefined;
  for (let offset = HEADER_BYTES; offset < bytes.length;) {
    const length = view.getUint16(offset + 2);
    const end = offset + 4 + length;
    if (end > bytes.length) return undefined;
    const family = length === 8 ? IPV4 : length === 20 ? IPV6 : undefined;
    if (view.getUint16(offset) === XOR_MAPPED_ADDRESS && family !== undefined && bytes[offset + 5] === family) {
      seenAs ??= mask({ ip: bytes.subarray(offset + 8, end), port: view.getUint16(offset + 6) }, bytes);
    }
    offset = 4 * Math.ceil(end / 4);
  }

  const transaction = bytes.subarray(8, HEADER_BYTES);
  if (view.getUint16(0) === BINDING_REQUEST) return { type: 'request', transaction };
  return view.getUint16(0) === BINDING_SUCCESS && seenAs ? { type: 'response', transaction, seenAs } : undefined;
}

/** Hides an address from routers that rewrite any they find in a packet. It is its own inverse. */
function mask({ ip, port }: Endpoint, header: Uint8Array): Endpoint {
  return { ip: Uint8Array.from(ip, (byte, index) => byte ^ header[4 + index]!), port: port ^ (MAGIC_COOKIE >>> 16) };
}
