// Splits an angle into whole quarter turns and a remainder, accurately even where the two nearly cancel.
import { HALF_PI, HALF_PI_DIGITS, HALF_PI_FRACTION_BITS, HALF_PI_SECOND_TAIL, HALF_PI_TAIL } from './constants.js';
import { exponentOf, orderedSumError, productError, scale, sumError } from './float.js';

// Three doubles hold 160 bits of π/2. This size spends 40, cancellation up to 62, and 58 remain.
const MAX_FAST_RADIANS = 1e12;

// Enough for a head and a tail after the worst cancellation, and few enough to fit in a double's range.
const REMAINDER_BITS = 200;

/** The head and tail of the latest remainder, within about π/4 of zero. Returning them would allocate. */
export const remainder = /* @__PURE__ */ new Float64Array(2);

/** Returns the quarter turns modulo 4 and fills `remainder`. `radians` is finite and not negative. */
export function takeQuarterTurns(radians: number): number {
  if (radians > MAX_FAST_RADIANS) return takeManyQuarterTurns(radians);
  const turns = Math.floor(radians * (1 / HALF_PI) + 0.5);
  // Exact, since the result is below 1 and no term has bits below 2^-53.
  const rough = radians - turns * HALF_PI - productError(turns, HALF_PI);
  const excess = turns * HALF_PI_TAIL;
  const head = rough - excess;
  const tail = sumError(rough, -excess) - productError(turns, HALF_PI_TAIL) - turns * HALF_PI_SECOND_TAIL;
  remainder[0] = head + tail;
  remainder[1] = orderedSumError(head, tail);
  return turns & 3;
}

function takeManyQuarterTurns(radians: number): number {
  const lastBitExponent = exponentOf(radians) - 52;
  const angle = BigInt(scale(radians, -lastBitExponent)) << BigInt(lastBitExponent + HALF_PI_FRACTION_BITS);
  const quarterTurn = BigInt(HALF_PI_DIGITS);
  const turns = (angle + quarterTurn / 2n) / quarterTurn;
  const rest = (angle - turns * quarterTurn) >> BigInt(HALF_PI_FRACTION_BITS - REMAINDER_BITS);
  const head = Number(rest);
  remainder[0] = scale(head, -REMAINDER_BITS);
  remainder[1] = scale(Number(rest - BigInt(head)), -REMAINDER_BITS);
  return Number(turns & 3n);
}
