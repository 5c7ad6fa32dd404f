// Sine, cosine and tangent, from Taylor series within an eighth of a turn of zero.
import { orderedSumError, polynomial, productError, quotientTail } from './float.js';
import { remainder, takeQuarterTurns } from './quarter-turns.js';

// ±1/n! for odd n from 3 and for even n from 4. At π/4, the first term left out is below 2^-58.
const SINE_SERIES = [
  -1 / 6,
  1 / 120,
  -1 / 5040,
  1 / 362880,
  -1 / 39916800,
  1 / 6227020800,
  -1 / 1307674368000,
  1 / 355687428096000,
];
const COSINE_SERIES = [1 / 24, -1 / 720, 1 / 40320, -1 / 3628800, 1 / 479001600, -1 / 87178291200, 1 / 20922789888000];

export function sin(x: number): number {
  if (x === 0) return x;
  return x < 0 ? -shiftedSine(-x, 0) : shiftedSine(x, 0);
}

export function cos(x: number): number {
  return shiftedSine(Math.abs(x), 1);
}

export function tan(x: number): number {
  if (x === 0) return x;
  const size = Math.abs(x);
  if (!(size < Infinity)) return NaN;
  const turns = takeQuarterTurns(size);
  const angle = remainder[0]!;
  const sineRest = sineBeyondAngle(angle, remainder[1]!);
  const parabola = 1 - (angle * angle) / 2;
  const cosineRest = cosineBeyondParabola(angle, remainder[1]!);
  const tangent =
    turns & 1 ? -divideSums(parabola, cosineRest, angle, sineRest) : divideSums(angle, sineRest, parabola, cosineRest);
  return x < 0 ? -tangent : tangent;
}

function shiftedSine(size: number, extraQuarterTurns: number): number {
  if (!(size < Infinity)) return NaN;
  const turns = takeQuarterTurns(size) + extraQuarterTurns;
  const angle = remainder[0]!;
  const value =
    turns & 1
      ? 1 - (angle * angle) / 2 + cosineBeyondParabola(angle, remainder[1]!)
      : angle + sineBeyondAngle(angle, remainder[1]!);
  return turns & 2 ? -value : value;
}

/** sin(angle + tail) - angle. */
function sineBeyondAngle(angle: number, tail: number): number {
  const square = angle * angle;
  return angle * square * polynomial(square, SINE_SERIES) + tail * (1 - square / 2);
}

/** What 1 - angle²/2, as rounded, lacks of cos(angle + tail). */
function cosineBeyondParabola(angle: number, tail: number): number {
  const square = angle * angle;
  const parabolaTail = orderedSumError(1, -square / 2) - productError(angle, angle) / 2;
  return square * square * polynomial(square, COSINE_SERIES) + (parabolaTail - angle * tail);
}

/** (a + b) / (c + d), rounded once. */
function divideSums(a: number, b: number, c: number, d: number): number {
  return (a + b) / (c + d) + quotientTail(a + b, orderedSumError(a, b), c + d, orderedSumError(c, d));
}
