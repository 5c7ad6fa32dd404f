// Groups keep their size and their copies as players come, move and crash.
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { bytesOf, holdersOf, player, players, textOf } from '../support/stores.js';

const run = (scenario) => simulate({ seed: 3, network: { rttMs: 60, jitterMs: 5 } }, scenario);
const idsOf = (some) => some.map(({ peer }) => peer.id).sort();
const groupsOf = (all) => [...new Set(all.map(({ store }) => String([...store.group.members].sort())))].sort();
const expectGroups = (all, groups) => expect(groupsOf(all)).toEqual(groups.map((group) => String(idsOf(group))).sort());
const holderIds = (all, key) => idsOf(holdersOf(all, key, 'copies'));

test('a crowd splits into its flocks, objects and movers follow, and a remnant merges, also without the hub', () =>
  run(async (sim) => {
    const atOf = (index) => ({ x: (index < 22 ? 0 : 1000) + (index % 5), y: index % 7 });
    // Most are light, which spares the test most of the ring's links.
    const options = (index) => ({ at: atOf(index), light: index % 4 !== 0 });
    const first = await player(sim, options(0));
    await first.store.put('east', bytesOf('old'), { at: { x: 990, y: 0 } });
    const all = [first, ...(await players(sim, 43, (index) => options(index + 1)))];
    await sim.sleep(12_000);
    const [west, east] = [all.slice(0, 22), all.slice(22)];
    expectGroups(all, [west, east]);
    expect(idsOf(east)).toEqual(expect.arrayContaining(holderIds(all, 'east')));
    expect(holderIds(all, 'east').length).toBe(6);
    expect(
      east[1].peer
        .links()
        .map((link) => link.peer)
        .sort(),
    ).toEqual(idsOf(east.filter((_, index) => index !== 1)));

    await first.store.put('east', bytesOf('new'));
    await sim.sleep(1000);
    const startMs = sim.nowMs;
    expect(textOf(await east[1].store.get('east', { read: 'fast' }))).toBe('new');
    expect(sim.nowMs - startMs).toBeLessThan(80);
    expect((await west[1].store.near({ x: 1000, y: 0 }, 20)).map(textOf)).toEqual(['new']);
    expect(textOf(await west[1].store.get('east'))).toBe('new');

    west[1].store.move({ x: 1001, y: 1 });
    await sim.sleep(7000);
    expectGroups(all, [west.filter((_, index) => index !== 1), [...east, west[1]]]);

    sim.stopHub();
    const head = east.find(({ peer }) => peer.id === east[0].store.group.superPeer);
    const staying = [...west, ...east.filter((each) => each !== head).slice(0, 8)];
    for (const each of all) if (!staying.includes(each)) sim.crash(each.peer);
    await sim.sleep(40_000);
    expectGroups(staying, [staying]);
    expect(holderIds(staying, 'east').length).toBe(6);
  }));

test('the member who offers most succeeds a super peer, and load follows what each offers', () =>
  run(async (sim) => {
    const capacityOf = (index) => (index < 4 ? 4 : 1) * 2 ** 20 + (index === 2 ? 1 : 0);
    const options = (index) => ({ capacity: capacityOf(index), copies: { group: 2, overlay: 3 } });
    const head = await player(sim, options(9));
    const all = await players(sim, 12, options);
    await sim.sleep(3000);
    sim.crash(head.peer);
    await sim.sleep(10_000);
    expectGroups(all, [all]);
    expect(new Set(all.map(({ store }) => store.group.superPeer))).toEqual(new Set([all[2].peer.id]));
    await Promise.all(Array.from({ length: 150 }, (_, index) => all[index % 12].store.put(`${index}`, bytesOf(''))));
    await sim.sleep(1000);
    for (const tier of ['group', 'overlay']) {
      const meanOf = (some) => some.reduce((sum, { store }) => sum + store.held[tier], 0) / some.length;
      expect(meanOf(all.slice(0, 4)) / meanOf(all.slice(4))).toBeGreaterThan(2);
    }
  }));
