// Ends that not everyone sees, or sees alike.
import { t } from 'playmesh';
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { disagreement, players, sit } from '../support/tally.js';

const run = (scenario) => simulate({ seed: 1, network: { rttMs: 80, jitterMs: 5 } }, scenario);
const endsAt =
  (last) =>
  (state, _inputs, { tick, end }) =>
    tick === last && end(state.sum);

test('a difference after the last checkpoint is named before the match closes', () =>
  run(async (sim) => {
    const faulty = (state, inputs, context) => (
      context.tick === 98 && state.sum++,
      endsAt(110)(state, inputs, context)
    );
    const group = await players(sim, 2, { game: (seat) => ({ also: seat === 1 ? faulty : endsAt(110) }) });
    await sim.sleep(4000);
    for (const { saw } of group) {
      expect([saw('desync'), saw('end').length, saw('close').length]).toEqual([[{ tick: 98, paths: ['sum'] }], 1, 1]);
    }
  }));

test('a peer that ends alone is named, and the others play on', () =>
  run(async (sim) => {
    const [a, b, early] = await players(sim, 3, { game: (seat) => (seat === 2 ? { also: endsAt(100) } : {}) });
    await sim.sleep(10_000);
    for (const { saw } of [a, b])
      expect([saw('desync'), saw('error')]).toEqual([[{ tick: 100, paths: ['end()'] }], []]);
    expect([early.saw('close').length, a.match.confirmedTicks > 300]).toEqual([1, true]);
  }));

test.each([
  ['cut off', (sim, peer) => sim.partition([peer])],
  ['frozen', (sim, peer) => sim.suspend(peer, 7000)],
])('a player who was %s while the others finished is told, and does not spoil their rematch', (_, befall) =>
  run(async (sim) => {
    // Only a side with the first two seats can finish.
    const also = (_state, _inputs, { tick, away, end }) => tick >= 200 && !away.includes(0) && end();
    const [a, b, c] = await players(sim, 3, { game: () => ({ also }) });
    befall(sim, c.peer);
    await sim.sleep(7000);
    sim.heal();
    await sim.sleep(4000);
    expect([a.saw('end').length, c.saw('end'), c.saw('error')]).toMatchObject([1, [], [{ code: 'match-over' }]]);
    const rematch = await Promise.all([sit(a.peer), sit(b.peer)]);
    await sim.sleep(1000);
    expect(disagreement(rematch, 40)).toBeUndefined();
  }),
);

test('every custom value is disposed of once, the last when the peer closes', () =>
  run(async (sim) => {
    const live = new Set();
    const make = () => [...live.add({})].at(-1);
    const dispose = (value) => expect(live.delete(value)).toBe(true);
    const state = { sum: t.i32, world: t.custom({ create: make, save: () => new Uint8Array(1), load: make, dispose }) };
    const group = await players(sim, 2, { game: () => ({ state, also: endsAt(100) }) });
    await sim.sleep(3000);
    expect([live.size, group[0].match.stats.rollbacks > 0]).toEqual([2, true]);
    await Promise.all(group.map(({ peer }) => peer.close()));
    expect(live.size).toBe(0);
  }));
