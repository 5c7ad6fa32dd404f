// Raw Ed25519 and X25519 keys in the envelopes of RFC 8410, which is how platforms take them.
import { fromHex } from '../base/hex.js';

/** The last byte of each curve's object identifier. */
const CURVES = { Ed25519: '70', X25519: '6e' };
export type Curve = keyof typeof CURVES;

export const PUBLIC_KEY_BYTES = 32;
export const SIGNATURE_BYTES = 64;

export function pkcs8Of(curve: Curve, secret: Uint8Array): Uint8Array<ArrayBuffer> {
  return new Uint8Array([...fromHex(`302e020100300506032b65${CURVES[curve]}04220420`), ...secret]);
}

export function spkiOf(curve: Curve, publicKey: Uint8Array): Uint8Array<ArrayBuffer> {
  return new Uint8Array([...fromHex(`302a300506032b65${CURVES[curve]}032100`), ...publicKey]);
}
