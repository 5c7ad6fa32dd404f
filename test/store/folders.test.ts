// Disks in Node: real databases in real folders.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { openStore } from 'playmesh/store';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openFolderDisk, volumeFileOf } from '../../src/platform/node/disk.js';
import { temporaryFolder, testHub, testPeer, until } from '../support/loopback.js';
import { bytesOf, codeOf, holdersOf, textOf } from '../support/stores.js';

const one = (name, ...bytes) => new Map([[name, Uint8Array.from(bytes)]]);

function open(folder, name = 'world', log = vi.fn()) {
  const disk = openFolderDisk(folder, name, log);
  onTestFinished(() => disk.close());
  return disk;
}

async function enter(hub, dataDir?) {
  const peer = await testPeer(hub.url, { dataDir });
  return { peer, store: await openStore(peer, { name: 'world' }) };
}

function alter(file, sql) {
  const database = new Database(file);
  database.exec(`${sql}; PRAGMA wal_checkpoint(TRUNCATE)`);
  database.close();
}

test('two who share a folder get a volume each, and names that look alike stay apart', async () => {
  const folder = temporaryFolder();
  const names = ['world', 'world', 'World', '../world', '\ud800', '\ud801', '世'.repeat(56)];
  const disks = names.map((name) => open(folder, name));
  for (const [index, disk] of disks.entries()) {
    await disk.write(one('gone', 1));
    expect(await disk.write(new Map([...one('mine', index), ['gone', undefined]]))).toBe('written');
  }
  for (const disk of disks) await disk.close();
  const again = names.map((name) => open(folder, name));
  expect(await Promise.all(again.map((disk) => disk.read()))).toEqual(names.map((_, index) => one('mine', index)));
  expect(new Set([...disks, ...again].map(({ id }) => id)).size).toBe(1);
  expect(open(temporaryFolder()).id).not.toBe(disks[0].id);
});

test('two peers in one folder count as one copy, and a damaged record is fetched again', async () => {
  const [hub, folder] = [await testHub(), temporaryFolder()];
  const [other, ...both] = [await enter(hub), await enter(hub, folder), await enter(hub, folder)];
  const keys = ['a', 'b', 'c', 'd', 'e', 'f'];
  for (const key of keys) await other.store.put(key, bytesOf(key));
  await until(() => expect(keys.map((key) => holdersOf(both, key).length)).toEqual(keys.map(() => 1)));
  for (const { peer } of both.toReversed()) await peer.close();

  alter(volumeFileOf(folder, 'world', 1), "UPDATE contents SET value = iif(rowid % 2, substr(value, 2), 'text')");
  const back = await enter(hub, folder);
  await until(() => expect(back.store.held.overlay).toBe(keys.length));
  await other.peer.close();
  for (const key of keys) expect(textOf(await back.store.get(key, { read: 'fast' }))).toBe(key);
});

test('a folder that is deleted under a store is reported, and written again', async () => {
  const [hub, folder] = [await testHub(), temporaryFolder()];
  const { peer, store } = await enter(hub, folder);
  const errors = [];
  store.on('error', ({ code }) => errors.push(code));
  await store.put('before', bytesOf('1'));
  rmSync(join(folder, 'stores'), { recursive: true });
  await store.put('after', bytesOf('2'));
  await peer.close();
  const back = await enter(hub, folder);
  expect([errors, textOf(await back.store.get('before')), textOf(await back.store.get('after'))]).toEqual([
    ['disk-evicted'],
    '1',
    '2',
  ]);
});

test.skipIf(process.platform === 'win32')(
  'a write that does not fit changes nothing, and later ones work',
  async () => {
    const folder = temporaryFolder();
    const script = `
    import { openFolderDisk } from './src/platform/node/disk.ts';
    const disk = openFolderDisk(process.argv[1], 'world', console.error);
    const sizes = [{ first: 1 }, { first: 2, huge: 8e6 }, { last: 1 }];
    for (const each of sizes)
      console.log(await disk.write(new Map(Object.entries(each).map(([name, size]) => [name, new Uint8Array(size)]))));`;
    const node = [process.execPath, '--import', 'tsx', '--input-type=module', '-e', script, folder];
    const output = execFileSync('sh', ['-c', 'ulimit -f 2000; exec "$@"', 'sh', ...node], { encoding: 'utf8' });
    expect(output.split('\n')).toEqual(['written', 'full', 'written', '']);
    expect(await open(folder).read()).toEqual(new Map([...one('first', 0), ...one('last', 0)]));
  },
);

test.each([0, 4096, 20_480])('a database that is damaged from byte %i on is set aside', async (start) => {
  const [source, folder] = [temporaryFolder(), temporaryFolder()];
  const first = open(source);
  await first.write(new Map(Array.from({ length: 50 }, (_, index) => [`${index}`, new Uint8Array(1000)])));
  await first.close();
  cpSync(source, folder, { recursive: true });
  const file = volumeFileOf(folder, 'world', 1);
  writeFileSync(file, readFileSync(file).fill(0xa5, start));
  const log = vi.fn();
  const disk = open(folder, 'world', log);
  expect([await disk.read(), await disk.write(one('new', 1))]).toEqual([new Map(), 'written']);
  expect([log.mock.calls.map(([{ code }]) => code), existsSync(`${file}.damaged`)]).toEqual([['disk-evicted'], true]);
});

test('version 1 is read, and a newer one is refused untouched', async () => {
  const [hub, folder] = [await testHub(), temporaryFolder()];
  const file = volumeFileOf(folder, 'world', 1);
  cpSync(new URL('version-1.db', import.meta.url), file);
  const { peer, store } = await enter(hub, folder);
  expect(await store.get('chest')).toMatchObject({ value: bytesOf('gold'), version: 2, at: { x: 3, y: 4 } });
  await store.close();

  alter(file, 'PRAGMA user_version = 2');
  const before = readFileSync(file);
  for (let attempt = 0; attempt < 2; attempt++)
    expect(await codeOf(openStore(peer, { name: 'world' }))).toBe('newer-format');
  expect(readFileSync(file).equals(before)).toBe(true);
});
