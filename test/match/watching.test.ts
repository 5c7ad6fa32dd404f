// Spectators.
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { disagreement, players, sit, watch } from '../support/tally.js';

const run = (scenario) => simulate({ seed: 1, network: { rttMs: 60, jitterMs: 5, loss: 0.01 } }, scenario);
const audience = (sim, count) => Promise.all(Array.from({ length: count }, async () => watch(await sim.connect())));

test('a spectator who waits for the match sees all of it, to the end', () =>
  run(async (sim) => {
    const ending = { also: (_state, _inputs, { tick, end }) => tick === 200 && end('done') };
    const watching = watch(await sim.connect(), ending);
    await sim.sleep(30_000);
    const group = await players(sim, 2, { game: () => ending });
    const spectator = await watching;
    expect([spectator.match.seat, spectator.match.roster]).toEqual([-1, group[0].match.roster]);
    expect(() => spectator.match.command('cheer')).toThrow(/no seat/);
    await sim.sleep(5000);
    expect(spectator.confirmed).toEqual(group[0].confirmed);
    expect([spectator.saw('join').length, spectator.saw('end'), spectator.saw('close').length]).toEqual([
      2,
      [{ tick: 200, result: 'done' }],
      1,
    ]);
    expect(spectator.runs.steps).toBe(201);
  }));

test('a spectator of another build is refused', () =>
  run(async (sim) => {
    await players(sim, 2);
    await expect(watch(await sim.connect(), { version: 2 })).rejects.toMatchObject({ code: 'game-differs' });
  }));

test('a spectator must leave before it takes a seat', () =>
  run(async (sim) => {
    await Promise.all([0, 1].map(async () => sit(await sim.connect(), { lateJoin: true })));
    const { peer, match } = await watch(await sim.connect());
    await expect(sit(peer)).rejects.toMatchObject({ code: 'already-joined' });
    await match.leave();
    expect((await sit(peer)).match.seat).toBe(2);
  }));

test('a spectator whose state differs says so, and takes a new one', () =>
  run(async (sim) => {
    const group = await players(sim, 2);
    const spectator = await watch(await sim.connect(), {
      also: (state, _inputs, { tick }) => tick === 50 && state.sum++,
    });
    await sim.sleep(3000);
    expect([spectator.saw('desync').length, spectator.saw('resync').length, spectator.saw('leave')]).toEqual([
      1,
      1,
      [],
    ]);
    expect(spectator.runs.sums[150]).toBe(group[0].runs.sums[150]);
  }));

test('a hundred spectators cost the players little more than one does', async () => {
  const cost = (count) =>
    run(async (sim) => {
      const group = await players(sim, 2);
      const sent = () => group.reduce((bytes, { peer }) => bytes + sim.traffic(peer).bytesSent, 0);
      const before = sent();
      const spectators = await audience(sim, count);
      await sim.sleep(8000 - group[0].match.ticks / 0.06);
      expect(disagreement([...group, ...spectators], 380)).toBeUndefined();
      return sent() - before;
    });
  expect(await cost(100)).toBeLessThan(1.2 * (await cost(1)));
});

test('spectators see every tick when the player and the spectator that fed them crash', () =>
  run(async (sim) => {
    const group = await players(sim, 3);
    const spectators = [];
    while (spectators.length < 8) spectators.push(await watch(await sim.connect()));
    const [root, ...rest] = spectators;
    const feeder = group.find(({ peer }) => root.peer.links().some((link) => link.peer === peer.id));
    sim.crash(feeder.peer);
    await sim.sleep(5000);
    sim.crash(root.peer);
    await sim.sleep(10_000);
    const survivors = group.filter((player) => player !== feeder);
    expect(disagreement([...survivors, ...rest], survivors[0].match.confirmedTicks - 60)).toBeUndefined();
    expect(rest.flatMap(({ saw }) => saw('resync'))).toEqual([]);
  }));

test.each([10_000, 60_000])('a spectator that freezes for %i ms stalls nobody, and catches up', (ms) =>
  run(async (sim) => {
    const group = await players(sim, 2);
    const spectators = await audience(sim, 2);
    const stalled = group[0].match.stats.stalledTicks;
    sim.suspend(spectators[0].peer, ms);
    await sim.sleep(ms + 6000);
    expect(group[0].match.stats.stalledTicks).toBe(stalled);
    expect(disagreement([...group, ...spectators], group[0].match.confirmedTicks - 60)).toBeUndefined();
  }),
);

test('spectators close when the last player leaves, and fail when all have vanished', async () => {
  for (const [goes, errors] of [
    [(_, { match }) => match.leave(), []],
    [(_, { match }) => void match.leave(), []],
    [(sim, { peer }) => sim.crash(peer), [{ code: 'match-lost' }]],
  ]) {
    await run(async (sim) => {
      const group = await players(sim, 2);
      const spectators = await audience(sim, 3);
      for (const player of group) await goes(sim, player);
      await sim.sleep(60_000);
      for (const { saw } of spectators) expect([saw('error'), saw('close').length]).toMatchObject([errors, 1]);
    });
  }
});
