// Declared messages, the hub's among them: round trips, limits, and input that is cut short or random.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { toHex } from '../base/hex.js';
import { DialMessage } from '../peer/dialler.js';
import * as codec from './codec.js';
import { FromHub, ToHub } from './hub-protocol.js';
import { Envelope, Note } from './peer-protocol.js';

const { decode, encode } = codec;
const seeded = { seed: 1, numRuns: 200 };
const word = fc.integer({ min: 0, max: 2 ** 32 - 1 });
const hex = (length) => fc.uint8Array({ minLength: length, maxLength: length }).map(toHex);
const [id, key, signature] = [hex(16), hex(32), hex(64)];
const certificate = fc.record({ hubKey: key, id, player: key, linkKey: key, expiresAtMs: fc.maxSafeNat(), signature });
const maybe = (value) => fc.option(value, { nil: undefined });
const anyOf = (cases) =>
  fc.oneof(...Object.entries(cases).map(([type, fields]) => fc.record({ ...fields, type: fc.constant(type) })));
const relay = { peer: id, envelope: fc.uint8Array({ maxLength: 1100, size: 'max' }) };

const Nested = codec.list(
  codec.struct({ kind: codec.oneOf('a', 'b', 3), names: codec.optional(codec.list(codec.text(20), 20)) }),
  20,
);

describe.each([
  [
    'nested lists',
    Nested,
    fc.array(fc.record({ kind: fc.constantFrom('a', 'b', 3), names: maybe(fc.array(fc.string())) })),
  ],
  [
    'ToHub',
    ToHub,
    anyOf({
      hello: {
        version: fc.nat(),
        incarnation: word,
        attempt: fc.nat(),
        player: key,
        linkKey: key,
        proof: signature,
        earlier: maybe(certificate),
      },
      pong: { token: fc.nat() },
      relay,
    }),
  ],
  [
    'FromHub',
    FromHub,
    anyOf({
      wrongVersion: { version: fc.nat() },
      renewal: { certificate },
      dismissed: { reason: fc.constantFrom('full', 'replaced') },
      ping: { token: fc.maxSafeNat(), dateMs: fc.maxSafeNat() },
      relay,
      unknownPeer: { peer: id },
    }),
  ],
  ['Envelope', Envelope, anyOf({ call: { tag: word, handshake: fc.uint8Array() }, reset: { tag: word } })],
  ['Note', Note, anyOf({ probe: { stamp: fc.nat() }, forward: relay, declined: { peer: id } })],
  ['DialMessage', DialMessage, anyOf({ signal: { attempt: fc.nat(), text: fc.string() }, decline: {}, goodbye: {} })],
])('%s', (_, Message, messages) => {
  test('comes back from its bytes, and from no fewer or more', () => {
    const property = fc.property(messages, fc.nat(), (message, cut) => {
      const bytes = encode(Message, message);
      expect(decode(Message, bytes)).toEqual(message);
      expect(decode(Message, bytes.subarray(0, cut % bytes.length))).toBeUndefined();
      expect(decode(Message, Uint8Array.of(...bytes, 0))).toBeUndefined();
    });
    fc.assert(property, seeded);
  });

  test('decodes random bytes to nothing, or to a value no larger than they are', () => {
    // Small bytes make plausible tags and lengths, which leads the decoder deeper.
    const noise = fc.array(fc.oneof({ arbitrary: fc.nat(9), weight: 6 }, fc.nat(255)), { maxLength: 40 });
    const property = fc.property(noise, (bytes) => {
      const value = decode(Message, Uint8Array.from(bytes));
      expect(value === undefined ? 0 : encode(Message, value).length).toBeLessThanOrEqual(bytes.length);
    });
    fc.assert(property, { ...seeded, numRuns: 2000 });
  });
});

test('a list that announces more items than there are bytes reads none of them', () => {
  let reads = 0;
  const counted = codec.list({ write: undefined, read: () => reads++ }, Infinity);
  expect(decode(counted, encode(codec.varint(), 2 ** 31))).toBeUndefined();
  expect(reads).toBe(0);
});

test.each([
  ['varint', codec.varint(5), 5, 6],
  ['text', codec.text(2), 'ab', 'abc'],
  ['bytes', codec.bytes(1), new Uint8Array(1), new Uint8Array(2)],
  ['list', codec.list(codec.bool, 1), [true], [true, true]],
])('a %s is read up to its limit and no further', (_, Limited, largest, tooLarge) => {
  expect(decode(Limited, encode(Limited, largest))).toEqual(largest);
  expect(decode(Limited, encode(Limited, tooLarge))).toBeUndefined();
});
