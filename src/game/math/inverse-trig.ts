// The inverse trigonometric functions, each as the direction of a point.
import { ATAN_OF_QUARTERS, ATAN_OF_QUARTERS_TAILS, HALF_PI, HALF_PI_TAIL } from './constants.js';
import {
  excessExponent,
  hasMinusSign,
  orderedSumError,
  polynomial,
  productError,
  quotientTail,
  rootTail,
  scale,
} from './float.js';

// Taylor's ±1/n for odd n from 3. At 1/8, the first term left out is below 2^-58 of the sum.
const ARCTANGENT_SERIES = [-1 / 3, 1 / 5, -1 / 7, 1 / 9, -1 / 11, 1 / 13, -1 / 15, 1 / 17];

// A smaller slope is its own arctangent, and working out its tail could underflow.
const MIN_CURVED_SLOPE = 1e-20;

export function asin(x: number): number {
  const side = otherSide(x);
  const angle = direction(Math.abs(x), 0, side, otherSideTail(x, side), false);
  return hasMinusSign(x) ? -angle : angle;
}

export function acos(x: number): number {
  const side = otherSide(x);
  return direction(side, otherSideTail(x, side), Math.abs(x), 0, x < 0);
}

export function atan(x: number): number {
  return atan2(x, 1);
}

export function atan2(y: number, x: number): number {
  let rise = Math.abs(y);
  let run = Math.abs(x);
  // The language defines 0/0 as level and Infinity/Infinity as diagonal.
  if (rise === run) {
    rise = rise === 0 ? 0 : 1;
    run = 1;
  }
  const slope = rise / run;
  const excess = slope >= MIN_CURVED_SLOPE && slope <= 1 / MIN_CURVED_SLOPE ? excessExponent(run) : 0;
  if (excess !== 0) {
    rise = scale(rise, -excess);
    run = scale(run, -excess);
  }
  const angle = direction(rise, 0, run, 0, hasMinusSign(x));
  return hasMinusSign(y) ? -angle : angle;
}

/** The second leg of a right triangle whose hypotenuse is 1. */
function otherSide(x: number): number {
  return Math.sqrt((1 - x) * (1 + x));
}

function otherSideTail(x: number, side: number): number {
  return side === 0 ? 0 : rootTail(side, 1 - x * x, orderedSumError(1, -x * x) - productError(x, x));
}

/** The angle of a point in the upper half of the plane, from its distances to the axes. */
function direction(rise: number, riseTail: number, run: number, runTail: number, isLeft: boolean): number {
  return rise > run
    ? turnFromAxis(1, isLeft ? 1 : -1, run, runTail, rise, riseTail)
    : turnFromAxis(isLeft ? 2 : 0, isLeft ? -1 : 1, rise, riseTail, run, runTail);
}

/** quarterTurns * π/2 + sign * atan(short / long). */
function turnFromAxis(
  quarterTurns: number,
  sign: number,
  short: number,
  shortTail: number,
  long: number,
  longTail: number,
): number {
  const axis = quarterTurns * HALF_PI;
  const slope = short / long;
  if (!(slope > MIN_CURVED_SLOPE)) return axis + sign * slope;
  const slopeTail = quotientTail(short, shortTail, long, longTail);

  // atan(slope) = atan(pivot) + atan((slope - pivot) / (1 + slope * pivot)), and a near pivot keeps the series short.
  const quarters = Math.round(slope * 4);
  const pivot = quarters / 4;
  const divisor = 1 + slope * pivot;
  const offset = (slope - pivot) / divisor;
  const offsetTail = quotientTail(
    slope - pivot,
    slopeTail,
    divisor,
    orderedSumError(1, slope * pivot) + slopeTail * pivot,
  );
  const square = offset * offset;
  const curve = offset * square * polynomial(square, ARCTANGENT_SERIES) + offsetTail * (1 - square);

  const pivotAngle = ATAN_OF_QUARTERS[quarters]!;
  const turn = sign * (pivotAngle + offset);
  const turnTail = sign * (orderedSumError(pivotAngle, offset) + ATAN_OF_QUARTERS_TAILS[quarters]! + curve);
  return axis + turn + (orderedSumError(axis, turn) + quarterTurns * HALF_PI_TAIL + turnTail);
}
