// The hashes of a handshake, in plain JavaScript. WebCrypto would make each wait for a promise.
import { expand, extract } from '@noble/hashes/hkdf.js';
import { sha256 } from '@noble/hashes/sha2.js';
import type { Hashes } from '../base/env.js';

export const portableHashes: Hashes = {
  hash: (first, second) => sha256.create().update(first).update(second).digest(),
  deriveKeys(salt, secret) {
    const keys = expand(sha256, extract(sha256, secret, salt), undefined, 64);
    return [keys.subarray(0, 32), keys.subarray(32)];
  },
};
