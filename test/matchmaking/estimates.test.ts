// What else the latency estimates choose, and what serving in a ring may cost a match.
import { defineGame, t } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import { defineQueue, findMatch, inspectRing } from 'playmesh/matchmaking';
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { Surveyor } from '../../src/latency/surveyor.js';
import { connectMany, seek, until } from '../support/queues.js';

test('links alone teach a peer the round trip between two others, and so which relay to ask first', () => {
  // The second is nearest to the first, but lies the wrong way for reaching the last.
  const places = [0, -20, 40, 100, 120];
  const network = (from, to) => ({ rttMs: 4 + Math.abs(places[from] - places[to]) });
  return simulate({ seed: 1, network }, async (sim) => {
    const peers = await connectMany(sim, places.length);
    const [self, behind, between, , target] = peers;
    for (const peer of peers) peer.channel('c').on('message', () => undefined);
    for (const peer of peers)
      for (const { id } of peers) if (id !== peer.id) void peer.channel('c').send(id, Uint8Array.of(1));
    await sim.sleep(3000);
    const relays = () => self.connections.relays.candidates(target.id, () => 0);
    expect(relays()[0]).toBe(behind.id);
    for (const peer of peers) new Surveyor(peer);
    await sim.sleep(60_000);
    expect(relays().at(-1)).toBe(behind.id);
    expect(Math.abs(self.connections.foresee(between.id, target.id) - 84)).toBeLessThan(15);
  });
});

test('a coordinator that plays gives up its desk when its machine is strained, and an idle one does not', () =>
  simulate({ seed: 1, network: { rttMs: 40 } }, async (sim) => {
    const game = defineGame({
      name: 'idle',
      maxPlayers: 2,
      input: { go: t.bool },
      state: { n: t.u32 },
      step: (state) => void state.n++,
    });
    const queue = defineQueue({ name: 'q', players: 2 });
    const [first, second] = await connectMany(sim, 2);
    const search = seek(sim, first, queue);
    await sim.sleep(1000);
    const found = await findMatch(second, queue);
    await until(sim, 5000, () => search.found && inspectRing(first, queue).members.length === 2);
    const strain = async () => {
      for (let hiccup = 0; hiccup < 16; hiccup++) {
        sim.suspend(first, 600);
        await sim.sleep(700);
      }
    };
    await strain();
    expect(inspectRing(first, queue).role).toBe('coordinator');
    for (const match of await Promise.all(
      [first, second].map((peer) => joinMatch(peer, game, { ...found, input: () => ({}) })),
    )) {
      // So much strain may cost the match too.
      match.on('error', () => undefined);
    }
    await strain();
    expect(inspectRing(second, queue).role).toBe('coordinator');
  }));
