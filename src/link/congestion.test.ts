// A link that sends all it can through a bottleneck that it knows nothing of.
import { describe, expect, test } from 'vitest';
import { linkPair } from '../../test/support/link-pair.js';
import { numbered, range } from '../../test/support/messages.js';
import { Uplink } from './uplink.js';

const MESSAGE = new Uint8Array(4000);

/** Keeps a lane full. `measure` runs on, and gives bytes a millisecond and the 95th percentile of the queue. */
function bulk(bottleneck, conditions = {}, delivery = 'unordered') {
  const pair = linkPair(conditions);
  Object.assign(pair.bottleneck, bottleneck);
  pair.run(1000);
  const lane = pair.a.link.addLane('bulk', delivery, 0);
  const { deliver } = pair.b;
  let bytes = 0;
  pair.b.deliver = (name, data) => (name === 'bulk' ? (bytes += data.length) > 0 : deliver(name, data));
  lane.onProgress = () => {
    while (lane.unsentBytes < 100_000) lane.push(MESSAGE);
  };
  lane.onProgress();
  function measure(ms) {
    bytes = pair.a.sent.length = pair.bottleneck.dropped = pair.bottleneck.queuedMs.length = 0;
    pair.run(ms);
    const queuedMs = pair.bottleneck.queuedMs.sort((a, b) => a - b);
    const dropped = pair.bottleneck.dropped / pair.a.sent.length;
    return { rate: bytes / ms, queueMs: queuedMs[Math.floor(0.95 * queuedMs.length)], dropped };
  }
  return { ...pair, lane, measure };
}

test.each([
  ['a slow uplink', 125, {}, 0.8, 15],
  ['a fast, long path', 12_500, {}, 0.8, 15],
  ['a fast path and coarse timers', 12_500, { timerMs: 4 }, 0.8, 20],
  ['a local network', 20_000, { rttMs: 0.3, timerMs: 1 }, 0.8, 15],
  ['a satellite', 500, { rttMs: 600 }, 0.7, 80],
  ['jitter that reorders', 1250, { jitterMs: 20 }, 0.75, 70],
  ['20% of loss', 125, { loss: 0.2 }, 0.55, 20],
  ['40% of loss', 125, { loss: 0.4 }, 0.3, 30],
])('it fills %s and keeps the queue short', (_, bytesPerMs, conditions, share, mostMs) => {
  for (const seed of range(bytesPerMs > 5000 ? 1 : 4)) {
    const { measure } = bulk({ bytesPerMs }, { ...conditions, seed });
    measure(bytesPerMs > 5000 ? 2000 : 5000);
    const { rate, queueMs } = measure(bytesPerMs > 5000 ? 2000 : 15_000);
    expect(rate, `seed ${seed}`).toBeGreaterThan(share * bytesPerMs);
    expect(queueMs, `seed ${seed}`).toBeLessThan(mostMs);
  }
});

test('on a local path, it keeps its rate though the other process stalls now and then', () => {
  const { measure, bottleneck, nowMs } = bulk({ bytesPerMs: 10_000 }, { rttMs: 0.2, timerMs: 1 });
  measure(1000);
  const rates = range(8).map(() => {
    bottleneck.freeAtMs = nowMs() + 40;
    bottleneck.bytesPerMs = 2000;
    measure(100);
    bottleneck.bytesPerMs = 10_000;
    return measure(300).rate;
  });
  expect(Math.min(...rates)).toBeGreaterThan(5000);
});

test('on a local path, it follows a capacity that falls to a tenth', () => {
  const { measure, bottleneck } = bulk({ bytesPerMs: 20_000 }, { rttMs: 0.3, timerMs: 1 });
  measure(1000);
  bottleneck.bytesPerMs /= 10;
  measure(1000);
  const { rate, queueMs } = measure(3000);
  expect(rate).toBeGreaterThan(1500);
  expect(queueMs).toBeLessThan(20);
});

test.each([0, 0.05])('it yields to a buffer that drops without delaying, beside %d of random loss', (loss) => {
  const { measure } = bulk({ bytesPerMs: 1000, bufferMs: 3 }, { loss });
  measure(3000);
  const { rate, dropped } = measure(10_000);
  expect(rate).toBeGreaterThan(700);
  expect(dropped).toBeLessThan(0.08);
});

test.each([
  ['the capacity falls to a tenth', ({ bottleneck }) => (bottleneck.bytesPerMs /= 10)],
  ['the capacity grows tenfold', ({ bottleneck }) => (bottleneck.bytesPerMs *= 10)],
  ['the round trip doubles', ({ pipe }) => (pipe.rttMs *= 2)],
  ['the round trip shrinks', ({ pipe }) => (pipe.rttMs /= 4)],
  ['an outage', ({ pipe, run }) => [(pipe.loss = 1), run(2000), (pipe.loss = 0)]],
  ['a change of path', ({ pipe, a }) => [(pipe.rttMs *= 3), a.link.pathChanged()]],
])('it has recovered 7 s after %s', (_, change) => {
  const pair = bulk({ bytesPerMs: 500 });
  pair.run(5000);
  change(pair);
  pair.run(7000);
  const { rate, queueMs } = pair.measure(10_000);
  expect(rate).toBeGreaterThan(0.75 * pair.bottleneck.bytesPerMs);
  expect(queueMs).toBeLessThan(30);
});

describe('the start', () => {
  function snapshot(bytesPerMs, before = () => undefined) {
    const pair = linkPair({ jitterMs: 2 });
    const lane = pair.a.link.addLane('data', 'ordered', 0);
    pair.bottleneck.bytesPerMs = bytesPerMs;
    pair.run(1000);
    before(pair, lane);
    const startMs = pair.nowMs();
    lane.push(numbered(0, 200_000));
    pair.run(5000);
    return { tookMs: pair.b.delivered.at(-1).atMs - startMs, queueMs: Math.max(...pair.bottleneck.queuedMs) };
  }

  test('sends a snapshot within four round trips on a fast uplink', () => {
    expect(snapshot(12_500).tookMs).toBeLessThan(400);
  });

  test('queues little on a slow one, even after a long trickle that never tested the rate', () => {
    const trickle = ({ run }, lane) => range(300).forEach(() => [lane.push(numbered(1, 900)), run(100)]);
    for (const { tookMs, queueMs } of [snapshot(125), snapshot(125, trickle)]) {
      expect(tookMs).toBeLessThan(2300);
      expect(queueMs).toBeLessThan(200);
    }
  });
});

describe('beside a bulk transfer', () => {
  test.each(['latest', 'ordered'])("small '%s' messages never wait for the pacer", (delivery) => {
    const { a, b, run, nowMs } = bulk({ bytesPerMs: Infinity }, { uplink: new Uplink(20_000) });
    const lane = a.link.addLane('data', delivery, 0);
    const sentAtMs = range(200).map((number) => {
      run(16);
      lane.push(numbered(number, 40));
      return nowMs();
    });
    run(100);
    expect(b.delivered.map(({ atMs }, index) => Math.round(atMs - sentAtMs[index]))).toEqual(Array(200).fill(50));
  });
});

describe('a flood', () => {
  test.each([
    ['unreliable', 100],
    ['unreliable', 20_000],
    ['latest', 20_000],
  ])("of '%s' messages of %i bytes is paced and bounded, and whole ones arrive", (delivery, length) => {
    const { a, b, bottleneck, run } = linkPair();
    bottleneck.bytesPerMs = 125;
    const lane = a.link.addLane('data', delivery, 0);
    const data = numbered(7, length);
    for (const tick of range(1000)) {
      if (tick === 300) bottleneck.queuedMs.length = b.delivered.length = 0;
      for (let bytes = 0; bytes < 20_000; bytes += length) lane.push(data);
      run(10);
    }
    expect(lane.pendingBytes).toBeLessThan(1_100_000);
    expect(Math.max(...bottleneck.queuedMs)).toBeLessThan(60);
    expect(b.numbers().filter((number) => number === 7).length * length).toBeGreaterThan(0.7 * 125 * 7000);
  });

  test('of small reliable messages shares frames', () => {
    const { a, b, run } = linkPair();
    const lane = a.link.addLane('data', 'ordered', 0);
    for (const number of range(10_000)) lane.push(numbered(number, 20));
    run(2000);
    expect(b.numbers()).toEqual(range(10_000));
    expect(a.sent.reduce((bytes, { length }) => bytes + length, 0)).toBeLessThan(10_000 * 22);
  });
});

test("what is relayed for others is refused beyond the budget, and leaves room for the peer's own", () => {
  const uplink = new Uplink(100_000);
  const admitted = range(10_000).filter((nowMs) => uplink.admits(1000, nowMs));
  expect(admitted.length).toBeCloseTo(1000, -1);
  expect(uplink.hasRoomForUrgent(10_000)).toBe(true);
});
