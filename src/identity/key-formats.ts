// Raw Ed25519 keys in the envelopes of RFC 8410, which is how platforms take them.
import { fromHex } from '../base/hex.js';

const PKCS8_PREFIX = '302e020100300506032b657004220420';
const SPKI_PREFIX = '302a300506032b6570032100';

export const PUBLIC_KEY_BYTES = 32;
export const SIGNATURE_BYTES = 64;

export function pkcs8Of(secret: Uint8Array): Uint8Array<ArrayBuffer> {
  return new Uint8Array([...fromHex(PKCS8_PREFIX), ...secret]);
}

export function spkiOf(publicKey: Uint8Array): Uint8Array<ArrayBuffer> {
  return new Uint8Array([...fromHex(SPKI_PREFIX), ...publicKey]);
}
