// A rollback match on networks that misbehave.
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { disagreement, players, scripted } from '../support/tally.js';

const position = ({ match }) => match.ticks + match.alpha;

test.each([2, 4, 8])('%i players agree under loss, duplicates and jitter', (count) =>
  simulate({ seed: count, network: { rttMs: 100, jitterMs: 20, loss: 0.1, duplicate: 0.05 } }, async (sim) => {
    const group = await players(sim, count);
    await sim.sleep(10_000);
    expect(disagreement(group, 560)).toBeUndefined();
    expect(group[0].confirmed[500].slice(0, count)).toEqual(group.map((_, seat) => scripted(seat)(500)));
  }),
);

test.each([60, 500, 3000])('play resumes by itself after the network drops everything for %i ms', (outageMs) =>
  simulate({ seed: outageMs, network: { rttMs: 80 } }, async (sim) => {
    const group = await players(sim, 3);
    await sim.sleep(2000);
    sim.setNetwork({ rttMs: 80, loss: 1 });
    await sim.sleep(outageMs);
    sim.setNetwork({ rttMs: 80 });
    await sim.sleep(3000);
    const before = group.map(({ match }) => match.confirmedTicks);
    await sim.sleep(1000);
    group.forEach(({ match, peer }, seat) => {
      expect(match.confirmedTicks - before[seat]).toBeGreaterThanOrEqual(56);
      expect(match.roster).toHaveLength(3);
      expect(peer.links().map(({ path }) => path)).toEqual(['direct', 'direct']);
    });
    expect(disagreement(group)).toBeUndefined();
  }),
);

test('a match on a poor link starts whole', async () => {
  for (let seed = 1; seed <= 10; seed++) {
    await simulate({ seed, network: { rttMs: 300, jitterMs: 10, loss: 0.05 } }, async (sim) => {
      const group = await players(sim, 3);
      await sim.sleep(3000);
      expect(
        group.flatMap(({ saw }) => saw('away')),
        `seed ${seed}`,
      ).toEqual([]);
    });
  }
});

test('prediction waits at its window', () =>
  simulate({ seed: 1, network: { rttMs: 80 } }, async (sim) => {
    const [{ match }] = await players(sim, 2);
    await sim.sleep(1000);
    sim.setNetwork({ rttMs: 80, loss: 1 });
    await sim.sleep(600);
    expect(match.ticks - match.confirmedTicks).toBe(12);
    expect(match.stats.stalledTicks).toBeGreaterThan(10);
    expect(match.alpha).toBe(1);
  }));

test('clocks that start 200 ms apart and drift end up level, without stalls or swings', () =>
  simulate({ seed: 2, network: { rttMs: 100, jitterMs: 20 } }, async (sim) => {
    const [a, b] = await players(sim, 2, { peer: (seat) => ({ clockDrift: seat * 0.005 }) });
    sim.suspend(b.peer, 450);
    await sim.sleep(6000);
    const stalled = [a, b].map(({ match }) => match.stats.stalledTicks);
    const leads = [];
    const depths = [0, 0];
    while (leads.length < 600) {
      await sim.sleep(50);
      leads.push(position(a) - position(b));
      [a, b].forEach(({ match }, seat) => (depths[seat] += match.stats.predictedTicks / 600));
    }
    expect(Math.abs(depths[0] - depths[1])).toBeLessThan(1);
    expect(Math.max(...leads.map(Math.abs))).toBeLessThan(1);
    expect(Math.max(...leads) - Math.min(...leads)).toBeLessThan(0.8);
    expect([a, b].map(({ match }) => match.stats.stalledTicks)).toEqual(stalled);
  }));

test('inputs that change every tick at 300 ms raise no desync', () =>
  simulate({ seed: 3, network: { rttMs: 300, jitterMs: 20 } }, async (sim) => {
    const group = await players(sim, 2, { options: (seat) => ({ input: scripted(seat, 1) }) });
    await sim.sleep(20_000);
    expect(disagreement(group, 1150)).toBeUndefined();
    expect(group[0].match.stats.rollbacks).toBeGreaterThan(500);
  }));

test('when latency rises, traffic stays at a packet a tick and the input delay follows once', () =>
  simulate({ seed: 4, network: { rttMs: 10 } }, async (sim) => {
    const asked = [];
    const input = (tick) => (asked.push(tick), scripted(0)(tick));
    const group = await players(sim, 2, { options: (seat) => (seat === 0 ? { input } : {}) });
    const { match, peer } = group[0];
    await sim.sleep(3000);
    const [delayBefore, before] = [match.stats.inputDelay, sim.traffic(peer)];
    sim.setNetwork({ rttMs: 150 });
    await sim.sleep(10_000);
    expect(sim.traffic(peer).packetsSent - before.packetsSent).toBeLessThan(620);
    expect(sim.traffic(peer).bytesSent - before.bytesSent).toBeLessThan(600 * 14);
    expect([delayBefore, match.stats.inputDelay]).toEqual([0, 2]);
    sim.setNetwork({ rttMs: 10 });
    await sim.sleep(40_000);
    expect(match.stats.inputDelay).toBe(0);
    expect(asked).toEqual(asked.map((_, tick) => tick));
    expect(disagreement(group)).toBeUndefined();
  }));

test('players whose direct path is blocked play over the relay, and others go on without the hub', () =>
  simulate({ seed: 5, network: { rttMs: 60 } }, async (sim) => {
    const group = await players(sim, 3);
    sim.block(group[0].peer, group[2].peer);
    await sim.sleep(5000);
    expect(group[0].peer.links().find(({ peer }) => peer === group[2].peer.id).path).toMatch(/relay$/);
    expect(disagreement(group, 240)).toBeUndefined();
    sim.heal();
    await sim.sleep(1000);
    sim.stopHub();
    await sim.sleep(30_000);
    expect(disagreement(group, 2050)).toBeUndefined();
    expect(group[0].match.roster).toHaveLength(3);
  }));
