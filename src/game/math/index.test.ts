// Accuracy, the language's special cases, exact results, and the bits themselves.
import { describe, expect, test } from 'vitest';
import { halfPi, precise, ulpsBetween } from '../../../test/support/high-precision.js';
import { mathDigests } from '../../../test/support/math-digest.js';
import { errorUlps, worstError } from '../../../test/support/math-error.js';
import { edgeArguments, mathNames } from '../../../test/support/math-inputs.js';
import { math } from './index.js';

const SEED = 7;

const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
const isSpecial = (x) => x === 0 || !Number.isFinite(x);

/** For each exponent, the doubles nearest to a multiple of π/2: the convergents of a continued fraction. */
function* nearlyWholeQuarterTurns() {
  for (let exponent = -52; exponent <= 971; exponent++) {
    let [numerator, denominator] = [halfPi.units, 1n << BigInt(halfPi.bits + exponent)];
    let [previous, best] = [0n, 1n];
    for (;;) {
      const next = (numerator / denominator) * best + previous;
      if (next >= 2n ** 53n) break;
      [previous, best] = [best, next];
      [numerator, denominator] = [denominator, numerator % denominator];
    }
    yield Number(best) * 2 ** exponent;
  }
}

describe('accuracy', () => {
  test('the measure counts units in the last place', () => {
    expect(ulpsBetween(5, precise.hypot(3, 4))).toBe(0);
    expect(ulpsBetween(5 + 12 * Number.EPSILON, precise.hypot(3, 4))).toBe(3);
    expect(ulpsBetween(1.5e-323, precise.hypot(5e-324))).toBe(2);
    expect(ulpsBetween(NaN, precise.exp(1))).toBe(Infinity);
    expect(ulpsBetween(Infinity, precise.exp(709))).toBe(Infinity);
  });

  test.each(mathNames)('%s is within an ulp on random arguments', (name) => {
    const { ulps, values } = worstError(name, 1500, SEED);
    expect(ulps, `seed ${SEED}: ${name}(${values})`).toBeLessThan(1);
  });

  test('the angles that cancel worst, at every size', () => {
    for (const angle of nearlyWholeQuarterTurns()) {
      for (const name of ['sin', 'cos', 'tan']) expect(errorUlps(name, [angle]), `${name}(${angle})`).toBeLessThan(1);
    }
  });
});

describe('edge values', () => {
  test.each(mathNames)('%s matches Math where the language fixes the answer, and is accurate elsewhere', (name) => {
    const wrong = edgeArguments(name).filter((values) => {
      const native = Math[name](...values);
      const actual = math[name](...values);
      if (Object.is(actual, native)) return false;
      if (values.some(isSpecial) && name !== 'hypot') return true;
      // Only the reference can judge a result that lies on the border of underflow.
      const isDisputed = native === 0 ? actual === 0 : isSpecial(native);
      return isDisputed || errorUlps(name, values) >= 1;
    });
    expect(wrong).toEqual([]);
  });

  test.each(mathNames)('%s of undefined is NaN', (name) => {
    expect(math[name](undefined, 3)).toBeNaN();
  });
});

describe('exact results', () => {
  test('whole powers that fit in a double', () => {
    for (const base of range(2, 200)) {
      for (let exponent = 0, power = 1; Number.isSafeInteger(power); exponent++, power *= base) {
        expect(math.pow(base, exponent)).toBe(power);
        expect(math.pow(-base, exponent)).toBe(exponent % 2 ? -power : power);
      }
    }
  });

  test('every power of two', () => {
    for (let exponent = -1074, power = Number.MIN_VALUE; exponent < 1024; exponent++, power *= 2) {
      expect(math.pow(2, exponent)).toBe(power);
    }
  });

  test('powers of ten equal their literals', () => {
    for (const exponent of range(-22, 22)) expect(math.pow(10, exponent)).toBe(Number(`1e${exponent}`));
  });

  test('roots of perfect powers', () => {
    for (const root of range(1, 1000)) {
      expect(math.pow(root * root, 0.5)).toBe(root);
      expect(math.pow(root * root, 1.5)).toBe(root * root * root);
      expect(math.cbrt(root * root * root)).toBe(root);
      expect(math.cbrt((-root * root * root) / 512)).toBe(-root / 8);
    }
  });

  test('first and second powers', () => {
    for (const x of range(1, 1000).map((n) => n / 7)) expect([math.pow(x, 1), math.pow(x, 2)]).toEqual([x, x * x]);
  });

  test('Pythagorean lengths, also where their squares overflow or underflow', () => {
    for (const unit of [1, 2 ** 900, Number.MIN_VALUE]) {
      for (const n of range(2, 300)) {
        expect(math.hypot((n * n - 1) * unit, 2 * n * unit)).toBe((n * n + 1) * unit);
        expect(math.hypot(n * unit, (n + 1) * unit, n * (n + 1) * unit)).toBe((n * n + n + 1) * unit);
      }
    }
  });

  test('landmarks', () => {
    expect([math.exp(0), math.exp(1), math.log(1), math.log(Math.E)]).toEqual([1, Math.E, 0, 1]);
    expect([math.log(2), math.log(10)]).toEqual([Math.LN2, Math.LN10]);
    expect([math.sin(Math.PI / 2), math.cos(Math.PI)]).toEqual([1, -1]);
    expect([math.acos(-1), math.asin(1), math.atan(1)]).toEqual([Math.PI, Math.PI / 2, Math.PI / 4]);
  });
});

// A change here makes peers on two versions disagree, and old replays play differently.
test('no bit of any result has changed', () => {
  expect(mathDigests()).toMatchInlineSnapshot(`
    {
      "acos": "6abfb210",
      "asin": "73cd24e5",
      "atan": "803a0235",
      "atan2": "3abf1d10",
      "cbrt": "cbf5953b",
      "cos": "ca493a24",
      "exp": "1ee5fde9",
      "hypot": "0addde4b",
      "log": "da127e91",
      "pow": "1cd4f06d",
      "sin": "7f758e8c",
      "tan": "1c8dd946",
    }
  `);
});
