// The curves from WebCrypto. Plain HTTP has no WebCrypto and older browsers lack these; those load a substitute.
import type { Ed25519, ExchangeKey, LinkCrypto, SigningKey } from '../../base/env.js';
import { wrapThrown } from '../../base/errors.js';
import { type Curve, pkcs8Of, spkiOf } from '../../identity/key-formats.js';
import { portableCipherOf } from '../../identity/portable-cipher.js';
import { portableHashes } from '../../identity/portable-hashes.js';

export const webEd25519: Ed25519 = {
  keyOf: (secret) => signingKeyOf(secret).catch(async () => (await substitute()).portableEd25519.keyOf(secret)),
  verify: (...signed) => verify(...signed).catch(async () => (await substitute()).portableEd25519.verify(...signed)),
};

export const webCrypto: LinkCrypto = {
  hash: (...parts) => portableHashes.hash(...parts),
  deriveKeys: (...parts) => portableHashes.deriveKeys(...parts),
  ed25519: webEd25519,
  exchangeKeyOf: (secret) =>
    exchangeKeyOf(secret).catch(async () => (await substitute()).portableExchangeKeyOf(secret)),
  cipherOf: portableCipherOf,
};

async function signingKeyOf(secret: Uint8Array): Promise<SigningKey> {
  const [key, publicKey] = await importSecret('Ed25519', secret, 'sign');
  return {
    publicKey,
    sign: async (message) => new Uint8Array(await crypto.subtle.sign('Ed25519', key, new Uint8Array(message))),
  };
}

async function verify(publicKey: Uint8Array, message: Uint8Array, signature: Uint8Array): Promise<boolean> {
  const key = await crypto.subtle.importKey('spki', spkiOf('Ed25519', publicKey), 'Ed25519', false, ['verify']);
  return crypto.subtle.verify('Ed25519', key, new Uint8Array(signature), new Uint8Array(message));
}

async function exchangeKeyOf(secret: Uint8Array): Promise<ExchangeKey> {
  const [key, publicKey] = await importSecret('X25519', secret, 'deriveBits');
  const agree = async (theirPublicKey: Uint8Array): Promise<Uint8Array> => {
    const theirs = await crypto.subtle.importKey('spki', spkiOf('X25519', theirPublicKey), 'X25519', false, []);
    return new Uint8Array(await crypto.subtle.deriveBits({ name: 'X25519', public: theirs }, key, 256));
  };
  return { publicKey, agree: (theirPublicKey) => agree(theirPublicKey).catch(() => undefined) };
}

async function importSecret(curve: Curve, secret: Uint8Array, usage: KeyUsage): Promise<[CryptoKey, Uint8Array]> {
  const key = await crypto.subtle.importKey('pkcs8', pkcs8Of(curve, secret), curve, true, [usage]);
  // WebCrypto tells the public half of a private key only in this format.
  const { x } = await crypto.subtle.exportKey('jwk', key);
  return [key, Uint8Array.from(atob(x!.replaceAll('-', '+').replaceAll('_', '/')), (char) => char.charCodeAt(0))];
}

async function substitute(): Promise<typeof import('../../identity/portable-curves.js')> {
  try {
    return await import('../../identity/portable-curves.js');
  } catch (cause) {
    throw wrapThrown('no-crypto', 'This page has no cryptography and could not load it; reload, or use HTTPS', cause);
  }
}
