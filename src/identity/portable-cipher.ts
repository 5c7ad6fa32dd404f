// ChaCha20-Poly1305 in plain JavaScript. WebCrypto lacks it, and would make every packet wait for a promise.
import { chacha20poly1305 } from '@noble/ciphers/chacha.js';
import type { Cipher } from '../base/env.js';

export function portableCipherOf(key: Uint8Array): Cipher {
  return {
    seal: (nonce, plain, associated) => chacha20poly1305(key, nonce, associated).encrypt(plain),
    open(nonce, sealed, associated) {
      try {
        return chacha20poly1305(key, nonce, associated).decrypt(sealed);
      } catch {
        return undefined;
      }
    },
  };
}
