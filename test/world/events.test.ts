// Events for one player, and for a circle.
import { expect, test } from 'vitest';
import { distance } from '../../src/space/geometry.js';
import { range } from '../support/messages.js';
import { enter, idsOf, inWorldSim, populate } from '../support/worlds.js';

const GRID = range(25).map((at) => ({ x: 20 + 85 * (at % 5) + (at % 3), y: 20 + 85 * Math.floor(at / 5) + (at % 4) }));
const LOSSY = { rttMs: 60, jitterMs: 20, loss: 0.1, duplicate: 0.05 };

test('a reliable broadcast reaches exactly those in its circle, once, near or far and under loss', () =>
  inWorldSim(async (sim) => {
    const players = await populate(sim, GRID);
    await sim.sleep(8000);
    sim.stopHub();
    sim.setNetwork(LOSSY);
    const circles = {
      near: { at: GRID[0], radius: 100 },
      far: { at: { x: 340, y: 320 }, radius: 120 },
      empty: { at: { x: 320, y: 320 }, radius: 5 },
      all: { at: GRID[0], radius: Infinity },
    };
    for (const [name, circle] of Object.entries(circles))
      players[0].world.broadcast(name, new Map([[1, name]]), { ...circle, reliable: true });
    await sim.sleep(4000);
    for (const [name, { at, radius }] of Object.entries(circles)) {
      const hearers = players.flatMap((player) =>
        player
          .saw('message')
          .filter((each) => each.name === name)
          .map(() => player),
      );
      expect(idsOf(hearers)).toEqual(idsOf(players.slice(1).filter((player) => distance(player, at) <= radius)));
    }
    expect(players[24].saw('message')[0]).toMatchObject({
      from: players[0].id,
      via: expect.any(String),
      data: expect.any(Map),
    });
  }));

test('a plain broadcast reaches the nimbus, also those without a link to the sender', () =>
  inWorldSim(
    async (sim) => {
      const players = await populate(
        sim,
        range(16).map((at) => ({ x: 100 + 9 * (at % 4), y: 100 + 9 * (at >> 2) + at / 9 })),
        { maxLinks: 12, maxLinksAsLeader: 0 },
      );
      const far = await enter(await sim.connect(), { x: 390, y: 390 });
      await sim.sleep(6000);
      expect(players[0].world.inspect().contacts.some(({ hops }) => hops > 0)).toBe(true);
      players[0].world.broadcast('wave');
      await sim.sleep(500);
      expect([...players, far].map((player) => player.saw('message').length)).toEqual([0, ...Array(15).fill(1), 0]);
    },
    { network: { rttMs: 60 } },
  ));

test('what is sent to one player arrives once and in order, wherever it is, or else the sender is told', () =>
  inWorldSim(async (sim) => {
    const players = await populate(sim, GRID.slice(0, 10));
    const [from, to] = [players[0], players[9]];
    await sim.sleep(8000);
    sim.setNetwork(LOSSY);
    for (const number of range(50)) {
      from.world.send(to.id, 'count', number);
      await sim.sleep(number % 10 === 0 ? 3000 : 20);
    }
    await sim.sleep(3000);
    expect(to.saw('message')).toEqual(range(50).map((data) => ({ from: from.id, name: 'count', data })));
    expect(from.saw('lost')).toEqual([]);
    sim.crash(to.peer);
    from.world.send(to.id, 'late');
    await sim.sleep(20_000);
    expect(from.saw('lost')).toEqual([{ to: to.id }]);
  }));
