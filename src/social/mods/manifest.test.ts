import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PlaymeshError } from '../../base/errors.js';
import { toHex } from '../../base/hex.js';
import { Random } from '../../base/random.js';
import { portableEd25519 } from '../../identity/portable-curves.js';
import { decode } from '../../wire/codec.js';
import { chunksOf } from './chunker.js';
import { MAX_CHUNK_BYTES } from './limits.js';
import { hashOf, openManifest, signManifest } from './manifest.js';
import { FromTracker, ToTracker } from './protocol.js';

const contents = {
  name: 'a',
  version: '1.0.0',
  dependencies: [{ name: 'b', range: '^2' }],
  files: [{ path: 'c/d', chunks: [{ hash: '11'.repeat(32), bytes: 300 }] }],
};
const signed = await signManifest(contents, await portableEd25519.keyOf(new Uint8Array(32)));

test('the format of a manifest stays as it is', async () => {
  const publisher = '3b6a27bcceb6a42d62a3a8d02a6f0d73653215771de243a63ac048a18b59da29';
  expect(toHex(signed.subarray(0, -64))).toBe(
    `504d4d4401${publisher}016105312e302e30010162025e320103632f6401${'11'.repeat(32)}ac02`,
  );
  expect(await openManifest(signed, portableEd25519)).toMatchObject({ ...contents, publisher, bytes: 300 });
});

test('a manifest that is cut or changed anywhere is refused', () =>
  fc.assert(
    fc.asyncProperty(fc.nat(signed.length - 1), fc.nat(255), async (place, mask) => {
      const damaged = mask === 0 ? signed.subarray(0, place) : signed.with(place, signed[place] ^ mask);
      await expect(openManifest(damaged, portableEd25519)).rejects.toBeInstanceOf(PlaymeshError);
    }),
    { seed: 1, numRuns: 60 },
  ));

test("no bytes make the tracker's decoders throw", () =>
  fc.assert(
    fc.property(
      fc.uint8Array({ maxLength: 80 }),
      (bytes) => void [decode(ToTracker, bytes), decode(FromTracker, bytes)],
    ),
    { seed: 1, numRuns: 500 },
  ));

test('chunks make up the file, are bounded, and an insertion changes only those around it', () => {
  const random = new Random().seed(1);
  const file = Uint8Array.from({ length: 400_000 }, () => random.uint32());
  for (const bytes of [file, new Uint8Array(100_000), new Uint8Array()]) {
    expect(Buffer.concat(chunksOf(bytes)).equals(bytes)).toBe(true);
    expect(chunksOf(bytes).every(({ length }) => length > 0 && length <= MAX_CHUNK_BYTES)).toBe(true);
  }
  const known = new Set(chunksOf(file).map(hashOf));
  const changed = chunksOf(Buffer.concat([file.subarray(0, 1000), Uint8Array.of(1), file.subarray(1000)])).filter(
    (chunk) => !known.has(hashOf(chunk)),
  );
  expect([known.size > 30, changed.length]).toEqual([true, 1]);
});
