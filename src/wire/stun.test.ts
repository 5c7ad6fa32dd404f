// STUN's binding messages: the vectors of RFC 5769, round trips, and input that is damaged or random.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromHex, toHex } from '../base/hex.js';
import { readStun, writeStun } from './stun.js';

const seeded = { seed: 1, numRuns: 500 };
const hex = (text) => fromHex(text.replace(/\s/g, ''));
const exactly = (length) => fc.uint8Array({ minLength: length, maxLength: length });
const endpoints = fc.record({ ip: fc.oneof(exactly(4), exactly(16)), port: fc.nat(65_535) });
const messages = fc.oneof(
  fc.record({ type: fc.constant('request'), transaction: exactly(12) }),
  fc.record({ type: fc.constant('response'), transaction: exactly(12), seenAs: endpoints }),
);

const transaction = hex('b7e7a701 bc34d686 fa87dfae');

test('reads the request of RFC 5769, 2.1', () => {
  const request = hex(`00010058 2112a442 b7e7a701 bc34d686 fa87dfae 80220010 5354554e 20746573 7420636c 69656e74
    00240004 6e0001ff 80290008 932ff9b1 51263b36 00060009 6576746a 3a683676 59202020
    00080014 9aeaa70c bfd8cb56 781ef2b5 b2d3f249 c1b571a2 80280004 e57a3bcf`);
  expect(readStun(request)).toEqual({ type: 'request', transaction });
});

test.each([
  {
    section: '2.2',
    ip: 'c0000201',
    before: '0101003c 2112a442 b7e7a701 bc34d686 fa87dfae 8022000b 74657374 20766563 746f7220',
    address: '00200008 0001a147 e112a643',
    after: '00080014 2b91f599 fd9e90c3 8c7489f9 2af9ba53 f06be7d7 80280004 c07d4c96',
  },
  {
    section: '2.3',
    ip: '20010db8 12345678 00112233 44556677',
    before: '01010048 2112a442 b7e7a701 bc34d686 fa87dfae 8022000b 74657374 20766563 746f7220',
    address: '00200014 0002a147 0113a9fa a5d3f179 bc25f4b5 bed2b9d9',
    after: '00080014 a382954e 4be67bf1 1784c97c 8292c275 bfe3ed41 80280004 c8fb0b4c',
  },
])('reads the response of RFC 5769, $section, and writes the same address', ({ ip, before, address, after }) => {
  const response = { type: 'response', transaction, seenAs: { ip: hex(ip), port: 32_853 } } as const;
  expect(readStun(hex(before + address + after))).toEqual(response);
  expect(toHex(writeStun(response).subarray(20))).toBe(toHex(hex(address)));
});

test('a message comes back from its bytes, and from no fewer or more', () => {
  const property = fc.property(messages, fc.nat(), (message, cut) => {
    const bytes = writeStun(message);
    expect(readStun(Uint8Array.of(0, ...bytes).subarray(1))).toEqual(message);
    expect(readStun(bytes.subarray(0, cut % bytes.length))).toBeUndefined();
    expect(readStun(Uint8Array.of(...bytes, 0, 0, 0, 0))).toBeUndefined();
  });
  fc.assert(property, seeded);
});

test('any attributes behind a good header give a whole address or nothing', () => {
  const word = fc.oneof(
    exactly(4),
    fc.constantFrom('00200008', '00200014', '00200000', '0001a147', '0002a147').map(hex),
  );
  const property = fc.property(fc.array(word, { maxLength: 12 }), (words) => {
    const header = hex('01010000 2112a442 b7e7a701 bc34d686 fa87dfae');
    header[3] = 4 * words.length;
    const message = readStun(Uint8Array.of(...header, ...words.flatMap((each) => [...each])));
    expect([undefined, 4, 16]).toContain(message?.seenAs.ip.length);
  });
  fc.assert(property, { ...seeded, numRuns: 3000 });
});
