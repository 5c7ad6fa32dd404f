// The durable player key, and the three implementations of its signatures.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { connect } from 'playmesh';
import { fromHex, toHex } from '../../src/base/hex.js';
import { loadPlayerSecret } from '../../src/identity/player-key.js';
import { portableEd25519 } from '../../src/identity/portable-curves.js';
import { webEd25519 } from '../../src/platform/browser/crypto.js';
import { nodeEd25519 } from '../../src/platform/node/crypto.js';
import { temporaryFolder, testHub, testPeer } from '../support/loopback.js';

// Test 2 of RFC 8032, section 7.1.
const SECRET = '4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb';
const PUBLIC_KEY = '3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c';
const MESSAGE = Uint8Array.of(0x72);
const SIGNATURE =
  '92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da' +
  '085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00';

const getRandomValues = crypto.getRandomValues.bind(crypto);

afterEach(() => vi.unstubAllGlobals());

describe.each([
  ['Node', nodeEd25519, crypto],
  ['the simulator', portableEd25519, crypto],
  ['a page on HTTPS', webEd25519, crypto],
  ['a page on plain HTTP', webEd25519, { getRandomValues }],
  [
    'a browser without the curve',
    webEd25519,
    { getRandomValues, subtle: { importKey: () => Promise.reject(new Error('unknown')) } },
  ],
])('Ed25519 in %s', (_, ed25519, webCrypto) => {
  test('gives the published vector, and refuses what is wrong or malformed', async () => {
    vi.stubGlobal('crypto', webCrypto);
    const key = await ed25519.keyOf(fromHex(SECRET));
    const signature = await key.sign(MESSAGE);
    expect([toHex(key.publicKey), toHex(signature)]).toEqual([PUBLIC_KEY, SIGNATURE]);
    expect(await ed25519.verify(key.publicKey, MESSAGE, signature)).toBe(true);
    expect(await ed25519.verify(key.publicKey, Uint8Array.of(0x73), signature)).toBe(false);
    expect(await ed25519.verify(new Uint8Array(32).fill(255), MESSAGE, signature)).toBe(false);
    expect(await ed25519.verify(new Uint8Array(3), MESSAGE, new Uint8Array(5))).toBe(false);
  });
});

test('the player is the public half of the stored key', async () => {
  const dataDir = temporaryFolder();
  writeFileSync(join(dataDir, 'player-key-1'), SECRET);
  expect((await testPeer((await testHub()).url, { dataDir })).player).toBe(PUBLIC_KEY);
});

test.each(['', SECRET.slice(2), 'not a key'])('a damaged key (%j) is reported and left as it is', async (damaged) => {
  const dataDir = temporaryFolder();
  const file = join(dataDir, 'player-key-1');
  writeFileSync(file, damaged);
  await expect(connect((await testHub()).url, { dataDir })).rejects.toMatchObject({ code: 'bad-player-key' });
  expect(readFileSync(file, 'utf8')).toBe(damaged);
});

test('where nothing can be stored, the key lasts as long as the peer', () => {
  const playerShelf = { get: () => undefined, set: () => undefined };
  expect(toHex(loadPlayerSecret({ playerShelf, randomBytes: () => fromHex(SECRET) }))).toBe(SECRET);
});
