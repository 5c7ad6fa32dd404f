// `playmesh keep`, as a process, and the files that it exports.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { connect } from 'playmesh';
import { openStore } from 'playmesh/store';
import { expect, onTestFinished, test } from 'vitest';
import { readArchive } from '../../src/cli/archive.js';
import { addEntries, entriesIn } from '../../src/cli/keep-folder.js';
import { playmesh } from '../server/support.js';
import { temporaryFolder, testHub, testPeer, until } from '../support/loopback.js';
import { bytesOf, codeOf, textOf } from '../support/stores.js';

const VERSION_1 = fileURLToPath(new URL('version-1.jsonl', import.meta.url));

const keep = (folder, ...args) => playmesh('keep', 'world', '--data-dir', folder, ...args);

async function keeper(hub, folder, ...args) {
  const run = keep(folder, '--hub', hub.url, ...args);
  await run.says(/Keeping "world"/);
  return run;
}

async function enter(hub, options = {}) {
  const peer = await testPeer(hub.url);
  return { peer, store: await openStore(peer, { name: 'world', ...options }) };
}

function fileOf(name, contents) {
  const file = join(temporaryFolder(), name);
  writeFileSync(file, contents);
  return file;
}

test('killed in mid-write, it loses nothing that it acknowledged', async () => {
  const folder = temporaryFolder();
  const acknowledged = new Map();
  for (const writes of [30, 75, 0]) {
    const hub = await testHub();
    const run = await keeper(hub, folder);
    // A light peer holds no overlay copy, so every acknowledgement is the keeper's.
    const peer = await connect(hub.url);
    // Closing waits until the writes that were cut off have timed out.
    onTestFinished(() => void peer.close());
    const store = await openStore(peer, { name: 'world', light: true, copies: { group: 0 } });
    for (const [key, version] of acknowledged) {
      const entry = await store.get(key);
      expect(entry.version).toBeGreaterThanOrEqual(version);
      expect(textOf(entry)).toBe(`${key} ${entry.version}`.padEnd(8000));
    }
    let left = writes;
    const write = async (key) => {
      while (left > 0) {
        const change = (old) => bytesOf(`${key} ${(old?.version ?? 0) + 1}`.padEnd(8000));
        acknowledged.set(key, (await store.update(key, change, { writers: 'anyone' })).entry.version);
        if (--left === 0) run.child.kill('SIGKILL');
      }
    };
    for (let index = 0; index < 12; index++) write(`key ${index}`).catch(() => undefined);
    if (writes > 0) await run.exited;
  }
  expect([...acknowledged.values()].reduce((sum, version) => sum + version)).toBeGreaterThanOrEqual(105);
});

test("it enforces the game's rule, exports while it runs, and drains; another goes on from the export", async () => {
  const [hub, first, second] = [await testHub(), temporaryFolder(), temporaryFolder()];
  const rules = fileOf('rules.cjs', 'module.exports = { validate: ({ key }) => key !== "cheat" };');
  const run = await keeper(hub, first, '--rules', rules);
  const { peer, store } = await enter(hub, { light: true });
  expect(await codeOf(store.put('cheat', bytesOf('gold')))).toBe('invalid-write');
  for (const key of ['mine', 'gone']) await store.put(key, bytesOf(key));
  await store.delete('gone');

  const file = join(second, 'world.jsonl');
  const [exported, twin] = [keep(first, '--export', file), keep(first, '--hub', hub.url)];
  expect([await exported.exited, await twin.exited]).toEqual([0, 1]);
  expect(twin.output).toMatch(/^error: Another process keeps "world"/);
  const heir = await enter(hub);
  await peer.close();
  run.child.kill('SIGTERM');
  expect(await run.exited).toBe(0);
  expect(textOf(await heir.store.get('mine'))).toBe('mine');

  await keep(second, '--import', file).says(/Entries imported: 2\./);
  const otherHub = await testHub();
  await keeper(otherHub, second);
  const stranger = (await enter(otherHub)).store;
  expect(await stranger.get('mine')).toMatchObject({ value: bytesOf('mine'), owner: peer.player });
  expect([await stranger.get('gone'), await codeOf(stranger.put('gone', bytesOf('back')))]).toEqual([
    undefined,
    'forbidden',
  ]);
});

test('an old export undoes nothing, on the keeper or among the players', async () => {
  const [hub, folder, restored] = [await testHub(), temporaryFolder(), temporaryFolder()];
  const entries = await readArchive(VERSION_1, 'world');
  for (const each of [folder, restored]) expect(await addEntries(each, 'world', entries)).toBe(3);
  const open = async (dataDir) => openStore(await testPeer(hub.url, { dataDir }), { name: 'world', keeper: true });
  const [kept, { store }] = [await open(folder), await enter(hub)];
  expect(textOf(await store.get('chest'))).toBe('gold');
  await store.put('chest', bytesOf('looted'));
  await kept.close();
  expect(await addEntries(folder, 'world', entries)).toBe(0);

  await open(restored);
  const chestIn = async (dataDir) => textOf((await entriesIn(dataDir, 'world')).find(({ key }) => key === 'chest'));
  await until(async () => expect(await chestIn(restored)).toBe('looted'));
  expect([await chestIn(folder), textOf(await store.get('chest'))]).toEqual(['looted', 'looted']);
});

test('a damaged export is named, and one from Windows is read', async () => {
  const text = readFileSync(VERSION_1, 'utf8');
  const lines = text.trim().split('\n');
  const flipped = text.replace(/.(?=.{9}"\}\n$)/, (letter) => (letter === 'A' ? 'B' : 'A'));
  for (const [contents, complaint] of [
    ['', /is empty/],
    [Buffer.from(text, 'utf16le'), /does not begin as an export does/],
    [text.replace('"version":1', '"version":2'), /newer release/],
    [text.replace('"world"', '"moon"'), /signed for the store "moon"/],
    [text.slice(0, -20), /line 4 holds no entry/],
    [lines.slice(0, -1).join('\n'), /should have 3 entries, and has 2/],
    [[...lines.slice(0, -1), lines[1]].join('\n'), /line 4 repeats the key "block"/],
    [text.replace('"chest"', '"crate"'), /line 3 names the key "crate"/],
    [flipped, /line 4 has a wrong signature/],
  ]) {
    await expect(readArchive(fileOf('world.jsonl', contents), 'world')).rejects.toThrow(complaint);
  }
  const entries = await readArchive(VERSION_1, 'world');
  expect(
    await readArchive(fileOf('windows.jsonl', `\ufeff${lines.join('\r\n\r\n').normalize('NFD')}`), 'world'),
  ).toEqual(entries);

  const file = fileOf('any.jsonl', '');
  const isSameOrRefused = fc.asyncProperty(fc.nat(text.length), fc.nat(3), fc.string(), async (at, cut, added) => {
    writeFileSync(file, text.slice(0, at) + added + text.slice(at + cut));
    const result = await readArchive(file, 'world').catch(({ code }) => code);
    expect([entries, 'bad-file', 'newer-format']).toContainEqual(result);
  });
  await fc.assert(isSameOrRefused, { seed: 1 });
});

test('it says in one line what is wrong, and changes nothing', async () => {
  const folder = join(temporaryFolder(), 'data');
  const cases = [
    [['--export', `${folder}.jsonl`], /holds no store "world"/],
    [['--import', fileOf('cut.jsonl', readFileSync(VERSION_1).subarray(0, -20))], /cut.jsonl is damaged: line 4/],
    [
      ['--hub', (await testHub()).url, '--rules', fileOf('none.mjs', 'export const speed = 3;')],
      /exports none of validate/,
    ],
  ];
  for (const [run, complaint] of cases.map(([args, complaint]) => [keep(folder, ...args), complaint])) {
    expect([await run.exited, run.output]).toEqual([1, expect.stringMatching(/^error: .*\n$/)]);
    expect(run.output).toMatch(complaint);
  }
  expect(existsSync(folder)).toBe(false);
});
