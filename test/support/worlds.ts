// A small world, players who stand in it, and an oracle for whom they should sense.
import { t } from 'playmesh';
import { simulate } from 'playmesh/sim';
import { defineWorld, joinWorld } from 'playmesh/world';
import { expect } from 'vitest';
import { distance } from '../../src/space/geometry.js';
import { record } from './messages.js';

export const field = (changes = {}) =>
  defineWorld({ name: 'field', width: 400, height: 400, avatar: { hat: t.u8, heading: t.angle(8) }, ...changes });

export const inWorldSim = (scenario, options = {}) =>
  simulate({ seed: 1, network: { rttMs: 60, jitterMs: 5, loss: 0.01 }, timeLimitMs: 600_000, ...options }, scenario);

const EVENTS = ['enter', 'exit', 'message', 'lost', 'suspect', 'error', 'close'];

export async function enter(peer, at, { realm = field(), nimbus = 100, ...options } = {}) {
  const world = await joinWorld(peer, realm, { at, nimbus, ...options });
  const seen = Object.fromEntries(EVENTS.map((name) => [name, record(world, name)]));
  const player = {
    peer,
    id: peer.id,
    world,
    nimbus,
    ...at,
    saw: (name) => seen[name],
    go(to, how = 'move') {
      world[how](Object.assign(player, { x: to.x, y: to.y }));
    },
  };
  return player;
}

/** All at once, so that even the first do not know who is first. */
export const populate = (sim, places, options = {}) =>
  Promise.all(places.map(async (at) => enter(await sim.connect(), at, options)));

export const idsOf = (players) => players.map(({ id }) => id).sort();

export function expectOracle(players) {
  for (const player of players) {
    const inRange = players.filter((other) => other !== player && distance(player, other) <= player.nimbus);
    const listed = player.world.neighbors();
    expect(idsOf(listed)).toEqual(idsOf(inRange));
    for (const seen of listed)
      expect(
        distance(
          seen,
          players.find(({ id }) => id === seen.id),
        ),
      ).toBeLessThan(1.3);
  }
}

/** Everyone goes straight to its place in this time. */
export async function stroll(sim, players, places, ms) {
  for (let left = ms / 100; left > 0; left--) {
    await sim.sleep(100);
    players.forEach((player, at) => {
      const share = 1 / left;
      player.go(
        left === 1
          ? places[at]
          : { x: player.x + share * (places[at].x - player.x), y: player.y + share * (places[at].y - player.y) },
      );
    });
  }
}
