// ChaCha20-Poly1305 from libsodium. Node's own sets up a stream for every packet, which costs more than the encrypting.
import { createRequire } from 'node:module';
import { type Cipher, MAX_DATAGRAM_BYTES, TAG_BYTES } from '../../base/env.js';
import { Slab } from '../../base/slab.js';

const NONCE_BYTES = 12;

type Bytes = Uint8Array;

interface Sodium {
  crypto_aead_chacha20poly1305_ietf_encrypt(
    sealed: Bytes,
    plain: Bytes,
    associated: Bytes | undefined,
    unused: null,
    nonce: Bytes,
    key: Bytes,
  ): void;
  /** Throws if anything was altered. */
  crypto_aead_chacha20poly1305_ietf_decrypt(
    plain: Bytes,
    unused: null,
    sealed: Bytes,
    associated: Bytes | undefined,
    nonce: Bytes,
    key: Bytes,
  ): void;
}

/** Undefined if the optional package sodium-native is missing, or has no build for this machine. */
export function loadSodiumCipher(): ((key: Uint8Array) => Cipher) | undefined {
  let sodium: Sodium;
  try {
    sodium = createRequire(import.meta.url)('sodium-native') as Sodium;
  } catch {
    return undefined;
  }
  const opened = new Slab();
  const sealing = new Uint8Array(MAX_DATAGRAM_BYTES);
  // A small array must be moved off the heap before native code can read it. This one is moved only once.
  const fixedNonce = new Uint8Array(NONCE_BYTES);
  return (key) => ({
    seal(nonce, plain, associated) {
      const length = plain.length + TAG_BYTES;
      const sealed = length <= sealing.length ? sealing.subarray(0, length) : new Uint8Array(length);
      fixedNonce.set(nonce);
      sodium.crypto_aead_chacha20poly1305_ietf_encrypt(sealed, plain, associated, null, fixedNonce, key);
      return sealed;
    },
    open(nonce, sealed, associated) {
      if (sealed.length < TAG_BYTES) return undefined;
      const plain = opened.cut(sealed.length - TAG_BYTES);
      fixedNonce.set(nonce);
      try {
        sodium.crypto_aead_chacha20poly1305_ietf_decrypt(plain, null, sealed, associated, fixedNonce, key);
        return plain;
      } catch {
        return undefined;
      }
    },
  });
}
