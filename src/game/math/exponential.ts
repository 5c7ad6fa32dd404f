// The exponential, the logarithm, and powers as the one of the other.
import { LN2_HEAD, LN2_TAIL } from './constants.js';
import {
  exponentOf,
  hasMinusSign,
  orderedSumError,
  polynomial,
  productError,
  quotientTail,
  scale,
  sumError,
} from './float.js';

// Taylor's 1/n! from n = 3. At ln(2)/2, the first term left out is below 2^-63.
const EXP_SERIES = [
  1 / 6,
  1 / 24,
  1 / 120,
  1 / 720,
  1 / 5040,
  1 / 40320,
  1 / 362880,
  1 / 3628800,
  1 / 39916800,
  1 / 479001600,
  1 / 6227020800,
  1 / 87178291200,
];

// Taylor's 1/n for odd n from 3. Where it is used, the first term left out is below 2^-70.
const ATANH_SERIES = [1 / 3, 1 / 5, 1 / 7, 1 / 9, 1 / 11, 1 / 13, 1 / 15, 1 / 17, 1 / 19, 1 / 21, 1 / 23, 1 / 25];

// What rounding takes from the first two of those terms.
const ATANH_SERIES_TAILS = [1.850371707708594e-17, -1.1102230246251566e-17];

// Beyond this, e^x is certainly Infinity and e^-x certainly 0.
const MAX_EXP_ARGUMENT = 750;

// A power magnifies the error of its logarithm by its exponent. Up to this one, that costs under a tenth of an ulp.
const MAX_PLAIN_EXPONENT = 4;

// The tail of the latest logarithm. Returning it with the head would allocate.
const logTail = /* @__PURE__ */ new Float64Array(1);

export function exp(x: number): number {
  return expWithTail(x, 0);
}

export function log(x: number): number {
  return logWithTail(x, false);
}

export function pow(x: number, y: number): number {
  if (y === 0) return 1;
  if (y === 2) return x * x;
  if (y === -1) return 1 / x;
  if (y === 0.5 && x > 0) return Math.sqrt(x);
  const isWhole = Math.floor(y) === y;
  if (!isWhole && x < 0 && x > -Infinity) return NaN;

  // Bases of 0 and Infinity, and infinite exponents, need no cases: this product is then infinite, or NaN for a base of 1.
  const logarithm = logWithTail(Math.abs(x), Math.abs(y) > MAX_PLAIN_EXPONENT);
  const product = y * logarithm;
  const size = product === 0 ? 1 : expWithTail(product, productError(y, logarithm) + y * logTail[0]!);
  const isOdd = isWhole && Math.floor(y / 2) !== y / 2;
  return isOdd && hasMinusSign(x) ? -size : size;
}

function expWithTail(x: number, tail: number): number {
  if (x > MAX_EXP_ARGUMENT) return Infinity;
  if (x < -MAX_EXP_ARGUMENT) return 0;
  // e^x = 2^doublings * e^rest.
  const doublings = Math.floor(x * Math.LOG2E + 0.5);
  const rough = x - doublings * LN2_HEAD;
  const correction = tail - doublings * LN2_TAIL;
  const rest = rough + correction;
  const square = rest * rest;

  const line = 1 + rest;
  const parabola = line + square / 2;
  const parabolaTail = orderedSumError(1, rest) + orderedSumError(line, square / 2) + productError(rest, rest) / 2;
  const curve = rest * square * polynomial(rest, EXP_SERIES);
  return scale(parabola + (curve + (parabolaTail + sumError(rough, correction) * parabola)), doublings);
}

/** Returns the head of ln(x) and, if that is finite, fills `logTail`. */
function logWithTail(x: number, isMagnified: boolean): number {
  if (x === 0) return -Infinity;
  if (x === Infinity) return x;
  if (!(x > 0)) return NaN;
  // Centring the mantissa on 1 shortens the series, and keeps the two halves of the sum from cancelling.
  let doublings = exponentOf(x);
  let mantissa = scale(x, -doublings);
  if (mantissa > Math.SQRT2) {
    mantissa /= 2;
    doublings++;
  }

  // ln(mantissa) = 2 atanh(ratio).
  const ratio = (mantissa - 1) / (mantissa + 1);
  const ratioTail = quotientTail(mantissa - 1, 0, mantissa + 1, sumError(mantissa, 1));
  const square = ratio * ratio;
  const curve = square * polynomial(square, ATANH_SERIES);
  const sum = 1 + curve;
  const sumTail = orderedSumError(1, curve) + (isMagnified ? curveTail(ratio, ratioTail, curve) : 0);

  const whole = doublings * LN2_HEAD;
  const fraction = 2 * ratio * sum;
  const fractionTail = 2 * (productError(ratio, sum) + ratio * sumTail + ratioTail * sum);
  const head = whole + fraction;
  const tail = orderedSumError(whole, fraction) + fractionTail + doublings * LN2_TAIL;
  logTail[0] = orderedSumError(head, tail);
  return head + tail;
}

/** What `curve` lacks of atanh(ratio)/ratio - 1, found by summing the series again with tails. */
function curveTail(ratio: number, ratioTail: number, curve: number): number {
  const square = ratio * ratio;
  const squareTail = productError(ratio, ratio) + 2 * ratio * ratioTail;
  let product = 0;
  let tail = 0;
  for (let term = ATANH_SERIES.length - 1; term >= 0; term--) {
    const coefficient = ATANH_SERIES[term]!;
    const sum = coefficient + product;
    if (term < ATANH_SERIES_TAILS.length) {
      const sumTail = orderedSumError(coefficient, product) + ATANH_SERIES_TAILS[term]! + tail;
      tail = productError(sum, square) + sum * squareTail + sumTail * square;
    }
    product = sum * square;
  }
  return product - curve + tail;
}
