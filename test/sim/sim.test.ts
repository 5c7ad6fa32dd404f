// Each member of Sim does what it says.
import { describe, expect, test } from 'vitest';
import { collect, numbered, range, record } from '../support/messages.js';
import { linkUp, pathsOf, withPair } from '../support/peer-pair.js';

/** Sends unreliable messages 10 ms apart, and gives the one-way delay of each that arrives. */
async function delaysOf(sim, from, to, count = 20) {
  const [sentAtMs, delays] = [[], []];
  const stop = to.channel('probe', { delivery: 'unreliable' }).on('message', ({ data }) => {
    delays.push(sim.nowMs - sentAtMs[new DataView(data.buffer).getUint32(0)]);
  });
  for (const number of range(count)) {
    sentAtMs.push(sim.nowMs);
    from.channel('probe', { delivery: 'unreliable' }).send(to.id, numbered(number));
    await sim.sleep(10);
  }
  await sim.sleep(1000);
  stop();
  return delays;
}

const rounded = (delays) => [...new Set(delays.map(Math.round))];

describe('the network', () => {
  test('delays evenly within the jitter, and loses and duplicates its shares', () =>
    withPair({ network: { rttMs: 100 } }, async (sim, a, b) => {
      await linkUp(sim, a, b);
      expect(rounded(await delaysOf(sim, a, b))).toEqual([50]);
      sim.setNetwork({ rttMs: 100, jitterMs: 10, loss: 0.2 });
      const delays = await delaysOf(sim, a, b, 2000);
      expect([Math.min(...delays), Math.max(...delays)].map(Math.round)).toEqual([40, 60]);
      expect(delays.length / 2000).toBeCloseTo(0.8, 1);
      sim.setNetwork({ rttMs: 100, duplicate: 0.3 });
      const before = b.dropped.duplicate;
      expect(await delaysOf(sim, a, b, 2000)).toHaveLength(2000);
      expect((b.dropped.duplicate - before) / 2000).toBeCloseTo(0.3, 1);
    }));

  test('as a function gives each direction its own, by the order of connecting', () =>
    withPair({ network: (from, to) => ({ rttMs: 20 + 200 * from + 40 * to }) }, async (sim, a, b) => {
      const c = await sim.connect();
      await Promise.all([linkUp(sim, a, b), linkUp(sim, a, c)]);
      const delays = [await delaysOf(sim, a, b), await delaysOf(sim, b, a), await delaysOf(sim, a, c)];
      expect(delays.map(rounded)).toEqual([[30], [110], [50]]);
    }));

  test('when changed, leaves packets that are on their way alone', () =>
    withPair({ network: { rttMs: 100 } }, async (sim, a, b) => {
      await linkUp(sim, a, b);
      const delays = delaysOf(sim, a, b, 2);
      await sim.sleep(5);
      sim.setNetwork({ rttMs: 300 });
      expect(rounded(await delays)).toEqual([50, 150]);
    }));

  test('makes a dial cost its signalling and three round trips', () =>
    withPair({ network: { rttMs: 100 }, hubNetwork: { rttMs: 10 } }, async (sim, first, second) => {
      const [offerer, answerer] = [first, second].sort((a, b) => (a.id < b.id ? -1 : 1));
      const startMs = sim.nowMs;
      answerer.channel('data').send(offerer.id, numbered(0));
      while (pathsOf(offerer)[0] !== 'direct') await sim.sleep(1);
      // The call, its answer, the first message, the offer and the answer each cross the hub.
      expect(sim.nowMs - startMs).toBeCloseTo(5 * 10 + 3 * 100, -1);
    }));

  test.each([true, false])('keeps to an upload limit (direct: %s)', (direct) =>
    withPair({}, async (sim, a) => {
      const slow = await sim.connect({ uploadBytesPerSecond: 20_000, direct });
      await linkUp(sim, slow, a);
      const numbers = collect(a);
      for (const number of range(500)) slow.channel('data').send(a.id, numbered(number, 1000));
      await sim.sleep(5000);
      expect(numbers.length).toBeGreaterThan(20);
      expect(numbers.length).toBeLessThanOrEqual(100);
    }),
  );
});

test('connect gives new identities, or with `as` the same ones and stops their old holder', () =>
  withPair({}, async (sim, a, b) => {
    await linkUp(sim, a, b);
    const again = await sim.connect({ as: a });
    expect([again.id, again.player]).toEqual([a.id, a.player]);
    expect(new Set([a.id, b.id, a.player, b.player]).size).toBe(4);
    const before = sim.traffic(a);
    await sim.sleep(10_000);
    expect(sim.traffic(a)).toEqual(before);
  }));

test('clocks start apart, and drift as told', () =>
  withPair({}, async (sim, a) => {
    const fast = await sim.connect({ clockDrift: 0.005 });
    const startMs = fast.env.nowMs();
    expect(Math.abs(startMs - a.env.nowMs())).toBeGreaterThan(100);
    await sim.sleep(10_000);
    expect(fast.env.nowMs() - startMs).toBeCloseTo(10_050);
  }));

test('block affects only the direct path of that pair', () =>
  withPair({}, async (sim, a, b) => {
    const c = await sim.connect();
    sim.block(b, a);
    await Promise.all([linkUp(sim, a, b), linkUp(sim, a, c)]);
    expect(pathsOf(b, c)).toEqual(['hub-relay', 'direct']);
    expect(rounded(await delaysOf(sim, a, b))).toEqual([50]);
  }));

test('partition cuts peers off from the rest and the hub but not from each other, until heal', () =>
  withPair({}, async (sim, a, b) => {
    const c = await sim.connect();
    await Promise.all([linkUp(sim, a, b), linkUp(sim, a, c)]);
    sim.partition([a, b]);
    const counts = async () => {
      const delays = await Promise.all([delaysOf(sim, a, b, 300), delaysOf(sim, a, c, 300), delaysOf(sim, c, a, 300)]);
      return delays.map(({ length }) => length);
    };
    expect(await counts()).toEqual([300, 0, 0]);
    sim.heal();
    await sim.sleep(5000);
    expect(await counts()).toEqual([300, 300, 300]);
  }));

test('a crashed peer sends nothing, raises nothing, and does not hold up a scenario that closes it', () =>
  withPair({}, async (sim, a, b) => {
    await linkUp(sim, a, b);
    const events = [collect(a), collect(b), record(a, 'close'), record(a.channel('greeting'), 'lost')];
    sim.crash(a);
    const before = sim.traffic(a);
    a.channel('data').send(b.id, numbered(1));
    b.channel('data').send(a.id, numbered(2));
    await a.close();
    await sim.sleep(30_000);
    expect([events.flat(), sim.traffic(a)]).toEqual([[], before]);
  }));

test.each([true, false])('a suspended peer runs nothing and loses what is sent to it (direct: %s)', (direct) =>
  withPair({ direct }, async (sim, a, b) => {
    await linkUp(sim, a, b);
    const [reliable, unreliable] = [collect(b), collect(b, 'probe', { delivery: 'unreliable' })];
    sim.suspend(b, 5000);
    const before = sim.traffic(b);
    a.channel('data').send(b.id, numbered(1));
    await delaysOf(sim, a, b, 399);
    expect([reliable, sim.traffic(b)]).toEqual([[], before]);
    await sim.sleep(2000);
    expect([reliable, unreliable]).toEqual([[1], []]);
  }),
);

test('stopHub ends relays and connecting, and startHub brings them back', () =>
  withPair({ direct: false }, async (sim, a, b) => {
    await linkUp(sim, a, b);
    sim.stopHub();
    expect(await delaysOf(sim, a, b)).toEqual([]);
    await expect(sim.connect()).rejects.toMatchObject({ code: 'hub-unreachable' });
    sim.startHub();
    await sim.sleep(5000);
    expect(await delaysOf(sim, a, b)).toHaveLength(20);
  }));

test('traffic counts each packet with its header, and as received only what arrives', () =>
  withPair({}, async (sim, a, b) => {
    await linkUp(sim, a, b);
    await delaysOf(sim, a, b);
    sim.stopHub();
    sim.setNetwork({ rttMs: 50, loss: 0.5 });
    const [sent, received] = [sim.traffic(a), sim.traffic(b)];
    for (const number of range(1000)) {
      a.channel('probe').send(b.id, numbered(number, 97));
      await sim.sleep(5);
    }
    // The rest are heartbeats, and probes of a path that loses so much.
    expect(sim.traffic(a).packetsSent - sent.packetsSent).toBeCloseTo(1050, -2);
    expect(sim.traffic(a).bytesSent - sent.bytesSent).toBeCloseTo(100_750, -3.15);
    expect(sim.traffic(b).bytesReceived - received.bytesReceived).toBeCloseTo(50_000, -4);
  }));

test('a wrong argument is an error that names it', () =>
  withPair({}, async (sim, a) => {
    expect(() => sim.crash(a.id)).toThrow(/The peer must be/);
    expect(() => sim.partition(a)).toThrow(/an array of peers/);
    expect(() => sim.suspend(a, -1)).toThrow(/time to suspend/);
    expect(() => sim.setNetwork({ rttMs: 10, loss: 5 })).toThrow(/loss must be/);
    await expect(sim.sleep(NaN)).rejects.toThrow(/time to sleep/);
    await expect(sim.connect({ direct: 'no' })).rejects.toThrow(/direct must be/);
  }));
