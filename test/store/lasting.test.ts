// Objects outlast their holders: crashes, goodbyes, splits, empty worlds and failing disks.
import { simulate } from 'playmesh/sim';
import { openStore } from 'playmesh/store';
import { expect, test } from 'vitest';
import { bytesOf, codeOf, holdersOf, player, players, textOf } from '../support/stores.js';

const run = (scenario) => simulate({ seed: 2, network: { rttMs: 60, jitterMs: 5, loss: 0.01 } }, scenario);
const keysUpTo = (count) => Array.from({ length: count }, (_, index) => `key ${index}`);
const putAll = ({ store }, keys) => Promise.all(keys.map((key) => store.put(key, bytesOf(key), { writers: 'anyone' })));
const getAll = ({ store }, keys, options) =>
  Promise.all(keys.map(async (key) => textOf(await store.get(key, options))));

test('every object is there when all its first holders have crashed', () =>
  run(async (sim) => {
    const all = await players(sim, 12);
    const keys = keysUpTo(30);
    await putAll(all[0], keys);
    for (let turn = 0; turn < 12; turn++) {
      sim.crash(all.shift().peer);
      all.push(await player(sim));
      await sim.sleep(2000);
    }
    await sim.sleep(10_000);
    expect(keys.map((key) => holdersOf(all, key).length)).toEqual(keys.map(() => 9));
    expect(keys.map((key) => holdersOf(all, key, 'copies').length)).toEqual(keys.map(() => 6));
    expect(await getAll(all[0], keys)).toEqual(keys);
  }));

test('holders that newcomers displace let their copies go, though their leaves do not show all who are nearer', () =>
  run(async (sim) => {
    const all = await players(sim, 10);
    const keys = keysUpTo(20);
    await putAll(all[0], keys);
    for (let wave = 0; wave < 3; wave++) all.push(...(await players(sim, 6)));
    await sim.sleep(8000);
    expect(keys.map((key) => holdersOf(all, key).length)).toEqual(keys.map(() => 9));
  }));

test('one surviving copy is enough, and a goodbye hands over the only one', () =>
  run(async (sim) => {
    const keys = keysUpTo(10);
    const [a, b, c] = await players(sim, 3);
    await putAll(a, keys);
    await sim.sleep(500);
    for (const { peer } of [a, b]) sim.crash(peer);
    expect(await getAll(c, keys)).toEqual(keys);

    const options = { name: 'single', copies: { overlay: 1, group: 0 } };
    const first = await player(sim, options);
    await putAll(first, keys);
    const second = await player(sim, options);
    await first.peer.close();
    expect(await getAll(second, keys)).toEqual(keys);
  }));

test('a fast write lands though its writer crashes at once', () =>
  run(async (sim) => {
    const [a, b] = await players(sim, 4);
    a.store.assembly.parts.router.route = () => new Promise(() => undefined);
    await a.store.put('last words', bytesOf('rosebud'), { ack: 'fast' });
    sim.crash(a.peer);
    await sim.sleep(10_000);
    expect(textOf(await b.store.get('last words'))).toBe('rosebud');
  }));

test.each([
  ['one owner', 'shared', {}],
  ['two owners', 'new', {}],
  ['a rule', 'shared', { validate: () => true }],
])('a split and its healing end with one value, and the fork is reported: %s', (_, key, options) =>
  run(async (sim) => {
    const all = await players(sim, 6, options);
    const forks = [];
    for (const { store } of all)
      store.on('fork', ({ key, kept, lost }) => forks.push([key, textOf(kept), textOf(lost)]));
    await putAll(all[0], ['shared', 'untouched']);
    await sim.sleep(3000);
    sim.partition([all[0].peer, all[1].peer]);
    await sim.sleep(20_000);
    await Promise.all([all[0].store.put(key, bytesOf('left')), all[5].store.put(key, bytesOf('right'))]);
    sim.heal();
    await sim.sleep(40_000);
    const kept = textOf(await all[3].store.get(key));
    for (const read of ['safe', 'fast']) {
      for (const each of all) expect(await getAll(each, [key, 'untouched'], { read })).toEqual([kept, 'untouched']);
    }
    expect(new Set(forks.map(String))).toEqual(new Set([String([key, kept, kept === 'left' ? 'right' : 'left'])]));
  }),
);

test('the first back in an empty world is told that it is unknown, until enough are there', () =>
  run(async (sim) => {
    const [a, b, c] = await players(sim, 3);
    await putAll(a, ['block']);
    await sim.sleep(1000);
    for (const { peer } of [a, b, c]) sim.crash(peer);
    await sim.sleep(30_000);
    const stranger = await player(sim);
    expect(await codeOf(stranger.store.get('block'))).toBe('unknown');
    await stranger.peer.close();
    const { store } = await player(sim, {}, { as: a.peer });
    expect([await codeOf(store.get('block')), await codeOf(store.get('never'))]).toEqual(['unknown', 'unknown']);
    expect(textOf(await store.get('block', { read: 'fast' }))).toBe('block');
    await player(sim, {}, { as: b.peer });
    expect(await getAll({ store }, ['block', 'never'])).toEqual(['block', undefined]);
  }));

test('in doubt, a listing gives the copies at hand, and never says that there is nothing', () =>
  run(async (sim) => {
    const keysNear = async ({ store }, x) => (await store.near({ x, y: 0 }, 1)).map(({ key }) => key);
    const [a, b, c] = await players(sim, 3);
    await putAll(a, ['block']);
    await sim.sleep(1000);
    for (const { peer } of [a, b, c]) sim.crash(peer);
    await sim.sleep(30_000);
    const both = [await player(sim, {}, { as: a.peer }), await player(sim, { light: true })];
    for (const each of both)
      expect([await keysNear(each, 0), await codeOf(keysNear(each, 50))]).toEqual([['block'], 'unknown']);
    await player(sim, {}, { as: b.peer });
    await sim.sleep(1000);
    for (const each of both) expect(await keysNear(each, 50)).toEqual([]);
  }));

test('a keeper holds everything, and carries a world across its being empty', () =>
  run(async (sim) => {
    const options = { copies: { overlay: 3, group: 2 } };
    const keys = keysUpTo(20);
    const all = await players(sim, 6, options);
    await putAll(all[0], keys.slice(0, 10));
    const keeper = await player(sim, { ...options, keeper: true });
    await putAll(all[1], keys.slice(10));
    await sim.sleep(5000);
    expect(keeper.store.held.overlay).toBe(20);
    for (const { peer } of [...all, keeper]) sim.crash(peer);
    await sim.sleep(30_000);
    await player(sim, { ...options, keeper: true }, { as: keeper.peer });
    const newcomer = await player(sim, options);
    expect(await getAll(newcomer, [...keys, 'never'])).toEqual([...keys, undefined]);
    expect((await newcomer.store.near({ x: 0, y: 0 }, 1)).length).toBe(20);
  }));

test('a lone player goes on at once when the keeper has left', () =>
  run(async (sim) => {
    const keeper = await player(sim, { keeper: true });
    await putAll(keeper, ['block']);
    const heir = await player(sim);
    await keeper.peer.close();
    const leftAtMs = sim.nowMs;
    expect(await getAll(heir, ['block'])).toEqual(['block']);
    expect(sim.nowMs - leftAtMs).toBeLessThan(5000);
  }));

test('a full disk is reported and not counted, a wiped one is written again, and a damaged record is fetched', () =>
  run(async (sim) => {
    const all = await players(sim, 5, { copies: { overlay: 3, group: 0 } });
    const keys = keysUpTo(12);
    const errors = [];
    for (const { store } of all) store.on('error', ({ code }) => errors.push(code));
    sim.deviceOf(all[0].peer).isFull = true;
    await putAll(all[1], keys);
    await sim.sleep(10_000);
    // A spare copy may stay until the slow comparison comes to it.
    expect(Math.min(...keys.map((key) => holdersOf(all.slice(1), key).length))).toBe(3);
    const { peer, store } = all.slice(1).sort((a, b) => b.store.held.overlay - a.store.held.overlay)[0];
    const [{ contents }] = sim.deviceOf(peer).volumes;
    const { size } = contents;
    sim.deviceOf(peer).evict();
    await putAll(all[1], keys);
    await sim.sleep(2000);
    expect([errors, contents.size]).toEqual([['disk-full', 'disk-evicted'], size]);

    const { overlay: held } = store.held;
    for (const [name, bytes] of contents)
      contents.set(
        name,
        bytes.map((byte, index) => (index === 9 ? ~byte : byte)),
      );
    const back = await player(sim, { copies: { overlay: 3, group: 0 } }, { as: peer });
    await sim.sleep(20_000);
    expect(back.store.held.overlay).toBe(held);
    expect(await getAll(back, keys, { read: 'fast' })).toEqual(keys);
  }));

test('two peers on one disk count as one copy', () =>
  run(async (sim) => {
    const tabs = [{ peer: await sim.connect() }, { peer: await sim.connect() }];
    sim.deviceOf(tabs[1].peer).id = sim.deviceOf(tabs[0].peer).id;
    const both = await Promise.all(
      tabs.map(async ({ peer }) => ({ peer, store: await openStore(peer, { name: 'world' }) })),
    );
    const other = await player(sim);
    const keys = keysUpTo(10);
    await putAll(other, keys);
    await sim.sleep(3000);
    expect(keys.map((key) => [holdersOf(both, key).length, holdersOf([other], key).length])).toEqual(
      keys.map(() => [1, 1]),
    );
  }));
