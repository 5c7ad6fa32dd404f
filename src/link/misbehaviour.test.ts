// A link whose other end sends garbage, or keeps none of the limits.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { forged, linkPair } from '../../test/support/link-pair.js';
import { numbered, range, sumOf } from '../../test/support/messages.js';
import { BACKLOG_BYTES, MAX_FRAGMENTS, MAX_HELD_BYTES, MAX_PACKET_BYTES, MAX_UNRELIABLE_BYTES } from './limits.js';
import { DELIVERIES } from './packet.js';

const PIECE = new Uint8Array(984);
const bindingOf = (delivery, serial = 1) => ({ serial, delivery, name: 'data' });

/** A link that hears only what the test forges. */
function victim() {
  const { b, run } = linkPair({ loss: 1 });
  let number = 0;
  return { b, run, feed: (frame) => b.receive(forged(number++, [frame])) };
}

test('truncated, oversized and random packets are dropped and counted while messages go on', () => {
  const { a, b, random, run } = linkPair({ loss: 0.05 });
  let fed = 0;
  a.tap = (packet) => {
    const garbage = [
      ...range(Math.min(packet.length, 40)).map((length) => packet.subarray(0, length)),
      packet.subarray(0, -1),
      Uint8Array.of(...packet, ...new Uint8Array(MAX_PACKET_BYTES)),
      random.bytes(random.below(100)),
    ];
    for (const bytes of garbage) b.receive(bytes);
    fed += garbage.length;
    return true;
  };
  const lane = a.link.addLane('data', 'ordered', 0);
  for (const number of range(600)) {
    lane.push(numbered(number, 4 + random.below(10)));
    if (number % 3 === 0) run(10);
  }
  run(5000);
  expect(b.numbers()).toEqual(range(600));
  expect(sumOf(b.drops.counts)).toBe(fed);
  expect(b.drops.counts.oversized).toBe(a.sent.length);
});

test('well-formed nonsense neither throws nor spoils the count of what is held', () => {
  const maybe = (value) => fc.option(value, { nil: undefined, freq: 3 });
  const frame = fc.record({
    lane: fc.nat(2),
    binding: maybe(
      fc.record({
        serial: fc.nat(3),
        delivery: fc.constantFrom(...DELIVERIES),
        name: fc.constantFrom('', 'data', 'shut'),
      }),
    ),
    sequence: maybe(fc.oneof(fc.nat(3), fc.maxSafeNat())),
    batched: maybe(fc.constant(true)),
    index: fc.nat(1),
    count: fc.constantFrom(1, 2, 2, MAX_FRAGMENTS),
    data: fc.uint8Array(),
  });
  const number = fc.oneof({ arbitrary: fc.nat(200), weight: 20 }, fc.maxSafeNat());
  const ack = maybe(fc.record({ numbers: fc.tuple(fc.nat(10)), delayMs: fc.nat(255) }));
  const packets = fc.array(fc.tuple(number, fc.array(frame, { maxLength: 3 }), ack), { maxLength: 60, size: 'max' });
  const property = fc.property(packets, (script) => {
    const { b, run } = victim();
    b.unopened.add('shut');
    let sentBytes = 0;
    for (const [packet, frames, ack] of script) {
      b.receive(forged(packet, frames, { ack }));
      run(5);
      for (const { data } of frames) sentBytes += data.length + 64;
    }
    expect(b.link.heldBytes).toBeGreaterThanOrEqual(0);
    expect(b.link.heldBytes).toBeLessThanOrEqual(sentBytes);
    expect(b.link.roundTrip.meanMs).toBeGreaterThanOrEqual(0);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('reliable messages that are never finished fill the limit and no more, and a new binding frees them', () => {
  const { b, feed } = victim();
  feed({ binding: bindingOf('unordered'), sequence: 0, count: 2 });
  for (const piece of range(50_000)) {
    feed({ sequence: 1 + (piece % 4), index: piece >> 2, count: MAX_FRAGMENTS, data: PIECE });
  }
  expect(b.link.heldBytes).toBeLessThanOrEqual(MAX_HELD_BYTES);
  expect(b.drops.counts.overLimit).toBeGreaterThan(0);
  feed({ binding: bindingOf('latest', 2) });
  expect(b.link.heldBytes).toBe(0);
});

test('unreliable messages that are never finished make way for one that is', () => {
  const { b, feed } = victim();
  for (const sequence of range(2000)) feed({ binding: bindingOf('unreliable'), sequence, count: 2, data: PIECE });
  expect(b.link.heldBytes).toBeLessThanOrEqual(2 * MAX_UNRELIABLE_BYTES);
  for (const index of [0, 1]) feed({ sequence: 2000, index, count: 2, data: PIECE });
  expect(b.delivered.map(({ data }) => data.length)).toEqual([2 * PIECE.length]);
});

test('an unreliable message that stays unfinished is forgotten', () => {
  const { b, run, feed } = victim();
  feed({ binding: bindingOf('unreliable'), sequence: 0, count: 2, data: PIECE });
  run(2000);
  expect(b.link.heldBytes).toBeGreaterThan(0);
  run(3500);
  expect(b.link.heldBytes).toBe(0);
});

test('a batch that ends within a message is counted, and one on an unreliable lane is refused', () => {
  const { b, feed } = victim();
  feed({ binding: bindingOf('ordered'), sequence: 0, batched: true, data: Uint8Array.of(1, 7, 5, 8) });
  feed({ binding: bindingOf('latest', 2), batched: true, data: Uint8Array.of(1, 9) });
  expect([b.delivered.map(({ data }) => [...data]), b.drops.counts.malformed]).toEqual([[[7]], 2]);
});

test.each(DELIVERIES)("an '%s' lane whose name is not open holds no more than the backlog", (delivery) => {
  const { b, feed } = victim();
  b.unopened.add('data');
  for (const sequence of range(3000)) feed({ binding: bindingOf(delivery), sequence });
  expect(b.link.heldBytes).toBeGreaterThan(0);
  expect(b.link.heldBytes).toBeLessThanOrEqual(BACKLOG_BYTES);
});

test('a message far ahead of the next one due is refused', () => {
  const { b, feed } = victim();
  expect(feed({ binding: bindingOf('unordered'), sequence: 1_000_000 })).toBe(false);
  expect([b.delivered, b.drops.counts.overLimit]).toEqual([[], 1]);
});

test('binding lanes without end and acknowledging nothing queues a bounded number of answers', () => {
  const { b, feed } = victim();
  for (const serial of range(5000)) feed({ binding: bindingOf('latest', serial + 1) });
  expect(b.link.pendingBytes).toBeLessThan(70_000);
});

test('packet numbers that leap cannot make a packet too large for its pipe', () => {
  const { b, run } = victim();
  const lane = b.link.addLane('data', 'unreliable', 0);
  for (const leap of range(15)) b.receive(forged(leap * 2 ** 44, []));
  for (const number of range(20)) lane.push(numbered(number, 300));
  run(1);
  expect(Math.max(...b.sent.map(({ length }) => length))).toBeLessThanOrEqual(MAX_PACKET_BYTES);
});
