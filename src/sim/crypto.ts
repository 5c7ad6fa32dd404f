// The cryptography of simulated links. Curves in JavaScript take milliseconds, which thousands of peers cannot afford,
// so by default they are stand-ins: as large as the real ones, and as unforgeable to code that keeps to `Env`.
import { sha512 } from '@noble/hashes/sha2.js';
import { concatBytes } from '@noble/hashes/utils.js';
import type { Clock, Ed25519, ExchangeKey, LinkCrypto } from '../base/env.js';
import { portableCipherOf } from '../identity/portable-cipher.js';
import { portableEd25519, portableExchangeKeyOf } from '../identity/portable-curves.js';

/** About what one operation on a curve takes a browser. */
const CURVE_MS = 0.2;

export type Curves = Pick<LinkCrypto, 'ed25519' | 'exchangeKeyOf'>;

export const realCurves: Curves = { ed25519: portableEd25519, exchangeKeyOf: portableExchangeKeyOf };

/** A signature is a hash under a secret that only the simulation has. */
export function standInCurves(worldSecret: Uint8Array): Curves {
  const signatureOf = (publicKey: Uint8Array, message: Uint8Array): Uint8Array =>
    sha512(concatBytes(worldSecret, publicKey, message));
  return {
    ed25519: {
      async keyOf(secret) {
        // The true public key, since it names the player, also in replays that leave the simulation.
        const { publicKey } = await portableEd25519.keyOf(secret);
        return { publicKey, sign: (message) => Promise.resolve(signatureOf(publicKey, message)) };
      },
      verify: (publicKey, message, signature) =>
        Promise.resolve(signatureOf(publicKey, message).join() === signature.join()),
    },
    exchangeKeyOf(secret) {
      const publicKey = sha512(secret).subarray(0, secret.length);
      const agree = (theirs: Uint8Array): Uint8Array | undefined =>
        theirs.length === publicKey.length ? publicKey.map((byte, place) => byte ^ theirs[place]!) : undefined;
      return Promise.resolve({ publicKey, agree: (theirs) => Promise.resolve(agree(theirs)) });
    },
  };
}

/** Each operation takes virtual time, and never ends on a machine that has crashed. */
export function cryptoOn(machine: Clock, curves: Curves): LinkCrypto {
  const later = <Result>(result: Promise<Result>): Promise<Result> =>
    new Promise((resolve) => machine.after(CURVE_MS, () => resolve(result)));
  const ed25519: Ed25519 = {
    async keyOf(secret) {
      const key = await later(curves.ed25519.keyOf(secret));
      return { publicKey: key.publicKey, sign: (message) => later(key.sign(message)) };
    },
    verify: (...signed) => later(curves.ed25519.verify(...signed)),
  };
  async function exchangeKeyOf(secret: Uint8Array): Promise<ExchangeKey> {
    const key = await later(curves.exchangeKeyOf(secret));
    return { publicKey: key.publicKey, agree: (theirs) => later(key.agree(theirs)) };
  }
  return { ed25519, exchangeKeyOf, cipherOf: portableCipherOf };
}
