// Sealed datagrams on a path that loses, reorders, repeats and alters them.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { numbered, numberOf, range } from '../../test/support/messages.js';
import { portableCipherOf } from '../identity/portable-cipher.js';
import { builtInCipherOf } from '../platform/node/crypto.js';
import { loadSodiumCipher } from '../platform/node/sodium.js';
import { PACKETS, PROBES, Seal } from './seal.js';

describe.each([
  ['libsodium', loadSodiumCipher()],
  ["Node's own cipher", builtInCipherOf],
])('with %s', (_, cipherOf) => {
  /** One end is a browser and the other Node. */
  function ends(firstNumber = 0) {
    const [there, back] = [1, 2].map((byte) => new Uint8Array(32).fill(byte));
    return [
      new Seal({ sending: portableCipherOf(there), receiving: portableCipherOf(back) }, firstNumber),
      new Seal({ sending: cipherOf(back), receiving: cipherOf(there) }, firstNumber),
    ];
  }

  test('each datagram opens exactly once, in any order, wherever its counter stands', () => {
    const starts = fc.constantFrom(0, 2 ** 15 - 20, 2 ** 30 - 20, 2 ** 31 - 20, 2 ** 32 - 20, 2 ** 51);
    const property = fc.property(starts, fc.array(fc.nat(39), { maxLength: 120, size: 'max' }), (start, arrivals) => {
      const [a, b] = ends(start);
      const sealed = range(40).map((number) => a.close(numbered(number), number % 3 ? PACKETS : PROBES));
      const expected = arrivals.map((number, place) => (arrivals.indexOf(number) === place ? number : 'duplicate'));
      const opened = arrivals.map((number) => b.open(sealed[number]));
      expect(opened.map((each) => (typeof each === 'string' ? each : numberOf(each)))).toEqual(expected);
      expect(sealed[39].length - 4).toBeLessThanOrEqual(24);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test('what is altered, cut short or sent back is dropped, and does not spoil the true one', () => {
    for (const [from, to] of [ends(), ends().reverse()]) {
      const sealed = from.close(numbered(7, 20), PACKETS);
      for (const place of range(sealed.length)) {
        expect(to.open(sealed.map((byte, each) => (each === place ? byte ^ 4 : byte)))).toBe('forged');
        expect(to.open(sealed.subarray(0, place))).toMatch(/forged|malformed/);
      }
      expect(from.open(sealed)).toBe('forged');
      expect(numberOf(to.open(sealed))).toBe(7);
    }
  });

  test('a packet from beyond the window is dropped, while a probe that is as late still counts', () => {
    const [a, b] = ends();
    const [packet, probe] = [a.close(numbered(0), PACKETS), a.close(numbered(1), PROBES)];
    for (const number of range(1100)) b.open(a.close(numbered(number), PACKETS));
    expect([b.open(packet), numberOf(b.open(probe))]).toEqual(['duplicate', 1]);
  });
});
