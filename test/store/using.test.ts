// What a game can ask of a store, and what it is told when it asks wrongly.
import { simulate } from 'playmesh/sim';
import { openStore } from 'playmesh/store';
import { expect, test } from 'vitest';
import { bytesOf, codeOf, player, players, textOf } from '../support/stores.js';

const run = (scenario) => simulate({ seed: 1, network: { rttMs: 60, jitterMs: 5, loss: 0.01 } }, scenario);

test.each([1, 2, 3])('a store works among %i', (count) =>
  run(async (sim) => {
    const all = await players(sim, count);
    const [{ store, peer }, { store: last }] = [all[0], all.at(-1)];
    expect(await last.get('sign')).toBeUndefined();
    const first = await store.put('sign', bytesOf('one'), { at: { x: 1, y: 2 } });
    expect(first).toMatchObject({ key: 'sign', version: 1, owner: peer.player, writer: peer.player });
    expect(textOf(await last.get('sign'))).toBe('one');
    await store.put('sign', bytesOf('two'), { ack: 'fast' });
    await store.put('sign', bytesOf('three'), { ack: 'fast' });
    expect(textOf(await store.get('sign', { read: 'fast' }))).toBe('three');
    expect(await store.get('sign')).toMatchObject({ version: 3, at: { x: 1, y: 2 } });
    await sim.sleep(500);
    for (const read of ['fast', 'parallel']) expect(textOf(await last.get('sign', { read }))).toBe('three');
    expect([await store.delete('sign'), await store.delete('sign')]).toEqual([true, false]);
    await sim.sleep(500);
    for (const read of ['fast', 'parallel', 'safe']) expect(await last.get('sign', { read })).toBeUndefined();
    await Promise.all(all.map(({ peer }) => peer.close()));
    expect(await codeOf(store.get('sign'))).toBe('closed');
  }),
);

test('of many who grab one chest at once, one gets it, and a counter misses nobody', () =>
  run(async (sim) => {
    const all = await players(sim, 14);
    await all[0].store.put('chest', bytesOf('gold'), { writers: 'anyone' });
    const grabs = await Promise.all(
      all.map(({ store, peer }) =>
        store.update('chest', (chest) => (textOf(chest) === 'gold' ? bytesOf(peer.id) : undefined)),
      ),
    );
    const winners = all.filter((_, index) => grabs[index].written);
    expect(winners.length).toBe(1);
    expect(grabs.map(({ entry }) => textOf(entry))).toEqual(all.map(() => winners[0].peer.id));

    const add = (entry) => Uint8Array.of((entry?.value[0] ?? 0) + 1);
    const counts = await Promise.all(all.map(({ store }) => store.update('count', add, { writers: 'anyone' })));
    const inOrder = counts.map(({ entry }) => entry).sort((a, b) => a.version - b.version);
    expect(inOrder.map(({ value }) => value[0])).toEqual(all.map((_, index) => index + 1));
    expect(inOrder.at(-1).earlierWriters).toEqual(
      inOrder
        .slice(1, -1)
        .map(({ writer }) => writer)
        .reverse(),
    );
  }));

test('watchers hear of writes, deletes and expiry, and near lists what is live', () =>
  run(async (sim) => {
    const [a, b] = await players(sim, 3);
    const heard = [];
    await a.store.put('torch', bytesOf('lit'));
    const stop = b.store.watch('torch', (entry) => heard.push(textOf(entry)));
    await sim.sleep(1000);
    await a.store.delete('torch');
    await sim.sleep(20_000);
    await a.store.put('torch', bytesOf('relit'), { lifetimeMs: 3000, at: { x: 3, y: 0 } });
    for (const x of [9, 1, 50]) await a.store.put(`stone ${x}`, bytesOf(''), { at: { x, y: 0 } });
    const near = async (options) => (await b.store.near({ x: 0, y: 0 }, 10, options)).map(({ key }) => key);
    expect(await near()).toEqual(['stone 1', 'torch', 'stone 9']);
    expect(await near({ limit: 1 })).toEqual(['stone 1']);
    await sim.sleep(3000);
    expect(await near()).toEqual(['stone 1', 'stone 9']);
    expect(await b.store.get('torch')).toBeUndefined();
    stop();
    await a.store.put('torch', bytesOf('unseen'));
    await sim.sleep(1000);
    expect(heard).toEqual(['lit', undefined, 'relit', undefined]);
  }));

test('an encrypted value is its owner’s alone, also after a reload', () =>
  run(async (sim) => {
    const [a, b] = await players(sim, 3);
    expect(textOf(await a.store.put('diary', bytesOf('dear diary'), { encrypt: true }))).toBe('dear diary');
    await a.store.put('diary', bytesOf('dear diary, again'));
    const seen = await b.store.get('diary');
    expect(seen.encrypted).toBe(true);
    expect(textOf(seen)).not.toContain('diary');
    const { store } = await player(sim, {}, { as: a.peer });
    expect(textOf(await store.get('diary'))).toBe('dear diary, again');
  }));

test('each mistake has its own code', () =>
  run(async (sim) => {
    const validate = ({ entry }) => textOf(entry) !== 'cheat';
    const [a, b] = await players(sim, 3, { quota: 20_000, validate });
    const value = bytesOf('fine');
    await a.store.put('mine', value);
    const codes = await Promise.all(
      [
        a.store.put('k'.repeat(257), value),
        a.store.put('big', new Uint8Array(256 * 1024 + 1)),
        a.store.put('much', new Uint8Array(21_000)),
        a.store.put('mine', bytesOf('cheat')),
        b.store.put('mine', value, { writers: 'anyone' }),
        b.store.delete('mine'),
        b.store.put(`${a.peer.player}/unborn`, value),
        a.store.put('text', 'not bytes'),
        a.store.put('nowhere', value, { at: { x: NaN, y: 0 } }),
        a.store.get('mine', { read: 'quick' }),
        openStore(a.peer, { name: 'world' }),
        openStore(a.peer, { name: 'other', signal: AbortSignal.abort() }),
      ].map(codeOf),
    );
    expect(codes).toEqual([
      ...['key-too-long', 'too-large', 'over-quota', 'invalid-write', 'forbidden', 'forbidden', 'forbidden'],
      ...['bad-option', 'bad-option', 'bad-option', 'bad-option', 'aborted'],
    ]);
    expect((await b.store.get('mine')).version).toBe(1);
  }));

test('an async rule allows nothing, and is reported', () =>
  run(async (sim) => {
    const { store } = await player(sim, { validate: async () => false });
    const errors = [];
    store.on('error', ({ message }) => errors.push(message));
    expect(await codeOf(store.put('key', bytesOf('value')))).toBe('invalid-write');
    expect(errors[0]).toContain('true or false at once');
  }));

test('a quota grows with what a player holds for others', () =>
  run(async (sim) => {
    const [a, b] = await players(sim, 3, { quota: 20_000 });
    const value = new Uint8Array(15_000);
    await a.store.put('first', value);
    expect(await codeOf(a.store.put('second', value))).toBe('over-quota');
    await b.store.put('theirs', value);
    await sim.sleep(500);
    await a.store.put('second', value);
    expect(await codeOf(a.store.put('third', value))).toBe('over-quota');
    await a.store.delete('first');
    await a.store.put('third', value);
  }));
