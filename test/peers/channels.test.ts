// Channels between simulated peers: deliveries, backpressure, mistakes and closing.
import { describe, expect, test } from 'vitest';
import { PlaymeshError } from 'playmesh';
import { ascending, collect, numbered, range, record } from '../support/messages.js';
import { linkUp, withPair } from '../support/peer-pair.js';

const ROUGH = { rttMs: 100, jitterMs: 30, loss: 0.1, duplicate: 0.05 };
const MIB = 1024 * 1024;

test.each([true, false])('each delivery keeps its promise from the first message on (direct: %s)', (direct) =>
  withPair({ network: ROUGH, direct }, async (sim, a, b) => {
    const deliveries = ['ordered', 'unordered', 'latest', 'unreliable'];
    const [ordered, unordered, latest, unreliable] = deliveries.map((name) => collect(b, name));
    const all = range(300);
    for (const number of all) {
      for (const delivery of deliveries) a.channel(delivery, { delivery }).send(b.id, numbered(number, 4 + 7 * number));
      await sim.sleep(10);
    }
    await sim.sleep(40_000);
    expect(ordered).toEqual(all);
    expect(ascending(unordered)).toEqual(all);
    expect(latest).toEqual(all.filter((number) => latest.includes(number)));
    expect(ascending(unreliable)).toEqual(all.filter((number) => unreliable.includes(number)));
    expect(Math.min(latest.length, unreliable.length)).toBeGreaterThan(50);
    expect(a.links()).toMatchObject([{ peer: b.id, path: direct ? 'direct' : 'hub-relay' }]);
  }),
);

test('a message is a copy, names its sender, and may go to oneself', () =>
  withPair({}, async (sim, a, b) => {
    const [atA, atB] = [a, b].map((peer) => record(peer.channel('data'), 'message'));
    const data = Buffer.from([1, 2]);
    for (const { id } of [a, b]) a.channel('data').send(id, data);
    data.fill(0);
    expect(atA).toEqual([]);
    await sim.sleep(1000);
    expect([...atA, ...atB]).toEqual(Array(2).fill({ from: a.id, data: Uint8Array.of(1, 2) }));
  }));

test('a listener that throws is reported, and the next message arrives', () =>
  withPair({}, async (sim, a, b) => {
    const errors = record(b, 'error');
    b.channel('data').on('message', () => expect.fail('on purpose'));
    const numbers = collect(b);
    for (const number of range(2)) a.channel('data').send(b.id, numbered(number));
    await sim.sleep(1000);
    expect(numbers).toEqual([0, 1]);
    expect(errors.map(({ code }) => code)).toEqual(['listener-threw', 'listener-threw']);
  }));

describe('backpressure', () => {
  test('a sender that awaits stays a bounded way ahead of the reader', () =>
    withPair({}, async (sim, a, b) => {
      sim.setUpload(a, 500_000);
      const numbers = collect(b);
      for (const number of range(200)) {
        await a.channel('data').send(b.id, numbered(number, 10_000));
        expect(number - numbers.length).toBeLessThan(50);
      }
      await a.close();
      expect(numbers).toEqual(range(200));
    }));

  test('a sender waits for a name that is not open, and nothing is lost', () =>
    withPair({ network: ROUGH }, async (sim, a, b) => {
      let sent = 0;
      const sending = (async () => {
        for (; sent < 1000; sent++) await a.channel('data').send(b.id, numbered(sent, 1000));
      })();
      await sim.sleep(60_000);
      expect(sent).toBeLessThan(400);
      const numbers = collect(b);
      await sending;
      await a.close();
      expect(numbers).toEqual(range(1000));
    }));

  test('awaiting unreliable sends neither fills the backlog nor drops a message', () =>
    withPair({}, async (sim, a, b) => {
      await linkUp(sim, a, b);
      const lengths = [];
      b.channel('data').on('message', ({ data }) => lengths.push(data.length));
      const data = new Uint8Array(256 * 1024);
      const channel = a.channel('data', { delivery: 'unreliable' });
      for (let count = 0; count < 260; count++) await channel.send(b.id, data);
      await sim.sleep(1000);
      expect(lengths).toEqual(Array(260).fill(data.length));
    }));

  test('a sender that never awaits is refused in the end, with no unhandled rejection', () =>
    withPair({}, async (sim, a, b) => {
      const errors = record(a, 'error');
      for (let count = 0; count < 4; count++) a.channel('data').send(b.id, new Uint8Array(16 * MIB));
      expect(errors).toMatchObject([{ code: 'backlog-full' }]);
      sim.crash(b);
      await sim.sleep(20_000);
    }));
});

test('all links of a peer together keep within its upload budget, and share it evenly', () =>
  withPair({}, async (sim, ...receivers) => {
    const sender = await sim.connect({ uploadBudget: 50_000 });
    const arrived = receivers.map((receiver) => collect(receiver));
    for (const { id } of receivers) {
      for (const number of range(1000)) sender.channel('data').send(id, numbered(number, 900));
    }
    await sim.sleep(2000);
    const before = sim.traffic(sender).bytesSent;
    await sim.sleep(10_000);
    expect((sim.traffic(sender).bytesSent - before) / 10).toBeCloseTo(50_000, -3.3);
    expect(arrived[0].length / arrived[1].length).toBeCloseTo(1, 0.7);
  }));

test.each([
  ['direct', {}],
  ['hub-relay', { direct: false }],
  ['peer-relay', { network: (from, to) => ({ rttMs: from + to === 2 ? 200 : 20 }), hubNetwork: { rttMs: 200 } }],
])('the upload budget counts what a %s path adds to a packet', (path, options) =>
  withPair(options, async (sim, receiver, neighbour) => {
    const sender = await sim.connect({ uploadBudget: 50_000 });
    collect(receiver);
    if (path === 'peer-relay') await Promise.all([sender, receiver].map((end) => linkUp(sim, end, neighbour)));
    await linkUp(sim, sender, receiver);
    for (const number of range(2500)) sender.channel('data').send(receiver.id, numbered(number, 600));
    await sim.sleep(10_000);
    const before = sim.traffic(sender).bytesSent;
    await sim.sleep(10_000);
    expect(sender.links()).toContainEqual(expect.objectContaining({ peer: receiver.id, path }));
    const bytesPerSecond = (sim.traffic(sender).bytesSent - before) / 10;
    expect(bytesPerSecond).toBeGreaterThan(48_500);
    expect(bytesPerSecond).toBeLessThan(50_250);
  }),
);

describe('a mistake', () => {
  test.each([
    ['bad-message', 'ordered', 'nobody', new Uint8Array()],
    ['bad-message', 'ordered', undefined, 'text'],
    ['too-large', 'ordered', undefined, new Uint8Array(16 * MIB + 1)],
    ['too-large', 'latest', undefined, new Uint8Array(MIB / 4 + 1)],
  ])('in a send is %s (%s, %s)', (code, delivery, to, data) =>
    withPair({}, async (sim, a, b) => {
      const errors = record(a, 'error');
      await expect(a.channel('data', { delivery }).send(to ?? b.id, data)).rejects.toMatchObject({ code });
      expect(errors).toMatchObject([{ code }]);
    }),
  );

  test("in a channel's name or options throws", () =>
    withPair({}, async (sim, a) => {
      const channel = a.channel('data', { delivery: 'latest' });
      expect(a.channel('data')).toBe(channel);
      const options = [{ delivery: 'fast' }, { priority: NaN }, { reliable: true }, null];
      const calls = [
        [''],
        ['x'.repeat(65)],
        [7],
        ['data', { delivery: 'ordered' }],
        ...options.map((each) => ['x', each]),
      ];
      for (const call of calls) expect(() => a.channel(...call)).toThrow(PlaymeshError);
    }));
});

describe('closing', () => {
  test.each([
    ['a new link', { network: { rttMs: 100 } }, 1],
    ['a far hub', { network: { rttMs: 1500 } }, 1],
    ['a rough link', { network: { ...ROUGH, loss: 0.2 }, hubNetwork: { rttMs: 40 } }, 12],
    ['a rough relay', { network: ROUGH, direct: false }, 2],
  ])('first delivers 5,000 messages over %s', async (_, options, seeds) => {
    for (const seed of range(seeds)) {
      await withPair({ ...options, seed }, async (sim, a, b) => {
        if (seeds > 1) await linkUp(sim, a, b);
        const numbers = collect(b);
        const [lost, closes] = [record(a.channel('data'), 'lost'), record(a, 'close')];
        for (const number of range(5000)) a.channel('data').send(b.id, numbered(number));
        await Promise.all([a.close(), a.close()]);
        expect(numbers, `seed ${seed}`).toEqual(range(5000));
        expect([lost.length, closes.length]).toEqual([0, 1]);
      });
    }
  });

  test('waits for word that the name is open, if only that word was lost', async () => {
    await withPair({ hubNetwork: { rttMs: 40 } }, async (sim, a, b) => {
      await linkUp(sim, a, b);
      for (const number of range(5000)) a.channel('data').send(b.id, numbered(number));
      await sim.sleep(1000);
      const numbers = collect(b);
      await a.close();
      expect(numbers).toEqual(range(5000));
    });
  });

  test('delivers by way of the relay if the direct path has just failed', () =>
    withPair({}, async (sim, a, b) => {
      await linkUp(sim, a, b);
      const numbers = collect(b);
      sim.block(a, b);
      a.channel('data').send(b.id, numbered(1));
      await a.close();
      expect(numbers).toEqual([1]);
    }));

  test('does not count as waiting the time for which its own machine was held up', () =>
    withPair({}, async (sim, a, b) => {
      await linkUp(sim, a, b);
      const numbers = collect(b);
      for (const number of range(5000)) a.channel('data').send(b.id, numbered(number));
      const closed = a.close();
      await sim.sleep(1);
      sim.suspend(a, 2000);
      await closed;
      expect(numbers).toEqual(range(5000));
    }));

  test('gives up on a dead peer within two seconds, says what was lost, and refuses more', () =>
    withPair({}, async (sim, a, b) => {
      await linkUp(sim, a, b);
      sim.crash(b);
      const lost = record(a.channel('data'), 'lost');
      a.channel('data').send(b.id, numbered(1));
      const startMs = sim.nowMs;
      await a.close();
      expect(sim.nowMs - startMs).toBeLessThan(2000);
      expect(lost).toEqual([{ to: b.id }]);
      await expect(a.channel('data').send(b.id, numbered(2))).rejects.toMatchObject({ code: 'closed' });
    }));

  test('gives up within two seconds on a call that nobody answers, though the hub is far away', () =>
    withPair({ network: { rttMs: 200 } }, async (sim, a, b) => {
      sim.suspend(b, 10_000);
      a.channel('data').send(b.id, numbered(1));
      const startMs = sim.nowMs;
      await a.close();
      expect(sim.nowMs - startMs).toBeLessThan(2000);
    }));

  test('tells the other end at once, also when both close together', () =>
    withPair({}, async (sim, a, b) => {
      const c = await sim.connect();
      await Promise.all([linkUp(sim, a, b), linkUp(sim, c, a)]);
      const lost = record(c.channel('greeting'), 'lost');
      await Promise.all([a.close(), b.close()]);
      expect([lost, c.links()]).toEqual([[{ to: a.id }], []]);
    }));
});
