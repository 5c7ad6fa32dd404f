// What a store does about peers that forge, replay or send nonsense.
import { concatBytes } from '@noble/hashes/utils.js';
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { makeLiar } from '../../bench/support/store-liar.js';
import { Random } from '../../src/base/random.js';
import { placeOfKey } from '../../src/overlay/ring.js';
import { ACCEPT, INSTALL, OFFER, PREPARE, READ, RELEASE, ROUND, WRITE } from '../../src/store/durable/protocol.js';
import { Body, idOf, parseEntry, trailAfter } from '../../src/store/entry.js';
import { FETCH, GATHER, PUSH } from '../../src/store/groups/protocol.js';
import { encode } from '../../src/wire/codec.js';
import { bytesOf, holdersOf, players, textOf } from '../support/stores.js';

const run = (scenario) => simulate({ seed: 4, network: { rttMs: 60 } }, scenario);

async function written({ store }, key, text, options) {
  await store.put(key, bytesOf(text), options);
  return store.assembly.client.lastSeen(key);
}

async function signedBy({ store, peer }, fields) {
  const body = encode(Body, { ...fields, writer: peer.player });
  return parseEntry(concatBytes(body, await store.assembly.parts.notary.attest('entry', idOf(body))));
}

/** By every way in which an entry can reach a holder. */
async function press(sim, { store, peer }, all, entry) {
  const { exchange, router } = store.assembly.parts;
  const { key, id } = entry;
  const holders = all.map((each) => each.peer.id);
  const write = { entry, certificate: peer.hub.credentials.certificate, voucher: undefined, isBlind: true };
  await router.route(placeOfKey(key), WRITE, write);
  await router.route(placeOfKey(key), OFFER, { entry });
  for (const to of holders.filter((holder) => holder !== peer.id)) {
    exchange.tell(to, PUSH, { entry });
    exchange.tell(to, RELEASE, { key, epoch: 2 ** 40 });
    await exchange.ask(to, INSTALL, {
      key,
      epoch: 2 ** 30,
      holders,
      ballot: 1,
      isCommitted: true,
      parcel: { id, entry },
    });
  }
  await sim.sleep(2000);
}

async function expectEverywhere(honest, key, text) {
  for (const { store } of honest) {
    for (const read of ['fast', 'parallel', 'safe']) expect(textOf(await store.get(key, { read }))).toBe(text);
  }
}

test('holders refuse old versions, undone deletes, other owners, strangers and broken rules', () =>
  run(async (sim) => {
    const all = await players(sim, 5, { validate: ({ entry }) => textOf(entry) !== 'cheat' });
    const [rogue, ...honest] = all;
    const old = await written(honest[0], 'house', 'hut');
    const latest = await written(honest[0], 'house', 'palace');
    const doomed = await written(honest[0], 'tree', 'oak');
    await honest[0].store.delete('tree');
    const open = await written(honest[0], 'board', 'fair', { writers: 'anyone' });
    const after = (entry, text) => ({
      ...entry,
      version: entry.version + 1,
      trail: trailAfter(entry),
      value: bytesOf(text),
    });
    const attempts = [
      old,
      doomed,
      await signedBy(rogue, after(latest, 'mine')),
      await signedBy(rogue, { ...after(latest, 'mine'), owner: rogue.peer.player }),
      await signedBy(rogue, after(open, 'cheat')),
      await signedBy(rogue, after(await signedBy(rogue, after(open, 'skipped')), 'cheat')),
    ];
    for (const entry of attempts) await press(sim, rogue, all, entry);
    await expectEverywhere(honest, 'house', 'palace');
    await expectEverywhere(honest, 'tree', undefined);
    await expectEverywhere(honest, 'board', 'fair');
  }));

test('a parallel read finds the one honest holder, and those who forge are reported', () =>
  run(async (sim) => {
    const all = await players(sim, 9);
    const entries = new Map([
      ['key', { first: await written(all[0], 'key', 'old'), latest: await written(all[0], 'key', 'new') }],
    ]);
    await sim.sleep(3000);
    const holders = all.filter(({ store }) => store.held.group > 0);
    const reader = all.slice(1).find((each) => !holders.includes(each));
    reader.store.assembly.parts.vault.setRecord('key', undefined);
    const lies = ['corrupt', 'corrupt', 'withhold', 'withhold', 'stale', 'stale'];
    holders.forEach((holder, index) => makeLiar(holder, lies[index], entries, new Random().seed(index)));
    const reported = new Set();
    reader.store.on('liar', ({ peer }) => reported.add(peer));
    expect(textOf(await reader.store.get('key', { read: 'parallel' }))).toBe('new');
    expect(reported).toEqual(new Set(holders.slice(0, 2).map(({ peer }) => peer.id)));
  }));

/** One member of the group has really missed the later versions, and another only serves the first. */
async function withLaggards(sim, texts, options = {}) {
  const all = await players(sim, 9, options);
  const first = await written(all[0], 'key', 'old');
  for (const text of texts) await written(all[0], 'key', text);
  await sim.sleep(texts.length > 1 ? 500 : 6000);
  const [late, liar] = holdersOf(all, 'key', 'copies');
  const reader = all.slice(1).find(({ store }) => store.held.group === 0);
  late.store.assembly.parts.vault.setCopy('key', first);
  liar.store.assembly.parts.exchange.serve(FETCH, () => ({ entry: first }));
  const reported = [];
  reader.store.on('liar', ({ peer }) => reported.push(peer));
  const read = async () => textOf(await reader.store.get('key', { read: 'parallel' }));
  return { all, first, late, liar, reported, read };
}

test.each([
  ['long ago', ['new']],
  ['twice just now', ['newer', 'new']],
])('of a key that changed %s, a late holder is put right, and one that stays stale is reported', (_, texts) =>
  run(async (sim) => {
    const { late, liar, reported, read } = await withLaggards(sim, texts);
    expect(await read()).toBe('new');
    await sim.sleep(500);
    expect(reported).toEqual([liar.peer.id]);
    expect(textOf(late.store.assembly.copies.current('key'))).toBe('new');
  }),
);

test('nobody can have a late holder reported by confirming its old copy', () =>
  run(async (sim) => {
    const { first, late, liar, reported, read } = await withLaggards(sim, ['newer', 'new'], { validate: () => true });
    const reading = read();
    for (let count = 0; count < 200; count++, await sim.sleep(10))
      liar.store.assembly.parts.exchange.tell(late.peer.id, PUSH, { entry: first });
    expect([await reading, reported]).toEqual(['new', [liar.peer.id]]);
  }));

test('a root that claims the key for itself while a holder is audited changes no parallel read', () =>
  run(async (sim) => {
    const { all, first, liar, read } = await withLaggards(sim, ['new']);
    const entry = await signedBy(liar, { ...first, owner: liar.peer.player, value: bytesOf('mine') });
    for (const { store } of all)
      store.assembly.parts.router.serve(READ, () => ({ refusal: undefined, parcel: { id: entry.id, entry } }));
    expect(await read()).toBe('new');
    await sim.sleep(500);
    expect(await read()).toBe('new');
  }));

test('damaged copies of real messages never throw, and the store goes on', () =>
  run(async (sim) => {
    const all = await players(sim, 4);
    const errors = [];
    const heard = [];
    for (const { peer } of all) peer.on('error', (error) => errors.push(error));
    const { connections } = all[1].peer;
    const deliver = connections.deliver.bind(connections);
    connections.deliver = (name, from, data) => (heard.push({ name, data: data.slice() }), deliver(name, from, data));
    await players(sim, 1);
    for (const { store } of all) {
      await store.put('noise', bytesOf('value'), { writers: 'anyone', ack: 'fast' });
      await Promise.all([store.get('noise', { read: 'parallel' }), store.get('noise'), store.near({ x: 0, y: 0 }, 1)]);
    }
    await sim.sleep(20_000);
    const random = new Random().seed(1);
    const rogue = await sim.connect();
    const samples = [...heard];
    for (let count = 0; count < 4000; count++) {
      const { name, data } = samples[random.below(samples.length)];
      const damaged = data.slice(0, random.next() < 0.1 ? random.below(data.length) : undefined);
      for (let flips = random.below(3); flips > 0; flips--) damaged[random.below(damaged.length)] = random.below(256);
      deliver(name, rogue.id, damaged);
      if (count % 100 === 0) await sim.sleep(50);
    }
    await sim.sleep(10_000);
    expect(errors).toEqual([]);
    expect(all[1].peer.dropped.malformed).toBeGreaterThan(100);
    await all[1].store.put('after', bytesOf('well'));
    expect(textOf(await all[2].store.get('after'))).toBe('well');
  }));

test('one asker has only so many listings gathered at once, and others are still served', () =>
  run(async (sim) => {
    const [greedy, modest, asked] = await players(sim, 3);
    await written(asked, 'tree', 'oak');
    const area = { at: { x: 0, y: 0 }, radius: 1, limit: 256, prefix: '' };
    const gather = ({ store }) => store.assembly.parts.exchange.ask(asked.peer.id, GATHER, area);
    await sim.sleep(3000);
    const flood = Promise.all(Array.from({ length: 200 }, () => gather(greedy)));
    expect(await gather(modest)).toHaveLength(1);
    const served = (await flood).filter(Boolean).length;
    expect(served).toBeLessThan(100);
    expect(asked.peer.dropped.overLimit).toBe(200 - served);
    expect(await gather(greedy)).toHaveLength(1);
  }));

test.each([
  ['a promise', PREPARE, (high) => ({ ballot: high })],
  ['a proposal', ACCEPT, (high) => ({ ballot: high })],
  ['an epoch', INSTALL, (high) => ({ epoch: high })],
])('%s with the highest number does not end a key', (_, procedure, fieldsFor) =>
  run(async (sim) => {
    const [rogue, ...honest] = await players(sim, 4);
    const { id } = await written(honest[0], 'house', 'hut');
    await sim.sleep(1000);
    const { exchange, notary, vault } = rogue.store.assembly.parts;
    const usual = { ...vault.records.get('house'), parcel: { id } };
    for (const high of [Number.MAX_SAFE_INTEGER, Math.floor(notary.dateMs / 1000) * ROUND]) {
      for (const { peer } of honest)
        await exchange.ask(peer.id, procedure as never, { ...usual, ...fieldsFor(high) } as never);
    }
    await rogue.peer.close();
    await written(honest[0], 'house', 'palace');
    expect(textOf(await honest[2].store.get('house'))).toBe('palace');
  }),
);

test.each([
  ['the highest version', () => ({ version: 2 ** 48 })],
  ['the highest version that is taken', (dateMs) => ({ version: dateMs })],
  ['a date in the far future', (dateMs) => ({ version: 20, writtenAtMs: 2 * dateMs })],
])('a jump to %s does not end a key that anyone may write', (_, fieldsAt) =>
  run(async (sim) => {
    const all = await players(sim, 4);
    const [rogue, ...honest] = all;
    const open = await written(honest[0], 'board', 'fair', { writers: 'anyone' });
    const trail = Array(12).fill(trailAfter(open)[0]);
    const fields = fieldsAt(rogue.store.assembly.parts.notary.dateMs);
    await press(sim, rogue, all, await signedBy(rogue, { ...open, trail, ...fields }));
    await rogue.peer.close();
    await written(honest[1], 'board', 'mended');
    expect(textOf(await honest[2].store.get('board'))).toBe('mended');
  }),
);
