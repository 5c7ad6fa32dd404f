// Objects that lie in a world and are kept in a store.
import { openStore } from 'playmesh/store';
import { openObjects } from 'playmesh/world';
import { expect, test } from 'vitest';
import { distance } from '../../src/space/geometry.js';
import { range, record } from '../support/messages.js';
import { enter, field, inWorldSim, stroll } from '../support/worlds.js';

const realm = field({ width: 1200 });
const ids = (objects) => objects.map(({ id }) => id);

async function settler(sim, at, options = {}) {
  const peer = await sim.connect();
  const [player, store] = await Promise.all([enter(peer, at, { realm }), openStore(peer, { name: 'field', at })]);
  const objects = openObjects(player.world, store, options);
  const seen = Object.fromEntries(['appear', 'change', 'vanish', 'error'].map((name) => [name, record(objects, name)]));
  return Object.assign(player, { store, objects, seen });
}

async function settle(sim, places, options = {}) {
  const players = [];
  for (const at of places) players.push(await settler(sim, at, options));
  await sim.sleep(3000);
  return players;
}

const AROUND = [100, 130, 160, 190].map((x) => ({ x, y: 100 + (x % 7) }));

test('those in range see an object come, change and go, and exactly one gets the chest', () =>
  inWorldSim(async (sim) => {
    const [far, ...near] = await settle(sim, [{ x: 900, y: 100 }, ...AROUND]);
    const chest = { kind: 'chest', at: { x: 150, y: 120 }, data: { gold: 5 } };
    expect([await far.objects.place('a', chest), await near[0].objects.place('a', chest)]).toEqual([true, false]);
    await sim.sleep(1500);
    for (const { objects } of near)
      expect(objects.list()).toMatchObject([{ id: 'a', x: 150, data: { gold: 5 }, owner: far.peer.player }]);
    const grab = ({ objects, id }) => objects.update('a', ({ data }) => (data.gold ? { data: { by: id } } : undefined));
    const won = await Promise.all(near.map(grab));
    await sim.sleep(1000);
    expect(won.filter(Boolean)).toHaveLength(1);
    for (const { seen } of near) expect(seen.change.at(-1).data).toEqual({ by: near[won.indexOf(true)].id });
    // By now nobody watches it but the peer in whose cell it lies, and this writer gives no notice.
    await sim.sleep(14_000);
    await far.store.delete('object:a');
    await sim.sleep(1500);
    for (const { seen } of near) expect(seen.vanish).toEqual([{ id: 'a' }]);
    expect([far.seen.appear, [far, ...near].flatMap(({ seen }) => seen.error)]).toEqual([[], []]);
  }));

test('a writer finds its own change in the list as soon as the write resolves', () =>
  inWorldSim(async (sim) => {
    const { objects } = await settler(sim, AROUND[0]);
    await objects.place('a', { kind: 'block', at: AROUND[1], data: 1 });
    expect(objects.list()).toMatchObject([{ id: 'a', data: 1 }]);
    await objects.update('a', () => ({ data: 2 }));
    expect(objects.list()).toMatchObject([{ id: 'a', data: 2 }]);
    await objects.remove('a');
    expect(objects.list()).toEqual([]);
  }));

test('a behavior runs on the nearest player alone, and only that role moves with the border or a crash', () =>
  inWorldSim(async (sim) => {
    const step = ({ data }, { players }) => ({ data: { steps: data.steps + 1, nearest: players[0].id } });
    const players = await settle(sim, AROUND, { behaviors: { clock: { everyMs: 500, step } } });
    const holders = () => players.map(({ store }) => store.assembly.parts.vault.records.get('object:a')?.epoch);
    const expectSteward = async (steward, all) => {
      const before = steward.objects.list()[0].data.steps;
      await sim.sleep(4000);
      expect(all.filter(({ objects }) => objects.runsHere('a'))).toEqual([steward]);
      for (const { objects } of all) {
        const [{ writer, data }] = objects.list();
        expect([writer, data.nearest]).toEqual([steward.peer.player, steward.id]);
        expect(data.steps - before).toSatisfy((steps) => steps >= 3 && steps <= 8);
      }
    };
    await players[3].objects.place('a', { kind: 'clock', at: { x: 110, y: 100 }, data: { steps: 0 } });
    await sim.sleep(2000);
    await expectSteward(players[0], players);
    const before = holders();
    await stroll(sim, [players[0]], [{ x: 60, y: 100 }], 2000);
    await expectSteward(players[1], players);
    expect(holders()).toEqual(before);
    sim.crash(players[1].peer);
    await sim.sleep(12_000);
    players[2].go({ x: 150, y: 100 });
    await expectSteward(players[2], players.toSpliced(1, 1));
  }));

test('objects stream in nearest first, coarse before fine, and ahead of the player', () =>
  inWorldSim(async (sim) => {
    const [builder] = await settle(sim, AROUND.slice(0, 2));
    const block = (id, at) =>
      builder.objects.place(id, { kind: 'block', at, detail: new Uint8Array(2000).fill(at.x % 256) });
    await Promise.all(range(30).map((at) => block(`pile ${at}`, { x: 500 + 3 * at, y: 300 })));
    await Promise.all(range(8).map((at) => block(`road ${at}`, { x: 720 + 40 * at, y: 300 })));
    const walker = await settler(sim, { x: 500, y: 300 });
    await sim.sleep(5000);
    expect(ids(walker.seen.appear)).toEqual(range(30).map((at) => `pile ${at}`));
    expect(walker.seen.appear.filter(({ detail }) => detail)).toEqual([]);
    expect(walker.objects.list().map(({ detail }) => detail?.[0])).toEqual(
      range(30).map((at) => (3 * at <= 50 ? (500 + 3 * at) % 256 : undefined)),
    );

    const gaps = [];
    walker.objects.on('appear', (object) => gaps.push([distance(object, walker), object.detail !== undefined]));
    const detailGaps = [];
    walker.objects.on('change', (object) => object.id.startsWith('road') && detailGaps.push(distance(object, walker)));
    await stroll(sim, [walker], [{ x: 1000, y: 300 }], 10_000);
    // Each is there the moment that it comes into range, and its detail before it is needed.
    expect(gaps.map(([gap]) => gap > 88)).toEqual(Array(8).fill(true));
    expect(gaps.filter(([, hasDetail]) => hasDetail).length + detailGaps.filter((gap) => gap > 50).length).toBe(8);
  }));

test('mistakes are named, and neither a throwing behavior nor a foreign entry stops the rest', () =>
  inWorldSim(async (sim) => {
    const step = () => {
      throw new Error('on purpose');
    };
    const [{ objects, store, seen, world }] = await settle(sim, AROUND.slice(0, 1), {
      behaviors: { bomb: { everyMs: 60_000, step } },
    });
    const [at] = AROUND;
    await expect(objects.place('a', { kind: 'a', at: { x: -1, y: 0 } })).rejects.toMatchObject({ code: 'bad-option' });
    await expect(objects.place('a', { kind: 'a', at, data: new Uint8Array(2000) })).rejects.toMatchObject({
      code: 'too-large',
    });
    await expect(objects.place('a', { kind: 'a', at, detail: new Uint8Array(300_000) })).rejects.toMatchObject({
      code: 'too-large',
    });
    expect([
      await objects.update('none', () => ({})),
      await objects.remove('none'),
      await objects.setDetail('none', 1),
    ]).toEqual([false, false, false]);
    await store.put('object:junk', Uint8Array.of(9, 9), { at });
    await objects.place('b', { kind: 'bomb', at });
    await objects.place('c', { kind: 'spark', at, lifetimeMs: 5000 });
    await objects.update('c', () => ({ data: 1 }));
    await sim.sleep(62_000);
    expect([ids(objects.list()), seen.error]).toMatchObject([['b'], [{ code: 'hook-threw' }]]);
    await world.leave();
    await sim.sleep(200);
    await expect(objects.remove('b')).rejects.toMatchObject({ code: 'closed' });
  }));
