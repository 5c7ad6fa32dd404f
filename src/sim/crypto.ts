// The cryptography of a simulated machine, real or stand-in, which takes virtual time.
import type { Clock, Ed25519, ExchangeKey, LinkCrypto } from '../base/env.js';
import { portableCipherOf } from '../identity/portable-cipher.js';
import { portableEd25519, portableExchangeKeyOf } from '../identity/portable-curves.js';
import { portableHashes } from '../identity/portable-hashes.js';

/** About what one operation on a curve takes a browser. */
const CURVE_MS = 0.2;

export const portableCrypto: LinkCrypto = {
  ...portableHashes,
  ed25519: portableEd25519,
  exchangeKeyOf: portableExchangeKeyOf,
  cipherOf: portableCipherOf,
};

/** Each operation on a curve takes virtual time, and never ends on a machine that has crashed. */
export function cryptoOn(machine: Clock, crypto: LinkCrypto): LinkCrypto {
  const later = <Result>(result: Promise<Result>): Promise<Result> =>
    new Promise((resolve) => machine.after(CURVE_MS, () => resolve(result)));
  const ed25519: Ed25519 = {
    async keyOf(secret) {
      const key = await later(crypto.ed25519.keyOf(secret));
      return { publicKey: key.publicKey, sign: (message) => later(key.sign(message)) };
    },
    verify: (...signed) => later(crypto.ed25519.verify(...signed)),
  };
  async function exchangeKeyOf(secret: Uint8Array): Promise<ExchangeKey> {
    const key = await later(crypto.exchangeKeyOf(secret));
    return { publicKey: key.publicKey, agree: (theirs) => later(key.agree(theirs)) };
  }
  return { ...crypto, ed25519, exchangeKeyOf };
}
