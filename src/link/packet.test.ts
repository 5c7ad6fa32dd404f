// Link packets: round trips, size estimates, and input that is cut short or random.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteWriter } from '../wire/bytes.js';
import { MAX_FRAGMENTS, MAX_LANE_NAME_LENGTH } from './limits.js';
import { ackBytes, DELIVERIES, frameHeaderBytes, MAX_HEADER_BYTES, readPacket, writePacket } from './packet.js';

const seeded = { seed: 1, numRuns: 500 };
const maybe = (value) => fc.option(value, { nil: undefined, freq: 2 });
const number = fc.integer({ min: 0, max: 2 ** 48 });
const name = fc.array(fc.nat(0xffff), { maxLength: MAX_LANE_NAME_LENGTH, size: 'max' });
const binding = fc.record({
  serial: number,
  delivery: fc.constantFrom(...DELIVERIES),
  name: name.map((units) => String.fromCharCode(...units)),
});
const place = fc.oneof(
  fc.constant({ sequence: undefined, index: 0, count: 1 }),
  fc
    .tuple(number, fc.integer({ min: 1, max: MAX_FRAGMENTS }), fc.nat(), maybe(fc.constant(true)))
    .map(([sequence, count, index, batched]) => ({ sequence, batched, count, index: index % count })),
);
const frame = fc
  .tuple(fc.oneof(fc.nat(16), fc.nat(254)), maybe(binding), place, fc.uint8Array({ maxLength: 200, size: 'max' }))
  .map(([lane, binding, place, data]) => ({ lane: lane + 1, binding, ...place, data }));
const ack = fc.record({
  numbers: fc.uniqueArray(number, { minLength: 1, maxLength: 64 }).map((numbers) => numbers.sort((a, b) => b - a)),
  delayMs: fc.nat(255),
});
const packet = fc.record({
  number,
  wantsAck: fc.boolean(),
  ack: maybe(ack),
  frames: fc.array(frame, { maxLength: 3 }),
});

function written(value, fullNumber) {
  const writer = new ByteWriter();
  writePacket(writer, value, fullNumber);
  return writer.view();
}

test('a packet comes back from its bytes, which are no more than was estimated', () => {
  const property = fc.property(packet, fc.boolean(), fc.nat(512), (value, fullNumber, gap) => {
    const bytes = written(value, fullNumber);
    expect(readPacket(bytes, fullNumber ? -1 : value.number - gap, (value.ack?.numbers[0] ?? 0) + gap)).toEqual(value);
    const bodyBytes = value.frames.reduce(
      (sum, each) => sum + frameHeaderBytes(each.binding) + each.data.length,
      value.ack ? ackBytes(value.ack) : 0,
    );
    expect(bytes.length).toBeLessThanOrEqual(MAX_HEADER_BYTES + bodyBytes);
  });
  fc.assert(property, seeded);
});

test('a packet that is cut anywhere is refused, unless it is one bare message', () => {
  const property = fc.property(packet, (value) => {
    const [first] = value.frames;
    fc.pre(value.frames.length !== 1 || first.sequence !== undefined || first.binding !== undefined);
    const bytes = written(value, true);
    expect([...bytes.keys()].filter((length) => readPacket(bytes.subarray(0, length), -1, 0))).toEqual([]);
  });
  fc.assert(property, { ...seeded, numRuns: 100 });
});

test('the packet of a tick costs three bytes beyond its message', () => {
  const frames = [{ lane: 2, index: 0, count: 1, data: new Uint8Array(5) }];
  expect(written({ number: 70_000, wantsAck: true, frames }, false)).toHaveLength(8);
});

test('random bytes give nothing, or frames that lie within them and within the limits', () => {
  const noise = fc.array(fc.oneof({ arbitrary: fc.nat(7), weight: 6 }, fc.nat(255)));
  let read = 0;
  const property = fc.property(fc.constantFrom(0x0f, 0x2f, 0x4f, 0x13), noise, (flags, rest) => {
    const bytes = Uint8Array.of(flags, 1, 0, ...rest);
    for (const { data, index, count } of readPacket(bytes, 0, 100)?.frames ?? []) {
      expect(data.buffer === bytes.buffer && index < count && count <= MAX_FRAGMENTS).toBe(true);
      read++;
    }
  });
  fc.assert(property, { ...seeded, numRuns: 3000 });
  expect(read).toBeGreaterThan(100);
});

test('a sealed packet is refused, and so is a number too large to count on from', () => {
  expect(readPacket(Uint8Array.of(0x00, 1, 0), 0, 0)).toBeDefined();
  expect(readPacket(Uint8Array.of(0x80, 1, 0), 0, 0)).toBeUndefined();
  expect(readPacket(written({ number: Number.MAX_SAFE_INTEGER, frames: [] }, true), 0, 0)).toBeUndefined();
});
