// Both curves in plain JavaScript. They are slow and large, but run anywhere and wait for nothing outside the program.
import { ed25519, x25519 } from '@noble/curves/ed25519.js';
import type { Ed25519, ExchangeKey } from '../base/env.js';

export const portableEd25519: Ed25519 = {
  keyOf(secret) {
    let publicKey: Uint8Array | undefined;
    return Promise.resolve({
      // Derived on first use, since most of a simulation's thousands of peers never need it.
      get publicKey() {
        return (publicKey ??= ed25519.getPublicKey(secret));
      },
      sign: (message) => Promise.resolve(ed25519.sign(message, secret)),
    });
  },
  verify(publicKey, message, signature) {
    try {
      // The strict rules of RFC 8032, which are the nearest to those of WebCrypto.
      return Promise.resolve(ed25519.verify(signature, message, publicKey, { zip215: false }));
    } catch {
      return Promise.resolve(false);
    }
  },
};

export function portableExchangeKeyOf(secret: Uint8Array): Promise<ExchangeKey> {
  return Promise.resolve({
    publicKey: x25519.getPublicKey(secret),
    agree(theirPublicKey) {
      try {
        return Promise.resolve(x25519.getSharedSecret(secret, theirPublicKey));
      } catch {
        return Promise.resolve(undefined);
      }
    },
  });
}
