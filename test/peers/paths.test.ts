// The life of a link between simulated peers: dialling, changing path, and ending.
import { afterEach, describe, expect, test, vi } from 'vitest';
import { simulate } from 'playmesh/sim';
import { collect, numbered, range, record } from '../support/messages.js';
import { linkUp, pathsOf, withPair } from '../support/peer-pair.js';

const DIRECT = ['direct', 'direct'];
const RELAY = ['hub-relay', 'hub-relay'];

afterEach(() => vi.restoreAllMocks());

test('two peers that dial at the same instant get one link and one pipe, 100 times', async () => {
  for (const seed of range(100)) {
    await withPair({ seed, network: { rttMs: 60, jitterMs: 25 } }, async (sim, a, b) => {
      const dials = [a, b].map(({ env }) => vi.spyOn(env, 'dial'));
      const received = [collect(a), collect(b)];
      const lost = [a, b].map((peer) => record(peer.channel('data'), 'lost'));
      a.channel('data').send(b.id, numbered(1));
      b.channel('data').send(a.id, numbered(2));
      await sim.sleep(2000);
      const outcome = [received, lost.flat(), pathsOf(a, b), dials.map(({ mock }) => mock.calls.length)];
      expect(outcome, `seed ${seed}`).toEqual([[[2], [1]], [], DIRECT, [1, 1]]);
    });
  }
});

describe('the relay', () => {
  test('serves a pair that is blocked, with few dials, until a dial works', () =>
    withPair({}, async (sim, a, b) => {
      const dial = vi.spyOn(a.env, 'dial');
      const numbers = collect(b);
      sim.block(a, b);
      a.channel('data').send(b.id, numbered(1));
      await sim.sleep(300_000);
      expect([numbers, pathsOf(a, b)]).toEqual([[1], RELAY]);
      expect(dial.mock.calls.length).toBeLessThanOrEqual(4);
      sim.heal();
      await sim.sleep(300_000);
      expect(pathsOf(a, b)).toEqual(DIRECT);
    }));

  const oneWay = (deaf) => (sim) => sim.setNetwork((from, to) => ({ rttMs: 50, loss: to === deaf ? 1 : 0 }));
  test.each([
    ['both ways', (sim, a, b) => sim.block(a, b), 4000],
    ['towards the sender', oneWay(0), 4000],
    ['towards the receiver', oneWay(1), 4000],
    ['both ways for so long that the pipe is closed', (sim, a, b) => sim.block(a, b), 20_000],
    ['one way for so long that the pipe is closed', oneWay(1), 40_000],
  ])('takes over a transfer that is blocked %s, and hands back', (_, block, blockedMs) =>
    withPair({}, async (sim, a, b) => {
      await linkUp(sim, a, b);
      const numbers = collect(b);
      const lost = record(a.channel('data'), 'lost');
      for (const number of range(500)) a.channel('data').send(b.id, numbered(number, 1500));
      await sim.sleep(120);
      expect(numbers.length).toBeLessThan(300);
      block(sim, a, b);
      await sim.sleep(blockedMs);
      expect([numbers, pathsOf(a)]).toEqual([range(500), ['hub-relay']]);
      sim.heal();
      sim.setNetwork({ rttMs: 50 });
      await sim.sleep(blockedMs > 10_000 ? 30_000 : 4000);
      expect([lost, pathsOf(a, b)]).toEqual([[], DIRECT]);
    }),
  );

  test('is not used because a feature asks a quiet link for a faster heartbeat', async () => {
    for (const phaseMs of [0, 250, 500, 750]) {
      await withPair({}, async (sim, a, b) => {
        await linkUp(sim, a, b);
        await sim.sleep(phaseMs);
        const relay = vi.spyOn(a.connections.relays, 'send');
        a.connections.to(b.id).lease({ heartbeatMs: 250, lost: () => undefined });
        await sim.sleep(2000);
        expect(relay).not.toHaveBeenCalled();
      });
    }
  });
});

describe('a link', () => {
  test('reports the round trip of the path that it takes', () =>
    withPair({ network: { rttMs: 30 }, hubNetwork: { rttMs: 100 } }, async (sim, a, b) => {
      await linkUp(sim, a, b);
      expect(a.links()).toMatchObject([{ peer: b.id, path: 'direct', rttMs: expect.closeTo(30, -0.5) }]);
      sim.block(a, b);
      await sim.sleep(5000);
      expect(a.links()).toMatchObject([{ peer: b.id, path: 'hub-relay', rttMs: expect.closeTo(200, -0.5) }]);
    }));

  test.each([
    ['ten minutes of idleness', (sim) => sim.sleep(600_000)],
    ['a partition of ten seconds', (sim, a) => (sim.partition([a]), sim.sleep(10_000))],
    ['a freeze of ten seconds', (sim, a, b) => (sim.suspend(b, 10_000), sim.sleep(5000))],
    ['a freeze of both ends for a minute', (sim, a, b) => [a, b].forEach((peer) => sim.suspend(peer, 60_000))],
    ['the end of the hub', (sim) => (sim.stopHub(), sim.sleep(60_000))],
  ])('outlives %s', (_, disturb) =>
    withPair({}, async (sim, a, b) => {
      await linkUp(sim, a, b);
      const numbers = collect(b);
      const lost = record(a.channel('greeting'), 'lost');
      await disturb(sim, a, b);
      a.channel('data').send(b.id, numbered(1));
      await sim.sleep(500);
      sim.heal();
      await sim.sleep(80_000);
      expect([numbers, lost, pathsOf(a, b)]).toEqual([[1], [], DIRECT]);
    }),
  );

  test('to a crashed peer is lost once, and a send that waits on it rejects', () =>
    withPair({}, async (sim, a, b) => {
      await linkUp(sim, a, b);
      const lost = record(a.channel('data'), 'lost');
      sim.crash(b);
      const startMs = sim.nowMs;
      await expect(a.channel('data').send(b.id, new Uint8Array(500_000))).rejects.toMatchObject({ code: 'link-lost' });
      expect(sim.nowMs - startMs).toBeLessThan(17_000);
      await sim.sleep(60_000);
      expect([lost, a.links()]).toEqual([[{ to: b.id }], []]);
    }));

  test('to an id that nobody has is lost as soon as the hub says so', () =>
    withPair({}, async (sim, a) => {
      const to = 'ab'.repeat(16);
      const lost = record(a.channel('data'), 'lost');
      a.channel('data').send(to, numbered(1));
      await sim.sleep(60);
      expect(lost).toEqual([{ to }]);
    }));

  test.each([
    ['a long partition', (sim, a) => sim.partition([a])],
    ['a long freeze', (sim, a) => sim.suspend(a, 40_000)],
  ])('that was lost in %s is made anew by the next send', (_, disturb) =>
    withPair({}, async (sim, a, b) => {
      await linkUp(sim, a, b);
      const numbers = collect(b);
      const lost = record(a.channel('greeting'), 'lost');
      disturb(sim, a);
      await sim.sleep(40_000);
      sim.heal();
      await sim.sleep(30_000);
      a.channel('data').send(b.id, numbered(1));
      await sim.sleep(2000);
      expect([numbers, lost.length, pathsOf(a, b)]).toEqual([[1], 1, DIRECT]);
    }),
  );

  test.each([false, true])('whose first ack never came delivers nothing twice (the other dials too: %s)', (dials) =>
    withPair({}, async (sim, a, b) => {
      const numbers = collect(b);
      const lost = record(a.channel('data'), 'lost');
      a.channel('data').send(b.id, numbered(1));
      while (numbers.length === 0) await sim.sleep(1);
      sim.suspend(a, 17_000);
      await sim.sleep(16_990);
      if (dials) b.channel('data').send(a.id, numbered(2));
      await sim.sleep(5000);
      expect([numbers, lost]).toEqual([[1], [{ to: b.id }]]);
    }),
  );

  test.each(['the reloaded peer', 'the other peer'])('is replaced after a reload, when %s speaks first', (first) =>
    withPair({}, async (sim, a, old) => {
      await linkUp(sim, a, old);
      const lost = record(a.channel('greeting'), 'lost');
      const b = await sim.connect({ as: old });
      const received = [collect(a), collect(b)];
      if (first === 'the other peer') await new Promise((resolve) => a.channel('greeting').on('lost', resolve));
      else b.channel('data').send(a.id, numbered(2));
      await sim.sleep(200);
      a.channel('data').send(b.id, numbered(1));
      await sim.sleep(2000);
      expect(received).toEqual([first === 'the other peer' ? [] : [2], [1]]);
      expect([lost, pathsOf(a, b)]).toEqual([[{ to: b.id }], DIRECT]);
    }),
  );
});

test('peers come back to a restarted hub with their ids, and a relayed link goes on', () =>
  withPair({ direct: false }, async (sim, a, b) => {
    await linkUp(sim, a, b);
    const [numbers, errors, { id }] = [collect(b), record(a, 'error'), a];
    sim.stopHub();
    for (const number of range(50)) {
      a.channel('data').send(b.id, numbered(number));
      await sim.sleep(60);
    }
    expect(numbers).toEqual([]);
    sim.startHub();
    await sim.sleep(10_000);
    expect([numbers, errors, a.id]).toEqual([range(50), [], id]);
  }));

test('impair adds delay and loss in both directions, and {} undoes it', () =>
  withPair({}, async (sim, a, b) => {
    await linkUp(sim, a, b);
    const received = [collect(a, 'data', { delivery: 'unreliable' }), collect(b, 'data', { delivery: 'unreliable' })];
    async function exchange() {
      for (const number of range(500)) {
        a.channel('data').send(b.id, numbered(number));
        b.channel('data').send(a.id, numbered(number));
        await sim.sleep(20);
      }
      await sim.sleep(500);
      return [...received.map((numbers) => numbers.splice(0).length / 500), b.links()[0].rttMs];
    }
    a.impair({ rttMs: 200, loss: 0.2 });
    expect(await exchange()).toEqual([expect.closeTo(0.8, 1), expect.closeTo(0.8, 1), expect.closeTo(250, -1.6)]);
    a.impair({});
    expect(await exchange()).toEqual([1, 1, expect.closeTo(50, -1.6)]);
    expect(() => a.impair({ loss: 5 })).toThrow(/loss must be a number from 0 to 1/);
  }));

describe('the limits of one peer', () => {
  test('an idle link makes way for the 257th', () =>
    withPair({ direct: false }, async (sim, a) => {
      const numbers = collect(a);
      for (const number of range(260)) {
        (await sim.connect()).channel('data').send(a.id, numbered(number));
      }
      await sim.sleep(200);
      expect([numbers, a.links().length]).toEqual([range(260), 256]);
    }));

  test('when its links together hold more than their budget, the greediest is closed', () =>
    withPair({}, async (sim, a) => {
      const hoarders = await Promise.all(range(5).map(() => sim.connect()));
      await Promise.all(hoarders.map((peer) => linkUp(sim, peer, a)));
      hoarders.forEach(({ id }, index) => (a.connections.to(id).link.heldBytes = (44 - index) * 1024 * 1024));
      await sim.sleep(1100);
      expect(
        a
          .links()
          .map(({ peer }) => peer)
          .sort(),
      ).toEqual(
        hoarders
          .slice(1)
          .map(({ id }) => id)
          .sort(),
      );
    }));
});

test.each([true, 'udp'])('a peer that dials without end gets few pipes, and others get theirs (%s)', (direct) =>
  simulate({ seed: 1, network: { rttMs: 50 } }, async (sim) => {
    const peers = await Promise.all(range(3).map(() => sim.connect({ direct })));
    const [pest, friend, victim] = peers.sort((a, b) => a.id.localeCompare(b.id));
    const dial = vi.spyOn(victim.env, 'dial');
    for (const attempt of range(600)) {
      if (attempt % 200 === 0) pest.connections.find(victim.id)?.close();
      if (attempt === 400) friend.channel('data').send(victim.id, numbered(1));
      pest.connections.to(victim.id).tell({ type: 'signal', attempt, text: '' });
      await sim.sleep(10);
    }
    expect(dial.mock.calls.length).toBeLessThan(20);
    expect(pathsOf(friend)).toEqual(['direct']);
  }),
);
