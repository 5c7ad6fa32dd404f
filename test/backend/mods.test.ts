// Publishing mods, and fetching them from the hub and from each other.
import { expect, test } from 'vitest';
import { Random } from '../../src/base/random.js';
import { hashOf, signManifest } from '../../src/social/mods/manifest.js';
import { temporaryFolder } from '../support/loopback.js';
import { onBothDatabases, openHub, rawRoutes, refused, tokenOf } from './support.js';

// Seeded, since the content decides where chunks are cut, and so what an update costs.
const big = Buffer.from(new Random().seed(2).bytes(1_500_000));
const small = (text) => ({ 'readme.txt': Buffer.from(text) });

async function fetched(player, wanted, options = {}) {
  let progress;
  const mods = await player.mods.fetch(wanted, { onProgress: (now) => (progress = now), ...options });
  return { mods, ...progress, hash: hashOf(mods.at(-1).files.get('maps/big.bin') ?? new Uint8Array()) };
}

onBothDatabases((open) => {
  test('versions are chosen to suit each other, a lobby pins them, and a name and a version are for good', async () => {
    const lab = await open();
    const [ada, bob] = await lab.members('Ada', 'Bob');
    const publish = (name, version, dependencies) =>
      ada.mods.publish({ name, version, dependencies, files: { ...small(name + version), empty: new Uint8Array() } });
    for (const version of ['1.0.0', '1.10.0', '1.9.0', '2.0.0']) await publish('base', version);
    await publish('maps', '1.0.0', { base: '^1' });
    await publish('maps', '2.0.0', { base: '^2' });
    const { id } = await publish('cars', '1.0.0', { base: '<2' });
    const { mods } = await ada.lobbies.create({ game: 'duel', name: 'x', mods: { maps: '*', cars: '1' } });
    const texts = (await bob.mods.fetch(mods)).map(({ files }) => Buffer.from(files.get('readme.txt')).toString());
    expect(texts).toEqual(['base1.10.0', 'maps1.0.0', 'cars1.0.0']);
    expect((await bob.mods.list()).map(({ version }) => version)).toEqual(['2.0.0', '1.0.0', '2.0.0']);
    await refused(bob.mods.fetch({ maps: '2', cars: '1' }), 'not-found');
    await refused(bob.mods.fetch({ maps: 'soon' }), 'bad-request');
    await refused(bob.mods.fetch(mods, { publishers: [bob.peer.player] }), 'untrusted-mod');
    await refused(bob.mods.publish({ name: 'base', version: '3.0.0', files: small('x') }), 'name-taken');
    await refused(ada.mods.publish({ name: 'base', version: '1.0.0', files: small('x') }), 'conflict');
    await lab.admin.removeMod({ id });
    await refused(bob.mods.fetch({ cars: '*' }), 'not-found');
    expect(await (await lab.guest()).mods.fetch({ maps: '1' })).toHaveLength(2);
  });

  test("a manifest cannot misstate a stored chunk's size, or have for nothing what an unfinished mod holds", async () => {
    const lab = await open({ modStorage: { bytesPerAccount: 15_000 } });
    const ada = await lab.member('Ada');
    const post = rawRoutes(lab.url, await tokenOf(lab, ada));
    const announce = async (name, ...chunks) => {
      const contents = { name, version: '1.0.0', dependencies: [], files: [{ path: 'a', chunks }] };
      const manifest = Buffer.from(await signManifest(contents, ada.peer.key)).toString('base64');
      return post('/api/mods/announce', { manifest });
    };
    const bytes = big.subarray(0, 10_000);
    const chunk = { hash: hashOf(bytes), bytes: bytes.length };
    const { id } = await announce('unfinished', chunk, { hash: '0'.repeat(64), bytes: 1 });
    expect(await post('/api/mods/upload', { id, chunks: [bytes.toString('base64')] })).toMatchObject({ missing: [1] });
    expect(await announce('misstated', { ...chunk, bytes: 1 })).toMatchObject({ missing: [0] });
    expect(await announce('free', chunk)).toMatchObject({ error: { code: 'limit-reached' } });
  });
});

test('a mod comes from peers before the hub, an update costs little, and what is cached costs nothing', async () => {
  const lab = await openHub();
  const [ada, dataDir] = [await lab.member('Ada'), temporaryFolder()];
  await ada.mods.publish({ name: 'maps', version: '1.0.0', files: { 'maps/big.bin': big } });
  const [first, second] = [await lab.guest(), await lab.guest({ dataDir })];
  await first.mods.prefetch({ maps: '1' });
  const shared = await fetched(second, { maps: '1' });
  expect(shared).toMatchObject({
    hash: hashOf(big),
    doneBytes: big.length,
    totalBytes: big.length,
    fromPeersBytes: big.length,
  });
  expect(shared.fromHubBytes).toBeLessThan(10_000);

  await second.peer.close();
  const edited = Buffer.concat([big.subarray(0, 700_000), Buffer.from('new'), big.subarray(700_000)]);
  await ada.mods.publish({ name: 'maps', version: '1.1.0', files: { 'maps/big.bin': edited } });
  const again = await lab.guest({ dataDir });
  expect(await fetched(again, { maps: '1.0' })).toMatchObject({
    hash: hashOf(big),
    fromHubBytes: 0,
    fromPeersBytes: 0,
  });
  const update = await fetched(again, { maps: '1' });
  expect([update.hash, update.fromHubBytes < 100_000]).toEqual([hashOf(edited), true]);
});

test('an aborted fetch resumes, and a bad chunk is fetched again elsewhere', async () => {
  const lab = await openHub();
  await (await lab.member('Ada')).mods.publish({ name: 'maps', version: '1.0.0', files: { 'maps/big.bin': big } });
  const liar = await lab.guest();
  // A disk that hands this test the very chunks that the peer serves.
  const cached = new Map();
  liar.peer.env.openDisk = async () => ({
    read: async () => cached,
    write: async () => 'written',
    close: async () => undefined,
  });
  const stop = new AbortController();
  await refused(
    liar.mods.fetch(
      { maps: '1' },
      { signal: stop.signal, onProgress: ({ doneBytes }) => doneBytes > 0 && stop.abort() },
    ),
    'aborted',
  );
  const resumed = await fetched(liar, { maps: '1' });
  expect([resumed.hash, resumed.fromHubBytes < big.length]).toEqual([hashOf(big), true]);

  for (const chunk of cached.values()) if (chunk.length > 2000) chunk[1000] ^= 1;
  const misled = await fetched(await lab.guest(), { maps: '1' });
  expect([misled.hash, misled.fromPeersBytes > 0, misled.fromHubBytes > big.length / 2]).toEqual([
    hashOf(big),
    true,
    true,
  ]);
});

test.each([
  '../up',
  '/etc/passwd',
  'a/../../b',
  'a\\b',
  'C:/a',
  'a//b',
  './a',
  'a/',
  'nul.txt',
  'a. ',
  'a\0b',
  'README.txt',
  'readme.txt/a',
])('the path %j is refused by the publisher and by the hub', async (path) => {
  const lab = await openHub();
  const ada = await lab.member('Ada');
  await refused(
    ada.mods.publish({ name: 'a', version: '1.0.0', files: { ...small('x'), [path]: new Uint8Array() } }),
    'bad-mod',
  );
  const files = ['readme.txt', path].map((each) => ({ path: each, chunks: [] }));
  const manifest = Buffer.from(
    await signManifest({ name: 'a', version: '1.0.0', dependencies: [], files }, ada.peer.key),
  ).toString('base64');
  expect(await rawRoutes(lab.url, await tokenOf(lab, ada))('/api/mods/announce', { manifest })).toMatchObject({
    status: 400,
  });
});

test('an account has a quota, and a manifest that the hub has altered is refused', async () => {
  const lab = await openHub({ modStorage: { bytesPerAccount: 1000 } });
  const ada = await lab.member('Ada');
  await refused(ada.mods.publish({ name: 'a', version: '1.0.0', files: { big } }), 'limit-reached');
  const { id } = await ada.mods.publish({ name: 'a', version: '1.0.0', files: small('x') });
  const fake = 'f'.repeat(64);
  await lab.backend.transact(async ({ db }) => {
    const { bytes } = await db.selectFrom('blobs').selectAll().where('hash', '=', id).executeTakeFirst();
    await db
      .insertInto('blobs')
      .values({
        hash: fake,
        bytes: Buffer.from(Buffer.from(bytes).toString('latin1').replace('readme', 'hacked'), 'latin1'),
      })
      .execute();
    await db.updateTable('mods').set({ id: fake }).execute();
  });
  await expect(ada.mods.fetch({ a: '1' })).rejects.toThrow('signature does not hold');
});
