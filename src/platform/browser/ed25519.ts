// Ed25519 from WebCrypto. Plain HTTP has no WebCrypto and older browsers lack the curve; those load a substitute.
import type { Ed25519, SigningKey } from '../../base/env.js';
import { wrapThrown } from '../../base/errors.js';
import { pkcs8Of, spkiOf } from '../../identity/key-formats.js';

const ALGORITHM = 'Ed25519';

export const webEd25519: Ed25519 = {
  keyOf: (secret) => nativeKeyOf(secret).catch(async () => (await substitute()).keyOf(secret)),
  verify: (...signed) => nativeVerify(...signed).catch(async () => (await substitute()).verify(...signed)),
};

async function nativeKeyOf(secret: Uint8Array): Promise<SigningKey> {
  const key = await crypto.subtle.importKey('pkcs8', pkcs8Of(secret), ALGORITHM, true, ['sign']);
  // WebCrypto tells the public half of a private key only in this format.
  const { x } = await crypto.subtle.exportKey('jwk', key);
  return {
    publicKey: Uint8Array.from(atob(x!.replaceAll('-', '+').replaceAll('_', '/')), (char) => char.charCodeAt(0)),
    sign: async (message) => new Uint8Array(await crypto.subtle.sign(ALGORITHM, key, new Uint8Array(message))),
  };
}

async function nativeVerify(publicKey: Uint8Array, message: Uint8Array, signature: Uint8Array): Promise<boolean> {
  const key = await crypto.subtle.importKey('spki', spkiOf(publicKey), ALGORITHM, false, ['verify']);
  return crypto.subtle.verify(ALGORITHM, key, new Uint8Array(signature), new Uint8Array(message));
}

async function substitute(): Promise<Ed25519> {
  try {
    return (await import('../../identity/portable-ed25519.js')).portableEd25519;
  } catch (cause) {
    throw wrapThrown('no-crypto', 'This page has no Ed25519 and could not load it; reload, or use HTTPS', cause);
  }
}
