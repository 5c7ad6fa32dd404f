// Disks in IndexedDB, in a secure context and on plain HTTP, which has no Web Locks.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { open } from '../support/browser-match.js';
import { describeInBrowsers } from '../support/browser.js';
import { until } from '../support/loopback.js';

const PATIENT_TIMERS = `{
  const set = setTimeout;
  window.setTimeout = (run, ms, ...rest) => set(run, 50 * ms, ...rest);
}`;

const source = (path) => fileURLToPath(new URL(path, import.meta.url));

async function bundle(path) {
  const lib = { entry: source(path), name: 'page', formats: ['iife'] };
  const [{ output }] = await build({ configFile: false, logLevel: 'error', build: { write: false, lib } });
  return output[0].code;
}

test('a game that does not import the store has no code for IndexedDB', async () => {
  const bundles = await Promise.all(['browser', 'store'].map((name) => bundle(`../../src/entry/${name}.ts`)));
  expect(bundles.map((code) => code.includes('indexedDB'))).toEqual([false, true]);
});

describeInBrowsers('disks', (lab) => {
  const files = mkdtempSync(join(tmpdir(), 'playmesh-'));
  let links;
  beforeAll(async () => {
    writeFileSync(join(files, 'page.js'), await bundle('../support/disk-page.ts'));
    writeFileSync(join(files, 'index.html'), '<!doctype html><meta charset="utf-8"><script src="page.js"></script>');
    links = await lab().serveFiles(files);
  });
  afterAll(() => rmSync(files, { recursive: true }));

  async function tab(profile, link = links.link) {
    const page = await open(profile, link);
    return Object.assign((expression) => page.evaluate(`page.${expression}`), { page });
  }

  const wipe = (session) =>
    session.send('Storage.clearDataForOrigin', { origin: new URL(links.link).origin, storageTypes: 'indexeddb' });

  test.each(['link', 'lanLink'])(
    'two tabs never overwrite each other, and the next get their volumes: %s',
    async (way) => {
      const profile = await lab().profile(0);
      const tabs = (count) => Promise.all(Array.from({ length: count }, () => tab(profile, links[way])));
      const first = await tabs(2);
      expect(await first[0].page.evaluate("'locks' in navigator")).toBe(way === 'link');
      const [[id], [otherId]] = await Promise.all(first.map((run) => run('open()')));
      expect(otherId).toBe(id);
      for (const [index, run] of first.entries()) {
        await run(`write({ mine: 'old', gone: 'soon' })`);
        expect(await run(`write({ mine: 'tab ${index}', gone: null })`)).toBe('written');
      }
      const locksSeenBy = ({ page }) =>
        page.evaluate(async () => (await navigator.locks?.query())?.held.map(({ name }) => name) ?? []);
      const firstLocks = await locksSeenBy(first[0]);
      const second = await tabs(3);
      // Without locks, a tab that the machine stalls would be taken for dead. These two do answer in the end.
      await second[0].page.evaluate(PATIENT_TIMERS);
      expect(await second[0]('open()')).toEqual([id, {}]);
      for (const { page } of first) await page.close();
      // The browser lets go of a closed tab's locks a moment later.
      await until(async () =>
        expect((await locksSeenBy(second[0])).filter((name) => firstLocks.includes(name))).toEqual([]),
      );
      const found = await Promise.all(second.slice(1).map((run) => run('open()')));
      expect(found.map(([, { mine, ...rest }]) => [mine, rest]).sort()).toEqual([
        ['tab 0', {}],
        ['tab 1', {}],
      ]);
    },
  );

  test('a tab that was taken for dead writes to a new volume', async () => {
    const profile = await lab().profile(0);
    const [sleeper, heir, next] = await Promise.all([0, 1, 2].map(() => tab(profile, links.lanLink)));
    await sleeper.page.evaluate('BroadcastChannel.prototype.postMessage = () => {}');
    await sleeper('open()');
    await sleeper(`write({ mine: 'first' })`);
    expect((await heir('open()'))[1]).toEqual({ mine: 'first' });
    await heir(`write({ mine: 'heir' })`);
    const writeLate = () => sleeper(`write({ mine: 'late' })`);
    expect([await writeLate(), await writeLate()]).toEqual(['evicted', 'written']);
    await heir('disk.close()');
    expect((await next('open()'))[1]).toEqual({ mine: 'heir' });
  });

  test('version 1 is read, a newer one is refused untouched, and without IndexedDB there is memory', async () => {
    const run = await tab(lab().profile(0));
    await run('meddle(1, page.version1)');
    expect(await run('open()')).toEqual(['0123456789abcdef', { chest: 'gold', damaged: '' }]);
    await run('meddle(2, () => {})');
    expect([await run(`write({ chest: 'lead' })`), await run('open()')]).toEqual(['full', 'newer-format']);
    await run(
      `meddle(3, (_, change) => (change.objectStore('values').getAll().onsuccess = (event) => (window.left = event.target.result)))`,
    );
    expect(await run.page.evaluate('new TextDecoder().decode(left[0])')).toBe('gold');

    await run.page.evaluate('delete window.indexedDB');
    await run('open()');
    expect([await run(`write({ chest: 'lead' })`), await run('errors')]).toEqual(['written', ['no-disk']]);
  });

  test('over quota a write changes nothing, and works once there is room', async () => {
    const profile = await lab().profile(0);
    const run = await tab(profile);
    const session = await profile.newCDPSession(run.page);
    const { origin } = new URL(links.link);
    await session.send('Storage.overrideQuotaForOrigin', { origin, quotaSize: 100_000 });
    await run('open()');
    const noise = 'Array.from({ length: 50_000 }, Math.random).join()';
    expect(await run(`write({ small: 'a', huge: ${noise} })`)).toBe('full');
    // Chromium may go on counting what it has rolled back, so only a larger quota is sure to make room.
    await session.send('Storage.overrideQuotaForOrigin', { origin, quotaSize: 10_000_000 });
    expect(await run(`write({ later: 'b' })`)).toBe('written');
    await run('disk.close()');
    expect((await run('open()'))[1]).toEqual({ later: 'b' });
  });

  test('a disk that is wiped in the middle of a write is evicted, not full', async () => {
    const profile = await lab().profile(0);
    const run = await tab(profile);
    const session = await profile.newCDPSession(run.page);
    await run('open()');
    for (let round = 0; round < 10; round++) {
      expect(await run(`write({ chest: 'gold' })`)).toBe('written');
      const [outcome] = await Promise.all([run('writeUntilRefused()'), wipe(session)]);
      expect(outcome).toBe('evicted');
    }
  });

  test('two tabs hold one copy between them, and a store whose disk is wiped says so and writes it again', async () => {
    const [shared, own] = [await lab().profile(0), await lab().profile(0)];
    const [other, ...both] = await Promise.all([own, shared, shared].map((profile) => tab(profile)));
    for (const run of [other, ...both]) await run('enter()');
    for (const key of 'abcdef') await other(`put('${key}', 'before')`);
    const heldByBoth = async () => (await both[0]('store.held.overlay')) + (await both[1]('store.held.overlay'));
    await expect.poll(heldByBoth, { timeout: 15_000 }).toBe(6);
    for (const run of both) await run('peer.close()');

    await wipe(await own.newCDPSession(other.page));
    await other(`put('g', 'after')`);
    expect(await other('errors')).toEqual(['disk-evicted']);
    await other.page.reload();
    await other('enter()');
    expect([await other(`get('a', 'fast')`), await other(`get('g', 'fast')`)]).toEqual(['before', 'after']);
  });
});
