// The shared clock, against the keeper's own reading at the same virtual instant.
import { sharedClock } from 'playmesh';
import { expect, test } from 'vitest';
import { worstClockError } from '../../bench/support/clock-error.js';
import { coreOf } from '../../src/peer/peer.js';
import { record } from '../support/messages.js';
import { pathsOf, withPair } from '../support/peer-pair.js';

const network = { rttMs: 100, jitterMs: 20 };

function withClocks(options, scenario) {
  return withPair({ network, ...options }, async (sim, keeper, follower) => {
    const truth = await sharedClock(keeper, keeper.id);
    const clock = await sharedClock(follower, keeper.id);
    let lastMs = clock.nowMs;
    /** The worst error during this time, in which the clock must never go back. */
    async function watch(durationMs) {
      let worstMs = 0;
      for (let elapsedMs = 0; elapsedMs < durationMs; elapsedMs += 20) {
        await sim.sleep(20);
        if (clock.nowMs < lastMs) expect.fail(`It went back from ${lastMs} to ${clock.nowMs}.`);
        lastMs = clock.nowMs;
        worstMs = Math.max(worstMs, Math.abs(lastMs - truth.nowMs));
      }
      return worstMs;
    }
    await scenario({ sim, keeper, follower, truth, clock, watch });
  });
}

/** Like a laptop with its lid shut: nothing runs, and the clock does not count the time. */
async function sleepWithClock(sim, peer, sleptMs) {
  const { env } = coreOf(peer);
  const running = env.nowMs.bind(env);
  const stoppedAtMs = running();
  sim.suspend(peer, sleptMs);
  await sim.sleep(sleptMs - 0.01);
  const missedMs = running() - stoppedAtMs;
  env.nowMs = () => running() - missedMs;
}

test('it is within 5 ms under jitter, loss, duplicates and drift', async () => {
  const trial = { network: { ...network, loss: 0.1, duplicate: 0.05 }, clockDrift: 0.005 };
  expect((await worstClockError({ ...trial, seeds: [1, 2], durationMs: 30_000 })).errorMs).toBeLessThan(5);
});

test('on a calm link it is ready soon', async () => {
  const { errorMs, readyMs } = await worstClockError({ network: { rttMs: 30 }, seeds: [1], durationMs: 1000 });
  expect(errorMs).toBeLessThan(1);
  expect(readyMs).toBeLessThan(1000);
});

test.each([
  ['slower', { rttMs: 120, jitterMs: 5 }, 5],
  ['quicker', { rttMs: 30, jitterMs: 5 }, 5],
  // Two hops are seldom both quick. The error is then 5 to 12 ms by luck, which is less than one hop's jitter.
  ['twice as jittery', network, network.jitterMs],
])('it holds while the path changes to one that is %s, and back', (_, hubNetwork, limitMs) =>
  withClocks({ hubNetwork }, async ({ sim, keeper, follower, watch }) => {
    sim.block(keeper, follower);
    expect(await watch(20_000)).toBeLessThan(limitMs);
    expect(pathsOf(follower)).not.toEqual(['direct']);
    sim.heal();
    expect(await watch(30_000)).toBeLessThan(limitMs);
    expect(pathsOf(follower)).toEqual(['direct']);
  }),
);

test('it runs on through an outage that loses the link, and its estimate of the error follows', () =>
  withClocks({}, async ({ sim, keeper, clock, watch }) => {
    expect(await watch(20_000)).toBeLessThan(clock.errorMs + 1);
    expect(clock.errorMs).toBeLessThan(5);
    sim.partition([keeper]);
    expect(await watch(40_000)).toBeLessThan(clock.errorMs);
    expect(clock.errorMs).toBeGreaterThan(5);
    sim.heal();
    await watch(30_000);
    expect(clock.errorMs).toBeLessThan(5);
  }));

test.each([
  ['follower', 3000],
  ['follower', 600_000],
  ['keeper', 300],
  ['keeper', 8000],
  ['keeper', 100_000],
])("it recovers when the %s's clock stops for %i ms", (who, sleptMs) =>
  withClocks({}, async (run) => {
    await run.watch(10_000);
    await sleepWithClock(run.sim, run[who], sleptMs);
    expect(await run.watch(20_000)).toBeGreaterThan(100);
    expect(await run.watch(5000)).toBeLessThan(5);
  }),
);

test('it goes on when the keeper reloads', () =>
  withClocks({}, async ({ sim, keeper, clock }) => {
    const reloaded = await sim.connect({ as: keeper });
    const truth = await sharedClock(reloaded, keeper.id);
    await sim.sleep(40_000);
    expect(Math.abs(clock.nowMs - truth.nowMs)).toBeLessThan(5);
  }));

test('a keeper that falls too far behind, with no hub to tell it, is lost, and the clock does not go back', () =>
  withClocks({}, async ({ sim, keeper, clock, watch }) => {
    const lost = record(clock, 'lost');
    sim.stopHub();
    // Each sleep is short enough for the link to last.
    for (let sleeps = 0; sleeps < 8; sleeps++) {
      await sleepWithClock(sim, keeper, 9000);
      await watch(1000);
    }
    expect([lost, clock.errorMs]).toEqual([[{ keeper: keeper.id }], Infinity]);
  }));

test('it needs no hub, and costs nothing once it is closed', () =>
  withClocks({}, async ({ sim, keeper, follower, clock, watch }) => {
    sim.stopHub();
    expect(await watch(30_000)).toBeLessThan(5);
    let answers = 0;
    coreOf(follower).timekeeper.watch(() => answers++);
    await sim.sleep(5000);
    expect(answers).toBeGreaterThan(5);
    const second = await sharedClock(follower, keeper.id);
    expect(Math.abs(second.nowMs - clock.nowMs)).toBeLessThan(5);
    for (const each of [clock, second]) each.close();
    await sim.sleep(1000);
    answers = 0;
    await sim.sleep(10_000);
    expect(answers).toBe(0);
  }));

test('starting fails with the reason', () =>
  withPair({}, async (sim, a, b) => {
    const codeOf = (...args) => sharedClock(a, ...args).catch(({ code }) => code);
    expect(await codeOf('host')).toBe('bad-option');
    expect(await codeOf('0'.repeat(32))).toBe('link-lost');
    expect(await codeOf(b.id, { signal: AbortSignal.abort() })).toBe('aborted');
    sim.suspend(b, 60_000);
    expect(await codeOf(b.id)).toMatch(/^(timeout|link-lost)$/);
    expect(await Promise.all([codeOf(b.id), a.close()])).toEqual(['closed', undefined]);
  }));
