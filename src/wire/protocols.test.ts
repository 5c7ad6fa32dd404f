// The decoders of what strangers can send.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decode, encode } from './codec.js';
import { FromHub, ToHub } from './hub-protocol.js';
import { Envelope, Greeting, Note } from './peer-protocol.js';

test.each(Object.entries({ Envelope, Greeting, Note, FromHub, ToHub }))(
  '%s never throws, and what it accepts survives being written again',
  (_, codec) => {
    // Small numbers are valid tags and lengths, and so reach deeper than random bytes.
    const byte = fc.oneof({ arbitrary: fc.nat(2), weight: 6 }, fc.nat(15), fc.nat(255));
    let accepted = 0;
    const property = fc.property(fc.array(byte, { minLength: 200, maxLength: 300 }), (numbers) => {
      for (let length = 0; length < numbers.length; length++) {
        const value = decode(codec, Uint8Array.from(numbers.slice(0, length)));
        if (value !== undefined && ++accepted) expect(decode(codec, encode(codec, value))).toEqual(value);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
    expect(accepted).toBeGreaterThan(0);
  },
);
