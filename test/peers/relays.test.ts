// Links by way of another peer, and life without the hub.
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { simulate } from 'playmesh/sim';
import { ascending, collect, numbered, range, record } from '../support/messages.js';
import { linkUp, pathsOf, withPair } from '../support/peer-pair.js';
import { disagreement, players } from '../support/tally.js';

const linkOf = (from, to) => from.links().find(({ peer }) => peer === to.id);

/** Peers 0 and 1 are `directMs` apart, and each has a link to peer 2. */
function withTriangle({ directMs = 50, legMs = 50, seed = 1, middle = {}, ...options }, scenario) {
  const network = (from, to) => ({ rttMs: from + to === 1 ? directMs : legMs, jitterMs: 3 });
  return simulate({ seed, network, hubNetwork: { rttMs: 150 }, ...options }, async (sim) => {
    const [a, b, common] = [await sim.connect(), await sim.connect(), await sim.connect(middle)];
    await Promise.all([linkUp(sim, a, common), linkUp(sim, b, common)]);
    const numbers = collect(b);
    let sent = 0;
    async function talk(ms, length = 20) {
      for (const endMs = sim.nowMs + ms; sim.nowMs < endMs; await sim.sleep(20)) {
        a.channel('data').send(b.id, numbered(sent++, length));
      }
    }
    await scenario(sim, a, b, common, talk);
    await sim.sleep(10_000);
    expect(numbers).toEqual(range(sent));
  });
}

describe('a neighbour', () => {
  test('relays when that is clearly faster, and the direct path stays as the spare', () =>
    withTriangle({ directMs: 200, legMs: 40 }, async (sim, a, b, common, talk) => {
      const dial = vi.spyOn(a.env, 'dial');
      await talk(20_000);
      const relayed = { path: 'peer-relay', via: common.id, rttMs: expect.closeTo(80, -1.3) };
      expect([linkOf(a, b), linkOf(b, a)]).toMatchObject([relayed, relayed]);
      expect(common.relayedBytes).toBeGreaterThan(30_000);
      sim.stopHub();
      sim.crash(common);
      await talk(1000);
      expect([linkOf(a, b).path, dial.mock.calls.length]).toEqual(['direct', 1]);
    }));

  test.each([
    ['only a little faster', { directMs: 100, legMs: 47 }],
    ['unwilling', { directMs: 200, legMs: 40, middle: { relayBudget: 0 } }],
  ])('is not used when it is %s', (_, options) =>
    withTriangle(options, async (sim, a, b, common, talk) => {
      for (let second = 0; second < 30; second++) {
        await talk(1000);
        if (second > 2) expect(linkOf(a, b).path).toBe('direct');
      }
      expect(common.relayedBytes).toBeLessThan(options.middle ? 1 : 3000);
    }),
  );

  test('is left again when the direct path has become as fast', () =>
    withTriangle({ directMs: 200, legMs: 40 }, async (sim, a, b, common, talk) => {
      await talk(8000);
      expect(linkOf(a, b).path).toBe('peer-relay');
      sim.setNetwork({ rttMs: 40 });
      await talk(5000);
      expect(linkOf(a, b).path).toBe('direct');
    }));

  test('keeps to its budget, and what is too much for it goes another way', () =>
    withTriangle({ directMs: 200, legMs: 40, middle: { relayBudget: 40_000 } }, async (sim, a, b, common, talk) => {
      await talk(8000);
      expect(linkOf(a, b).path).toBe('peer-relay');
      const before = common.relayedBytes;
      await talk(5000, 4000);
      expect(linkOf(a, b).path).toBe('direct');
      expect(common.relayedBytes - before).toBeLessThan(60_000);
    }));

  test('takes a blocked pair off the hub', () =>
    withTriangle({}, async (sim, a, b, common, talk) => {
      sim.block(a, b);
      await talk(5000);
      const { relayedBytes } = sim.hub.stats;
      await talk(5000);
      expect(linkOf(a, b).path).toBe('peer-relay');
      // Only a few probes still go that way.
      expect(sim.hub.stats.relayedBytes - relayedBytes).toBeLessThan(relayedBytes / 20);
    }));

  test('is passed over for a hub that is much nearer', () =>
    withTriangle({ legMs: 200, hubNetwork: { rttMs: 20 } }, async (sim, a, b, common, talk) => {
      sim.block(a, b);
      await talk(10_000);
      expect(linkOf(a, b).path).toBe('hub-relay');
    }));
});

describe('without the hub', () => {
  test('two peers are introduced by a common neighbour, and then need it no more', () =>
    withTriangle({}, async (sim, a, b, common, talk) => {
      sim.stopHub();
      await talk(1500);
      expect(linkOf(a, b).path).toBe('direct');
      sim.crash(common);
      await talk(1000);
    }));

  test.each([
    ['only the callee has lost it', (sim, b) => b.hub.close()],
    ['it has stopped answering without a word', (sim, b, a) => vi.spyOn(a.hub, 'send').mockReturnValue()],
  ])('a neighbour is asked also when %s', (_, disturb) =>
    withTriangle({}, async (sim, a, b, common, talk) => {
      disturb(sim, b, a);
      await talk(2500);
      expect(linkOf(a, b).path).toBe('direct');
    }),
  );

  test('the one common neighbour is found among thirty', () =>
    withPair({}, async (sim, a, b) => {
      const others = await Promise.all(range(30).map(() => sim.connect()));
      await Promise.all([linkUp(sim, b, others[23]), ...others.map((other) => linkUp(sim, a, other))]);
      sim.stopHub();
      await linkUp(sim, a, b);
      expect(linkOf(a, b).path).toBe('direct');
    }));

  test('600 dials fail and make no pipe, and the next one works', () =>
    withPair({}, async (sim, a, b) => {
      sim.stopHub();
      const [dial, errors, lost] = [vi.spyOn(a.env, 'dial'), record(a, 'error'), record(a.channel('data'), 'lost')];
      for (const number of range(600)) {
        a.channel('data').send(number.toString(16).padStart(32, '0'), numbered(number));
        await sim.sleep(5);
      }
      sim.startHub();
      await sim.sleep(8000);
      expect([dial.mock.calls.length, errors, lost.length]).toEqual([0, [], 600]);
      await linkUp(sim, a, b);
      expect(pathsOf(a)).toEqual(['direct']);
    }));
});

describe('a match', () => {
  const run = (seed, scenario) => simulate({ seed, network: { rttMs: 80, jitterMs: 5 } }, scenario);
  const troubles = (group) => group.flatMap(({ saw }) => [...saw('away'), ...saw('leave')]);

  test.each([true, false])('of four goes on when only one pair is blocked (the hub is up: %s)', (hubIsUp) =>
    run(1, async (sim) => {
      const group = await players(sim, 4);
      await sim.sleep(2000);
      if (!hubIsUp) sim.stopHub();
      sim.block(group[0].peer, group[2].peer);
      await sim.sleep(10_000);
      expect([linkOf(group[0].peer, group[2].peer).path, troubles(group)]).toEqual(['peer-relay', []]);
      expect(group.map(({ match }) => match.roster)).toEqual(Array(4).fill(group[0].match.roster));
      expect(disagreement(group, 600)).toBeUndefined();
    }),
  );

  test.each(range(4))("keeps a player's seat and messages when their address changes (seed %i)", (seed) =>
    run(seed, async (sim) => {
      const group = await players(sim, 2 + (seed % 2));
      const [mover, other] = group.map(({ peer }) => peer);
      const received = [collect(mover), collect(other)];
      for (const number of range(200)) {
        if (number === 40) sim.changeAddress(mover);
        mover.channel('data').send(other.id, numbered(number));
        other.channel('data').send(mover.id, numbered(number));
        await sim.sleep(60);
      }
      await sim.sleep(1000);
      expect([received, linkOf(mover, other).path]).toEqual([[range(200), range(200)], 'direct']);
      expect(group.flatMap(({ saw }) => saw('leave'))).toEqual([]);
      expect(group.map(({ match }) => [match.seat, match.roster.length])).toEqual(
        group.map((_, seat) => [seat, group.length]),
      );
      const { confirmedTicks } = group[0].match;
      expect(Math.abs(confirmedTicks - group[1].match.confirmedTicks)).toBeLessThan(20);
      expect(confirmedTicks).toBeGreaterThan(550);
    }),
  );
});

test('a relay-only peer makes no pipe, and tells the other end nothing but that', () =>
  withPair({}, async (sim, a) => {
    const shy = await sim.connect({ relayOnly: true });
    const told = vi.spyOn(shy.connections.to(a.id), 'tell');
    await linkUp(sim, shy, a);
    expect([pathsOf(a, shy), told.mock.calls]).toEqual([['hub-relay', 'hub-relay'], [[{ type: 'decline' }]]]);
  }));

test('every delivery keeps its promise while the path keeps changing on a bad network', async () => {
  const faults = fc.array(fc.constantFrom('block', 'heal', 'stopHub', 'startHub', 'changeAddress'), {
    minLength: 5,
    maxLength: 8,
  });
  const seenPaths = new Set();
  const property = fc.asyncProperty(fc.nat(), fc.constantFrom(true, 'udp'), faults, (seed, direct, script) =>
    simulate({ seed, network: { rttMs: 60, jitterMs: 25, loss: 0.08, duplicate: 0.05 } }, async (sim) => {
      const [a, b, common] = await Promise.all(range(3).map(() => sim.connect({ direct })));
      await Promise.all([linkUp(sim, a, common), linkUp(sim, b, common), linkUp(sim, a, b)]);
      const deliveries = ['ordered', 'unordered', 'latest', 'unreliable'];
      const [ordered, unordered, latest, unreliable] = deliveries.map((name) => collect(b, name));
      let sent = 0;
      for (const fault of script) {
        // After a change of address, the hub is the only way left.
        if (fault === 'changeAddress') sim.startHub();
        if (fault !== 'stopHub' || a.connections.to(common.id).pipeRttMs < Infinity) sim[fault](a, b);
        for (let count = 0; count < 30; count++, sent++) {
          for (const delivery of deliveries)
            a.channel(delivery, { delivery }).send(b.id, numbered(sent, 4 + 40 * count));
          seenPaths.add(linkOf(a, b)?.path);
          await sim.sleep(100);
        }
      }
      sim.startHub();
      await sim.sleep(30_000);
      const all = range(sent);
      expect([ordered, ascending(unordered)]).toEqual([all, all]);
      expect(latest).toEqual(all.filter((number) => latest.includes(number)));
      expect(ascending(unreliable)).toEqual(all.filter((number) => unreliable.includes(number)));
    }),
  );
  await fc.assert(property, { seed: 1, numRuns: 8, endOnFailure: true });
  expect([...seenPaths].sort()).toEqual(['direct', 'hub-relay', 'peer-relay']);
});

test('a link counts its bytes, and measures jitter and loss', () =>
  withPair({}, async (sim, a, b) => {
    await linkUp(sim, a, b);
    expect(a.links()).toMatchObject([{ loss: 0, jitterMs: expect.closeTo(0, -0.7) }]);
    const [before, traffic] = [a.links()[0], sim.traffic(a)];
    sim.stopHub();
    sim.setNetwork({ rttMs: 100, jitterMs: 20, loss: 0.1 });
    collect(b);
    const readings = [];
    for (const number of range(2000)) {
      a.channel('data').send(b.id, numbered(number, 100));
      await sim.sleep(20);
      if (number >= 500) readings.push(a.links()[0]);
    }
    const mean = (name) => readings.reduce((sum, each) => sum + each[name], 0) / readings.length;
    expect(mean('rttMs')).toBeCloseTo(100, -1.3);
    expect(mean('jitterMs')).toBeCloseTo(14, -1);
    expect(mean('loss')).toBeCloseTo(0.12, 0.9);
    expect(readings.at(-1).bytesSent - before.bytesSent).toBe(sim.traffic(a).bytesSent - traffic.bytesSent);
    expect(readings.at(-1).bytesReceived - before.bytesReceived).toBe(
      sim.traffic(a).bytesReceived - traffic.bytesReceived,
    );
  }));
