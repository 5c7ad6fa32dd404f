// Stand-ins for the cryptography of links, which thousands of peers in one process cannot afford. They are NOT secure.
// They only have the sizes of the real things, and fail as those do when a key is wrong or a byte has been changed.
import { type Cipher, type LinkCrypto, TAG_BYTES } from '../base/env.js';
import { mix } from '../base/hash.js';
import { Random, RANDOM_WORDS } from '../base/random.js';
import { SHORT_LIVED } from '../base/slab.js';
import { SIGNATURE_BYTES } from '../identity/key-formats.js';
import { portableEd25519 } from '../identity/portable-curves.js';
import { isSameBytes } from '../wire/bytes.js';

const HASH_BYTES = 32;
const NOTHING = new Uint8Array();

const state = new Int32Array(RANDOM_WORDS);
const stream = new Random(state);

/** Fills `digest` with noise that depends on every byte of `parts`. */
function stir(digest: Uint8Array, ...parts: Uint8Array[]): Uint8Array {
  let [a, b] = [1, 2];
  for (const part of parts) {
    a = mix(a, part.length);
    for (let at = 0; at < part.length; at++) b = mix(b, (a = mix(a, part[at]!)));
  }
  stream.seed(a >>> 0, b);
  for (let at = 0, word = 0; at < digest.length; at++) digest[at] = word = at % 4 ? word >>> 8 : stream.uint32();
  return digest;
}

const hash = (...parts: Uint8Array[]): Uint8Array => stir(new Uint8Array(HASH_BYTES), ...parts);

/** The text is masked by noise from the key and the nonce, and the tag is noise from all of it. */
function cipherOf(key: Uint8Array): Cipher {
  const mask = (output: Uint8Array, input: Uint8Array, nonce: Uint8Array): Uint8Array => {
    stir(output, key, nonce);
    for (let at = 0; at < output.length; at++) output[at]! ^= input[at]!;
    return output;
  };
  const tagOf = (nonce: Uint8Array, plain: Uint8Array, associated: Uint8Array = NOTHING): Uint8Array =>
    stir(new Uint8Array(TAG_BYTES), key, nonce, plain, associated);
  return {
    seal(nonce, plain, associated) {
      const sealed = mask(SHORT_LIVED.cut(plain.length + TAG_BYTES), plain, nonce);
      sealed.set(tagOf(nonce, plain, associated), plain.length);
      return sealed;
    },
    open(nonce, sealed, associated) {
      if (sealed.length < TAG_BYTES) return undefined;
      const plain = mask(SHORT_LIVED.cut(sealed.length - TAG_BYTES), sealed, nonce);
      return isSameBytes(tagOf(nonce, plain, associated), sealed.subarray(plain.length)) ? plain : undefined;
    },
  };
}

/** A signature depends on a secret that only the simulation has, so code that keeps to `Env` cannot forge one. */
export function standInCrypto(worldSecret: Uint8Array): LinkCrypto {
  const signatureOf = (publicKey: Uint8Array, message: Uint8Array): Uint8Array =>
    stir(new Uint8Array(SIGNATURE_BYTES), worldSecret, publicKey, message);
  return {
    hash,
    deriveKeys: (salt, secret) => [hash(salt, secret), hash(salt, secret, NOTHING)],
    cipherOf,
    ed25519: {
      async keyOf(secret) {
        // The true public key, since it names the player, also in replays that leave the simulation.
        const { publicKey } = await portableEd25519.keyOf(secret);
        return { publicKey, sign: (message) => Promise.resolve(signatureOf(publicKey, message)) };
      },
      verify: (publicKey, message, signature) =>
        Promise.resolve(isSameBytes(signatureOf(publicKey, message), signature)),
    },
    exchangeKeyOf(secret) {
      const publicKey = hash(secret);
      const agree = (theirs: Uint8Array): Uint8Array | undefined =>
        theirs.length === publicKey.length ? publicKey.map((byte, place) => byte ^ theirs[place]!) : undefined;
      return Promise.resolve({ publicKey, agree: (theirs) => Promise.resolve(agree(theirs)) });
    },
  };
}
