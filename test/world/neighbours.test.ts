// Whom the players of a world sense and keep, against oracles, as they come, move, fail and are split.
import { describe, expect, test } from 'vitest';
import { Random } from '../../src/base/random.js';
import { LAYOUTS, touchingCells } from '../support/layouts.js';
import { enter, expectOracle, field, idsOf, inWorldSim, populate, stroll } from '../support/worlds.js';

function scatter(seed, count, side = 400) {
  const random = new Random().seed(seed);
  return Array.from({ length: count }, () => ({ x: random.below(side), y: random.below(side) }));
}

describe('neighbours are those of a brute-force oracle', () => {
  test.each(Object.entries(LAYOUTS).map((layout, seed) => [...layout, seed] as const))(
    'after walking to a layout: %s',
    (_, places, seed) =>
      inWorldSim(
        async (sim) => {
          const players = await populate(sim, scatter(seed, places.length));
          await stroll(sim, players, places, 5000);
          await sim.sleep(10_000);
          expectOracle(players);
          for (const player of players) {
            const enclosing = player.world.inspect().contacts.filter((contact) => contact.enclosing);
            expect(idsOf(enclosing)).toEqual(idsOf(touchingCells(player, players, field())));
          }
        },
        { seed },
      ),
  );

  test('when forty join on one spot and then scatter', () =>
    inWorldSim(async (sim) => {
      const players = await populate(sim, Array(40).fill({ x: 200, y: 200 }));
      await sim.sleep(4000);
      expectOracle(players);
      await stroll(sim, players, scatter(1, 40), 4000);
      await sim.sleep(2000);
      expectOracle(players);
    }));

  test.each([true, false])('after a teleport across a long map (the hub is up: %s)', (hasHub) =>
    inWorldSim(async (sim) => {
      const places = Array.from({ length: 20 }, (_, at) => ({ x: 70 * at, y: 50 * (at % 2) }));
      const players = await populate(sim, places, { realm: field({ width: 1400 }) });
      await sim.sleep(12_000);
      if (!hasHub) sim.stopHub();
      players[0].go({ x: 1300, y: 10 }, hasHub ? 'move' : 'teleport');
      await sim.sleep(hasHub ? 3000 : 14_000);
      expectOracle(players);
    }),
  );

  test('when a third crash with the hub down, and then the rest move', () =>
    inWorldSim(async (sim) => {
      const players = await populate(sim, scatter(2, 24));
      await sim.sleep(4000);
      sim.stopHub();
      for (const { peer } of players.splice(0, 8)) sim.crash(peer);
      await sim.sleep(7000);
      expectOracle(players);
      await stroll(sim, players, scatter(3, 16), 6000);
      await sim.sleep(2000);
      expectOracle(players);
    }));

  test.each([
    [8000, false],
    [25_000, true],
  ])('after a split of %i ms (the hub is up: %s)', (ms, hasHub) =>
    inWorldSim(async (sim) => {
      const players = await populate(sim, scatter(4, 14));
      const [some, rest] = [players.slice(0, 6), players.slice(6)];
      await sim.sleep(4000);
      if (!hasHub) sim.stopHub();
      sim.partition(some.map(({ peer }) => peer));
      await sim.sleep(ms);
      for (const side of [some, rest]) expectOracle(side);
      sim.heal();
      await sim.sleep(hasHub ? 20_000 : 6000);
      expectOracle(players);
    }),
  );

  test('after a reload, a frozen tab, and with two who cannot connect directly', () =>
    inWorldSim(async (sim) => {
      const players = await populate(sim, scatter(5, 6, 120));
      sim.block(players[2].peer, players[3].peer);
      sim.suspend(players[1].peer, 20_000);
      players[0] = await enter(await sim.connect({ as: players[0].peer }), { x: 60, y: 60 });
      await sim.sleep(28_000);
      await stroll(sim, players, scatter(6, 6, 120), 2000);
      await sim.sleep(2000);
      expectOracle(players);
    }));
});

test('enter and exit agree with the list, and come at once for a player who joins or leaves', () =>
  inWorldSim(async (sim) => {
    const [stays, walks] = await populate(sim, [
      { x: 50, y: 50 },
      { x: 300, y: 50 },
    ]);
    const visitor = await enter(await sim.connect(), { x: 60, y: 60 }, { avatar: { hat: 3 } });
    await sim.sleep(400);
    expect(stays.saw('enter')).toMatchObject([{ id: visitor.id, x: 60, y: 60, avatar: { hat: 3, heading: 0 } }]);
    expect(idsOf(visitor.saw('enter'))).toEqual([stays.id]);
    visitor.world.move(visitor, { heading: Math.PI });
    await sim.sleep(400);
    expect(stays.world.neighbors()[0].avatar).toEqual({
      hat: 3,
      heading: expect.toSatisfy((value) => Math.abs(value) === Math.PI),
    });
    await visitor.world.leave();
    await sim.sleep(200);
    expect([stays.saw('exit'), visitor.saw('close').length, visitor.world.neighbors()]).toEqual([
      [{ id: visitor.id }],
      1,
      [],
    ]);
    await stroll(sim, [walks], [{ x: 100, y: 50 }], 4000);
    await stroll(sim, [walks], [{ x: 300, y: 50 }], 4000);
    const again = await enter(visitor.peer, { x: 40, y: 40 });
    await sim.sleep(400);
    expect(stays.saw('enter').map(({ id }) => id)).toEqual([visitor.id, walks.id, again.id]);
    expect(stays.saw('exit').map(({ id }) => id)).toEqual([visitor.id, walks.id]);
  }));

test('a straight walk costs no more than standing, and a player who stops calling move is seen to stop', () =>
  inWorldSim(
    async (sim) => {
      const [watcher, walker] = await populate(sim, [
        { x: 200, y: 200 },
        { x: 150, y: 200 },
      ]);
      const costOf = async (action) => {
        const before = sim.traffic(walker.peer).bytesSent;
        await action;
        return sim.traffic(walker.peer).bytesSent - before;
      };
      await sim.sleep(5000);
      const standing = await costOf(sim.sleep(20_000));
      expect(await costOf(stroll(sim, [walker], [{ x: 250, y: 200 }], 20_000))).toBeLessThan(1.5 * standing);
      expect(watcher.world.neighbors()).toMatchObject([{ x: expect.closeTo(250, 0), vx: expect.closeTo(5, 1) }]);
      await sim.sleep(1000);
      expect(watcher.world.neighbors()).toMatchObject([{ x: 250, vx: 0 }]);
    },
    { network: { rttMs: 60 } },
  ));

test('A senses B only within its own nimbus and the aura of B, for each sense, as both change', () =>
  inWorldSim(async (sim) => {
    const realm = field({ senses: ['sight', 'radar'] });
    // Others stand between the two, so that they do not keep each other as enclosing neighbours.
    await populate(
      sim,
      [100, 140, 180].flatMap((x) => [170, 200, 230].map((y) => ({ x, y }))),
      { realm, nimbus: 20 },
    );
    const a = await enter(await sim.connect(), { x: 60, y: 200 }, { realm, nimbus: { sight: 50 } });
    const b = await enter(await sim.connect(), { x: 220, y: 200 }, { realm, nimbus: 10 });
    const steps = [
      [a, { nimbus: { radar: 200 } }, ['radar']],
      [a, { nimbus: { sight: 170 } }, ['sight', 'radar']],
      [b, { aura: { sight: 0 } }, ['radar']],
      [b, { aura: { radar: 150 } }, undefined],
      [b, { aura: Infinity }, ['sight', 'radar']],
      [a, { nimbus: 100 }, undefined],
    ] as const;
    for (const [player, senses, expected] of steps) {
      player.world.setSenses(senses);
      await sim.sleep(4000);
      expect(a.world.neighbors().find(({ id }) => id === b.id)?.senses).toEqual(expected);
      expect(b.world.neighbors()).toEqual([]);
    }
  }));
