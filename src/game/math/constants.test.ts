// Derives each constant again.
import { expect, test } from 'vitest';
import { halfPi, minus, precise, ulpsBetween } from '../../../test/support/high-precision.js';
import * as constants from './constants.js';

function expectNearestParts(truth, parts) {
  for (const part of parts) {
    expect(ulpsBetween(part, truth)).toBeLessThan(0.5);
    truth = minus(truth, part);
  }
}

test('π/2 as three doubles', () => {
  expectNearestParts(halfPi, [constants.HALF_PI, constants.HALF_PI_TAIL, constants.HALF_PI_SECOND_TAIL]);
});

test('π/2 as digits', () => {
  expect(BigInt(constants.HALF_PI_DIGITS)).toBe(halfPi.units >> BigInt(halfPi.bits - constants.HALF_PI_FRACTION_BITS));
});

test('ln 2 as a short head and its tail', () => {
  expect(constants.LN2_HEAD).toBe(Math.floor(Math.LN2 * 2 ** 40) / 2 ** 40);
  expectNearestParts(minus(precise.log(2), constants.LN2_HEAD), [constants.LN2_TAIL]);
});

test.each([0, 1, 2, 3, 4])('the arctangent of %i/4', (quarters) => {
  const parts = [constants.ATAN_OF_QUARTERS[quarters], constants.ATAN_OF_QUARTERS_TAILS[quarters]];
  expectNearestParts(precise.atan(quarters / 4), parts);
});
