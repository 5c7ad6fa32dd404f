// Ed25519 from Node's own crypto.
import { createPrivateKey, createPublicKey, sign, verify } from 'node:crypto';
import type { Ed25519 } from '../../base/env.js';
import { pkcs8Of, PUBLIC_KEY_BYTES, spkiOf } from '../../identity/key-formats.js';

export const nodeEd25519: Ed25519 = {
  keyOf(secret) {
    const key = createPrivateKey({ key: Buffer.from(pkcs8Of(secret)), format: 'der', type: 'pkcs8' });
    const spki = createPublicKey(key).export({ format: 'der', type: 'spki' });
    return Promise.resolve({
      publicKey: new Uint8Array(spki.subarray(-PUBLIC_KEY_BYTES)),
      sign: (message) => Promise.resolve(new Uint8Array(sign(null, message, key))),
    });
  },
  verify(publicKey, message, signature) {
    try {
      const key = { key: Buffer.from(spkiOf(publicKey)), format: 'der', type: 'spki' } as const;
      return Promise.resolve(verify(null, message, key, signature));
    } catch {
      return Promise.resolve(false);
    }
  },
};
