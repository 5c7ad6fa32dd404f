// What two Node peers say to open a UDP pipe: signals through their link, and probes on the path itself.
import { isHex } from '../../base/hex.js';
import { hex, optional, struct, type ValueOf } from '../../wire/codec.js';
import type { Endpoint } from '../../wire/stun.js';
import { formatIp, parseIp } from './addresses.js';

/**
 * A datagram's first byte. STUN shares the socket, and begins below 0x40. A probe says which end sent it, since both
 * may have the same private address, and one that came back to its sender must prove nothing.
 */
export const TAGS = { offer: 0x40, answer: 0x41, packet: 0x42 } as const;

export const SECRET_BYTES = 8;

export const Probe = struct({
  /** Names the dial. The offering end draws it. */
  token: hex(SECRET_BYTES),
  /** Drawn for one address, which is proven when it comes back from there. */
  challenge: optional(hex(SECRET_BYTES)),
  echo: optional(hex(SECRET_BYTES)),
});
export type Probe = ValueOf<typeof Probe>;

export interface Candidate extends Endpoint {
  readonly token: string;
}

export function writeCandidate({ token, ip, port }: Candidate): string {
  return JSON.stringify({ token, address: formatIp(ip), port });
}

export function readCandidate(text: string): Candidate | undefined {
  try {
    const { token, address, port } = JSON.parse(text) as Record<string, unknown>;
    const ip = typeof address === 'string' ? parseIp(address) : undefined;
    return ip && isHex(token, SECRET_BYTES) && typeof port === 'number' ? { token, ip, port } : undefined;
  } catch {
    return undefined;
  }
}
