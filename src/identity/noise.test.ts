// The handshake against a published vector, on every platform's cryptography.
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { fromHex, toHex } from '../base/hex.js';
import { webCrypto } from '../platform/browser/crypto.js';
import { builtInCipherOf, nodeCrypto } from '../platform/node/crypto.js';
import { loadSodiumCipher } from '../platform/node/sodium.js';
import { nonceOf, readAnswer, readCall, writeAnswer, writeCall } from './noise.js';

// Noise_IX_25519_ChaChaPoly_SHA256 in the public-domain vectors of Cacophony (github.com/haskell-cryptography/cacophony).
const PROLOGUE = '4a6f686e2047616c74';
const CALLER = [
  'e61ef9919cde45dd5f82166404bd08e38bceb5dfdfded0a34c8df7ed542214d1',
  '893e28b9dc6ca8d611ab664754b8ceb7bac5117349a4439a6b0569da977c464a',
];
const CALLEE = [
  '4a3acbfdb163dec651dfa3194dece676d437029c62a408b4c5ea9114246e4893',
  'bbdb4cdbd309f1a1f2e1456967fe288cadd6f712d65dc7b7793d5e63da6b375b',
];
const [CALL, ANSWER, ...TRANSPORT] = [
  [
    '4c756477696720766f6e204d69736573',
    'ca35def5ae56cec33dc2036731ab14896bc4c75dbb07a61f879f8e3afa4c79446bc3822a2aa7f4e6981d6538692b3cdf3e6df9eea6ed269e' +
      'b41d93c22757b75a4c756477696720766f6e204d69736573',
  ],
  [
    '4d757272617920526f746862617264',
    '95ebc60d2b1fa672c1f46a8aa265ef51bfe38e7ccb39ec5be34069f144808843db451ba0cc81ba55f01e5aeb04e3748f337344ed2a494219' +
      'a3fae8ef756f95054f06f10bbe3e8a27bdf263fc314e16c300bf822646c34d35641d9635ea993c4694966ab721281c5093bc5d3831bf0a',
  ],
  ['462e20412e20486179656b', '90a3ae2a6f1c0f3c2b7a81c5ddfb3a068376a18b9267745459497b'],
  ['4361726c204d656e676572', 'a54a54e469da6914ec8edeb1f2c1fc7434ab6a4834a0736b34fd9e'],
  ['4a65616e2d426170746973746520536179', '8c4238fcd84fb9bb2be8cd2e3de1bb0098ad04b67c5b2f51275db91aa3641eca38'],
  [
    '457567656e2042f6686d20766f6e2042617765726b',
    '39a819a8befe3e151ccb045ad6adb3590f3326936e8402e1e896435b3d543fe4cd423af3b7',
  ],
].map(([payload, message]) => ({ payload: fromHex(payload), message: fromHex(message) }));

async function partyOf(crypto, secrets) {
  const [staticKey, ephemeralKey] = await Promise.all(secrets.map((secret) => crypto.exchangeKeyOf(fromHex(secret))));
  return { crypto, prologue: fromHex(PROLOGUE), staticKey, ephemeralKey };
}

afterEach(() => vi.unstubAllGlobals());

describe.each([
  ['Node', nodeCrypto, crypto],
  ['Node with libsodium', { ...nodeCrypto, cipherOf: loadSodiumCipher() }, crypto],
  ['Node without libsodium', { ...nodeCrypto, cipherOf: builtInCipherOf }, crypto],
  ['a page on HTTPS', webCrypto, crypto],
  ['a page on plain HTTP', webCrypto, {}],
])('in %s', (_, linkCrypto, ambient) => {
  async function parties() {
    vi.stubGlobal('crypto', ambient);
    return Promise.all([CALLER, CALLEE].map((secrets) => partyOf(linkCrypto, secrets)));
  }

  test('every message is the published one', async () => {
    const [caller, callee] = await parties();
    expect(toHex(writeCall(caller, CALL.payload))).toBe(toHex(CALL.message));
    expect(readCall(CALL.message)).toEqual({ staticKey: caller.staticKey.publicKey, payload: CALL.payload });
    const written = await writeAnswer(callee, CALL.message, ANSWER.payload);
    expect(toHex(written.answer)).toBe(toHex(ANSWER.message));
    const read = await readAnswer(caller, CALL.message, ANSWER.message);
    expect(read).toMatchObject({ staticKey: callee.staticKey.publicKey, payload: ANSWER.payload });
    TRANSPORT.forEach(({ payload, message }, place) => {
      const [from, to] = place % 2 === 0 ? [read, written] : [written, read];
      expect(toHex(from.sending.seal(nonceOf(place >> 1), payload))).toBe(toHex(message));
      expect(to.receiving.open(nonceOf(place >> 1), message)).toEqual(payload);
    });
  });

  test('an answer that is altered, cut short or to another call is refused', async () => {
    const [caller] = await parties();
    const flipped = (bytes, place) => bytes.map((byte, each) => (each === place % bytes.length ? byte ^ 1 : byte));
    const property = fc.asyncProperty(fc.nat(ANSWER.message.length - 1), async (place) => {
      expect(await readAnswer(caller, CALL.message, flipped(ANSWER.message, place))).toBeUndefined();
      expect(await readAnswer(caller, CALL.message, ANSWER.message.subarray(0, place))).toBeUndefined();
      expect(await readAnswer(caller, flipped(CALL.message, place), ANSWER.message)).toBeUndefined();
    });
    await fc.assert(property, { seed: 1, numRuns: 12 });
  });

  test('a call whose key would make the secret guessable is not answered', async () => {
    const [, callee] = await parties();
    expect(await writeAnswer(callee, CALL.message.slice().fill(0, 0, 32), ANSWER.payload)).toBeUndefined();
    expect(await writeAnswer(callee, CALL.message.subarray(0, 40), ANSWER.payload)).toBeUndefined();
  });
});
