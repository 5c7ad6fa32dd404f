// Shrinking, aggregators and zones.
import { describe, expect, test } from 'vitest';
import { distance } from '../../src/space/geometry.js';
import { SHAPES, tilingOf } from '../../src/space/tilings.js';
import { range } from '../support/messages.js';
import { enter, expectOracle, field, idsOf, inWorldSim, populate, stroll } from '../support/worlds.js';

/** Evenly over a disc, like the seeds of a sunflower. */
const disc = (count, radius, middle = 200) =>
  range(count).map((at) => {
    const out = radius * Math.sqrt((at + 0.5) / count);
    return { x: middle + out * Math.cos(2.4 * at), y: middle + out * Math.sin(2.4 * at) };
  });
const leadersOf = (players) => players.filter(({ world, id }) => world.leader === id);
const mostLinks = (players) => Math.max(...players.map(({ peer }) => peer.links().length));

test('a nimbus shrinks to respect the link limit, keeps the nearest, and grows back', () =>
  inWorldSim(async (sim) => {
    const players = await populate(sim, disc(30, 40), { realm: field({ crowds: 'shrink' }), maxLinks: 14 });
    await sim.sleep(8000);
    expect([mostLinks(players) <= 14, leadersOf(players)]).toEqual([true, []]);
    for (const player of players) {
      const nearest = players.toSorted((a, b) => distance(a, player) - distance(b, player)).slice(1, 9);
      expect(player.world.nimbus).toBeLessThan(60);
      expect(idsOf(player.world.neighbors())).toEqual(expect.arrayContaining(idsOf(nearest)));
    }
    await Promise.all(players.splice(8).map(({ world }) => world.leave()));
    await sim.sleep(10_000);
    expect(players.map(({ world }) => world.nimbus)).toEqual(Array(8).fill(100));
    expectOracle(players);
  }));

test('a link stays while either end needs it', () =>
  inWorldSim(async (sim) => {
    await populate(
      sim,
      [100, 130, 160].flatMap((x) => [170, 200, 230].map((y) => ({ x, y }))),
      { nimbus: 10 },
    );
    const keen = await enter(await sim.connect(), { x: 60, y: 200 }, { nimbus: 150 });
    const dim = await enter(await sim.connect(), { x: 70, y: 200 }, { nimbus: 10 });
    const isLinked = () => dim.peer.links().some(({ peer }) => peer === keen.id);
    await stroll(sim, [dim], [{ x: 200, y: 200 }], 5000);
    await sim.sleep(10_000);
    expect(isLinked()).toBe(true);
    keen.world.setSenses({ nimbus: 10 });
    await sim.sleep(6000);
    expect(isLinked()).toBe(false);
  }));

describe('aggregators', () => {
  async function crowd(sim) {
    const capable = await populate(sim, disc(6, 30), { maxLinks: 12 });
    const weak = await populate(sim, disc(30, 40), { maxLinks: 12, maxLinksAsLeader: 0 });
    await sim.sleep(10_000);
    return { players: [...capable, ...weak], capable };
  }

  test('show a crowd in full within the link limit, are replaced when they crash, and step down when it is over', () =>
    inWorldSim(async (sim) => {
      const { players, capable } = await crowd(sim);
      const leaders = leadersOf(players);
      expect([1, 2]).toContain(leaders.length);
      expect(capable).toEqual(expect.arrayContaining(leaders));
      const others = players.filter((player) => player !== leaders[0]);
      expect(mostLinks(players.filter((player) => !leaders.includes(player)))).toBeLessThanOrEqual(12);
      expectOracle(players);
      const exitsBefore = others.map((player) => player.saw('exit').length);
      sim.stopHub();
      sim.crash(leaders[0].peer);
      await sim.sleep(8000);
      others.forEach((player, at) => {
        const exits = idsOf(player.saw('exit').slice(exitsBefore[at]));
        expect(others.filter((other) => distance(other, player) < 15 && exits.includes(other.id))).toEqual([]);
        expect(idsOf(others)).toContain(player.world.leader);
      });
      expectOracle(others);
      const staying = [...leadersOf(others), ...others.slice(-5)];
      await Promise.all(others.filter((player) => !staying.includes(player)).map(({ world }) => world.leave()));
      await sim.sleep(12_000);
      expect(staying.map(({ world }) => world.leader)).toEqual(staying.map(() => undefined));
      expectOracle(staying);
    }));

  test('that misplace players are noticed, and left', () =>
    inWorldSim(async (sim) => {
      const { players } = await crowd(sim);
      const [liar] = leadersOf(players);
      const { overlay } = liar.world;
      const encode = overlay.ties.encode.bind(overlay.ties);
      const shifted = (message) =>
        message.handle > 0 && message.news
          ? { ...message, news: { ...message.news, x: message.news.x + 30 } }
          : message;
      overlay.ties.encode = (frame) => encode({ ...frame, messages: frame.messages.map(shifted) });
      const honest = players.filter((player) => player !== liar);
      const members = honest.filter(({ world }) => world.leader === liar.id);
      expect(members.length).toBeGreaterThan(5);
      await stroll(
        sim,
        honest,
        honest.map(({ x, y }) => ({ x, y: y + 5 })),
        1000,
      );
      await sim.sleep(8000);
      // Members whose neighbours all have another leader cannot tell whose lies these are, and only leave.
      const accusers = honest.filter((player) => player.saw('suspect').length > 0);
      expect(accusers.length).toBeGreaterThan(members.length / 2);
      for (const player of accusers) expect(player.saw('suspect')).toEqual([{ peer: liar.id, reason: 'forgery' }]);
      expect(idsOf(members.filter(({ world }) => world.leader === liar.id))).toEqual([]);
      overlay.run(() => accusers.forEach(({ id }) => overlay.ties.ensure(id)));
      await sim.sleep(1000);
      expect(idsOf(accusers.filter(({ world }) => world.overlay.ties.find(liar.id)))).toEqual([]);
    }));
});

test.each(SHAPES)('each %s zone has one manager, through handovers and a crash', (shape) =>
  inWorldSim(async (sim) => {
    const tiling = tilingOf(shape, 140);
    const zoneOf = (player) => JSON.stringify(tiling.centreOf(player));
    // Away from the borders, where a player may stay with its old manager.
    const inward = (places) =>
      places.map((at) => ({
        x: 0.75 * at.x + 0.25 * tiling.centreOf(at).x,
        y: 0.75 * at.y + 0.25 * tiling.centreOf(at).y,
      }));
    const players = await populate(sim, inward(disc(18, 130)), { realm: field({ zones: { shape, size: 140 } }) });
    const expectOrder = () => {
      const managers = leadersOf(players);
      expect(managers.map(zoneOf).sort()).toEqual([...new Set(players.map(zoneOf))].sort());
      for (const player of players)
        expect(player.world.leader).toBe(managers.find((each) => zoneOf(each) === zoneOf(player)).id);
      expectOracle(players);
    };
    await sim.sleep(8000);
    expectOrder();
    sim.stopHub();
    await stroll(sim, players, inward(disc(18, 130).reverse()), 10_000);
    await sim.sleep(5000);
    expectOrder();
    const busiest = leadersOf(players).sort((a, b) => b.peer.links().length - a.peer.links().length)[0];
    sim.crash(players.splice(players.indexOf(busiest), 1)[0].peer);
    await sim.sleep(9000);
    expectOrder();
  }),
);
