// Virtual time: when an await resumes, that a seed fixes the run, and that a hang is an error.
import { readFile } from 'node:fs/promises';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { defineGame, t } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import { simulate } from 'playmesh/sim';
import { toHex } from '../../src/base/hex.js';
import { SimPipe } from '../../src/sim/pipe.js';
import { SimSocket } from '../../src/sim/socket.js';
import { numbered, range } from '../support/messages.js';
import { withPair } from '../support/peer-pair.js';

const options = { seed: 1, network: { rttMs: 50 } };

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

describe('an await resumes', () => {
  test('at the same virtual time after a pause for something real, whether that succeeds or fails', () =>
    simulate(options, async (sim) => {
      const later = sim.sleep(10);
      expect(await sim.pauseFor(new Promise((resolve) => setTimeout(resolve, 20, 'done')))).toBe('done');
      await expect(sim.pauseFor(readFile(new URL('missing', import.meta.url)))).rejects.toThrow('ENOENT');
      expect(() => sim.pauseFor(100)).toThrow('a promise');
      expect(sim.nowMs).toBe(0);
      await later;
      expect(sim.nowMs).toBe(10);
    }));

  test('after sleeps in order of time, and then of asking', () =>
    simulate(options, async (sim) => {
      const woken = [];
      const sleeps = [30, 10, 30, 0, 0.5].map((ms, index) => sim.sleep(ms).then(() => woken.push([index, sim.nowMs])));
      await Promise.all(sleeps);
      expect(woken.join(' ')).toBe('3,0 4,0.5 1,10 0,30 2,30');
    }));

  test.each(['Node', 'a browser'])(
    "at the instant that a user's promise settles, however long the chain, in %s",
    (host) => {
      if (host !== 'Node') vi.spyOn(process, 'versions', 'get').mockReturnValue({});
      return withPair({}, async (sim, a, b) => {
        a.channel('data').send(b.id, numbered(0));
        const arrivedAtMs = await new Promise((resolve) => b.channel('data').on('message', () => resolve(sim.nowMs)));
        const later = sim.sleep(0.001).then(() => 'later');
        for (const step of range(1000)) await step;
        expect(sim.nowMs).toBe(arrivedAtMs);
        expect(await later).toBe('later');
      });
    },
  );

  test('after something real, such as a file', async () => {
    const text = await simulate(options, () => readFile(new URL('../../LICENSE', import.meta.url), 'utf8'));
    expect(text).toContain('MIT');
  });
});

describe('a run', () => {
  const walk = defineGame({
    name: 'walk',
    maxPlayers: 3,
    input: { step: t.int(-3, 3) },
    state: { x: t.f64 },
    step(state, inputs, { random }) {
      for (const { step } of inputs) state.x += step * random();
    },
  });

  /** The time and the bytes of everything that anyone sends. */
  async function wiretap(seed) {
    const lines = [];
    await simulate({ seed, network: { rttMs: 80, jitterMs: 20, loss: 0.05, duplicate: 0.02 } }, async (sim) => {
      for (const { prototype } of [SimPipe, SimSocket]) {
        const { send } = prototype;
        vi.spyOn(prototype, 'send').mockImplementation(function (bytes) {
          lines.push(`${sim.nowMs} ${toHex(bytes)}`);
          send.call(this, bytes);
        });
      }
      const peers = await Promise.all(range(3).map(() => sim.connect()));
      sim.block(peers[0], peers[2]);
      const input = (tick) => ({ step: ((tick >> 3) % 7) - 3 });
      await Promise.all(peers.map((peer) => joinMatch(peer, walk, { code: 'A', minPlayers: 3, input })));
      await sim.sleep(2000);
      sim.suspend(peers[1], 500);
      await sim.sleep(1000);
      await Promise.all(peers.map((peer) => peer.close()));
    });
    vi.restoreAllMocks();
    return lines;
  }

  test('is the same byte for byte with the same seed, and another with another', async () => {
    const [first, other, second] = [await wiretap(7), await wiretap(8), await wiretap(7)];
    expect(first.length).toBeGreaterThan(1000);
    expect(second).toEqual(first);
    expect(other.filter((line, index) => line === first[index]).length).toBeLessThan(10);
  });

  test('is not disturbed by another beside it', async () => {
    const run = (seed) =>
      withPair({ seed, network: { rttMs: 50, jitterMs: 20, loss: 0.2 } }, async (sim, a, b) => {
        b.channel('data').on('message', () => undefined);
        await a.channel('data').send(b.id, new Uint8Array(400_000));
        return [sim.nowMs, a.id, sim.traffic(a)];
      });
    expect(await Promise.all([run(1), run(2)])).toEqual([await run(1), await run(2)]);
  });

  test('ends with what the scenario throws, and nothing runs after it', async () => {
    let sim;
    const failure = new Error('on purpose');
    const run = withPair({}, (given) => ((sim = given), Promise.reject(failure)));
    await expect(run).rejects.toBe(failure);
    const { nowMs } = sim;
    await new Promise((resolve) => setImmediate(resolve));
    expect(sim.nowMs).toBe(nowMs);
  });
});

describe('a scenario that hangs is an error', () => {
  const never = () => new Promise(() => undefined);

  test('when its peers keep time going', () =>
    expect(withPair({ timeLimitMs: 60_000 }, never)).rejects.toMatchObject({ code: 'scenario-hangs' }));

  test('when nothing is left to happen', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    const outcome = simulate(options, never).catch((error) => error);
    await vi.waitUntil(() => vi.setSystemTime(Date.now() + 1000) && Promise.race([outcome, false]), {
      timeout: 30_000,
    });
    expect(await outcome).toMatchObject({ code: 'scenario-hangs' });
  });
});

test.each([
  [{ network: { rttMs: 1 } }, /seed must be/],
  [{ seed: 1 }, /network must be/],
  [{ seed: 1, network: { rtt: 1 } }, /"rtt" is unknown/],
  [{ seed: 1, network: () => ({ rttMs: -1 }) }, /rttMs must be/],
])('%j is refused', async (wrong, message) => {
  const run = simulate(wrong, async (sim) => {
    const [a, b] = [await sim.connect(), await sim.connect()];
    a.channel('data').send(b.id, numbered(0));
    await sim.sleep(1000);
  });
  await expect(run).rejects.toThrow(message);
});
