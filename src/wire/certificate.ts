// A certificate: the hub's word that an id belongs to a player, and which key that peer's links are made with.
import { DAY_MS } from '../base/time.js';
import { encode, encodeBriefly, hex, oneOf, struct, text, type ValueOf, varint } from './codec.js';

export const PEER_ID_BYTES = 16;
export const KEY_BYTES = 32;

/** One tab or process. The hub assigns it, and a reload keeps it. Seats and links belong to a peer. */
export type PeerId = string;
export const peerId = hex(PEER_ID_BYTES);
export const key = hex(KEY_BYTES);
export const signature = hex(64);

export const CERTIFICATE_LIFETIME_MS = DAY_MS;
/** How long past its expiry a certificate still counts for a peer that cannot reach the hub. */
export const CERTIFICATE_GRACE_MS = 7 * DAY_MS;

const claims = { hubKey: key, id: peerId, player: key, linkKey: key, expiresAtMs: varint() };

export const Certificate = struct({ ...claims, signature });
export type Certificate = ValueOf<typeof Certificate>;

/** Why a certificate is refused. A 'foreign' one is from another hub, and a 'borrowed' one is another peer's. */
export const Flaw = oneOf('forged', 'expired', 'revoked', 'foreign', 'borrowed');
export type Flaw = ValueOf<typeof Flaw>;

// Whatever is signed begins with its purpose, so that no signature can stand in for one of another kind.
const purpose = text(32);
const Certified = struct({ purpose, ...claims });
const Proved = struct({ purpose, nonce: hex(16), linkKey: key });

/** What the hub signs. */
export function certifiedBytes(certificate: Omit<Certificate, 'signature'>): Uint8Array {
  return encodeBriefly(Certified, { purpose: 'playmesh certificate 1', ...certificate });
}

/** What a player signs to get a certificate. */
export function provedBytes(nonce: string, linkKey: string): Uint8Array {
  return encode(Proved, { purpose: 'playmesh hello 1', nonce, linkKey });
}
