// The parts of a double, and what rounding takes from one operation on doubles.
//
// Where 53 bits are too few, a number is kept as a head and a far smaller tail whose exact sum it is.

const bits = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

const EXPONENT_BIAS = 1023;
const TWO_TO_THE_64 = 0x1_0000_0000 * 0x1_0000_0000;

// 2^27 + 1, which cuts a double into two halves whose products are exact.
const SPLITTER = 0x800_0001;

/** The floor of log2(x), for a positive, finite x. */
export function exponentOf(x: number): number {
  bits.setFloat64(0, x);
  const biased = bits.getUint16(0) >> 4;
  return biased === 0 ? exponentOf(x * TWO_TO_THE_64) - 64 : biased - EXPONENT_BIAS;
}

/** x * 2^exponent, where |exponent| is at most 2,044. */
export function scale(x: number, exponent: number): number {
  if (exponent < -30 || exponent > 30) return scaleFar(x, exponent);
  return exponent < 0 ? x / (1 << -exponent) : x * (1 << exponent);
}

/** Takes two steps, because the power alone may not fit in a double. */
function scaleFar(x: number, exponent: number): number {
  const half = exponent >> 1;
  return x * powerOfTwo(half) * powerOfTwo(exponent - half);
}

function powerOfTwo(exponent: number): number {
  bits.setInt32(0, (exponent + EXPONENT_BIAS) << 20);
  bits.setInt32(4, 0);
  return bits.getFloat64(0);
}

/** Unlike `x < 0`, true of -0. */
export function hasMinusSign(x: number): boolean {
  return x < 0 || (x === 0 && 1 / x < 0);
}

/** The power of two to divide by so that products of numbers near `size` neither overflow nor lose their tails. */
export function excessExponent(size: number): number {
  return size > 1e100 || size < 1e-100 ? exponentOf(size) : 0;
}

/** Exactly what `a + b` loses to rounding (Knuth's two-sum). */
export function sumError(a: number, b: number): number {
  const sum = a + b;
  const keptOfB = sum - a;
  return a - (sum - keptOfB) + (b - keptOfB);
}

/** A cheaper `sumError`, for when `large` is zero or has no lower exponent than `small`. */
export function orderedSumError(large: number, small: number): number {
  return small - (large + small - large);
}

function highHalf(x: number): number {
  const spread = x * SPLITTER;
  return spread - (spread - x);
}

/** Exactly what `a * b` loses to rounding, unless it is near overflow or underflow (Dekker's product). */
export function productError(a: number, b: number): number {
  const aHigh = highHalf(a);
  const bHigh = highHalf(b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/** The tail that goes with the head `a / b`. */
export function quotientTail(a: number, aTail: number, b: number, bTail: number): number {
  const quotient = a / b;
  return (a - quotient * b - productError(quotient, b) + aTail - quotient * bTail) / b;
}

/** What `root`, a close and positive guess, lacks of the square root of `square + squareTail`. */
export function rootTail(root: number, square: number, squareTail: number): number {
  return (square - root * root - productError(root, root) + squareTail) / (2 * root);
}

/** Coefficients run from the constant term up. */
export function polynomial(x: number, coefficients: readonly number[]): number {
  let sum = 0;
  for (let power = coefficients.length - 1; power >= 0; power--) sum = sum * x + coefficients[power]!;
  return sum;
}
