// Signatures, key exchange and packet encryption from Node's own crypto, or for packets from libsodium if it is there.
import {
  createCipheriv,
  createDecipheriv,
  createPrivateKey,
  createPublicKey,
  createSecretKey,
  diffieHellman,
  type KeyObject,
  sign,
  verify,
} from 'node:crypto';
import { type Cipher, type Ed25519, type LinkCrypto, TAG_BYTES } from '../../base/env.js';
import { portableHashes } from '../../identity/portable-hashes.js';
import { type Curve, pkcs8Of } from '../../identity/key-formats.js';
import { loadSodiumCipher } from './sodium.js';

const CIPHER = 'chacha20-poly1305';
const CIPHER_OPTIONS = { authTagLength: TAG_BYTES };

export const nodeEd25519: Ed25519 = {
  keyOf(secret) {
    const [key, publicKey] = importSecret('Ed25519', secret);
    return Promise.resolve({ publicKey, sign: (message) => Promise.resolve(new Uint8Array(sign(null, message, key))) });
  },
  verify: (publicKey, message, signature) =>
    Promise.resolve(attempt(() => verify(null, message, importPublic('Ed25519', publicKey), signature)) ?? false),
};

let fastestCipherOf: LinkCrypto['cipherOf'] | undefined;

export const nodeCrypto: LinkCrypto = {
  ...portableHashes,
  ed25519: nodeEd25519,
  exchangeKeyOf(secret) {
    const [privateKey, publicKey] = importSecret('X25519', secret);
    return Promise.resolve({
      publicKey,
      agree: (theirs) =>
        Promise.resolve(attempt(() => diffieHellman({ privateKey, publicKey: importPublic('X25519', theirs) }))),
    });
  },
  cipherOf: (key) => (fastestCipherOf ??= loadSodiumCipher() ?? builtInCipherOf)(key),
};

export function builtInCipherOf(keyBytes: Uint8Array): Cipher {
  const key = createSecretKey(keyBytes);
  return {
    seal(nonce, plain, associated) {
      const cipher = createCipheriv(CIPHER, key, nonce, CIPHER_OPTIONS);
      if (associated) cipher.setAAD(associated, { plaintextLength: plain.length });
      return Buffer.concat([cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
    },
    open: (nonce, sealed, associated) =>
      attempt(() => {
        const decipher = createDecipheriv(CIPHER, key, nonce, CIPHER_OPTIONS);
        decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
        if (associated) decipher.setAAD(associated, { plaintextLength: sealed.length - TAG_BYTES });
        const { buffer, byteOffset, length } = decipher.update(sealed.subarray(0, -TAG_BYTES));
        decipher.final();
        // Views of a plain array are several times cheaper to make than those of a Buffer.
        return new Uint8Array(buffer, byteOffset, length);
      }),
  };
}

function importSecret(curve: Curve, secret: Uint8Array): [KeyObject, Uint8Array] {
  const key = createPrivateKey({ key: Buffer.from(pkcs8Of(curve, secret)), format: 'der', type: 'pkcs8' });
  return [key, new Uint8Array(Buffer.from(createPublicKey(key).export({ format: 'jwk' }).x!, 'base64url'))];
}

/** OpenSSL reads this format many times faster than DER. */
function importPublic(crv: Curve, publicKey: Uint8Array): KeyObject {
  return createPublicKey({ key: { kty: 'OKP', crv, x: Buffer.from(publicKey).toString('base64url') }, format: 'jwk' });
}

/** Node throws at a key or tag that is wrong, which here is no exception. */
function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
