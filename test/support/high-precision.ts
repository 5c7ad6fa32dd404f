// The functions of `math` to hundreds of bits, in BigInt fixed point. It shares no code or constant with them.

/** The number `units / 2^bits`. */
export interface Precise {
  units: bigint;
  bits: number;
}

const BITS = 256;
const CONSTANT_BITS = 2800;

const shift = (units: bigint, bits: number): bigint => units << BigInt(bits);
const one = (bits: number): bigint => shift(1n, bits);
const abs = (units: bigint): bigint => (units < 0n ? -units : units);
const bitLength = (units: bigint): number => abs(units).toString(2).length;
const unitsAt = (value: Precise, bits: number): bigint => shift(value.units, bits - value.bits);

export function exactly(x: number): Precise {
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, Math.abs(x));
  const biased = view.getUint16(0) >> 4;
  const units = BigInt.asUintN(52, view.getBigUint64(0)) + (biased === 0 ? 0n : one(52));
  return { units: x < 0 ? -units : units, bits: 1075 - Math.max(biased, 1) };
}

export function minus(value: Precise, x: number): Precise {
  const bits = Math.max(value.bits, exactly(x).bits);
  return { units: unitsAt(value, bits) - unitsAt(exactly(x), bits), bits };
}

/** How far `actual` is from `truth`, in the spacing of doubles at `truth`. */
export function ulpsBetween(actual: number, truth: Precise): number {
  if (truth.units === 0n) return actual === 0 ? 0 : Infinity;
  const exponent = bitLength(truth.units) - 1 - truth.bits;
  if (!Number.isFinite(actual)) return exponent >= 1024 && actual * Number(truth.units) > 0 ? 0 : Infinity;
  const ulpExponent = Math.max(exponent - 52, -1074);
  return Number(abs(unitsAt(minus(truth, actual), 20 - ulpExponent))) / 2 ** 20;
}

function squareRoot(units: bigint): bigint {
  if (units === 0n) return 0n;
  let root = one((bitLength(units) + 1) >> 1);
  for (;;) {
    const next = (root + units / root) >> 1n;
    if (next >= root) return root;
    root = next;
  }
}

/** Euler's series for atan(rise / run), where 0 <= rise <= run. */
function arctangent(rise: bigint, run: bigint, bits: number): bigint {
  const lengthSquared = rise * rise + run * run;
  const ratio = shift(rise * rise, bits) / lengthSquared;
  let sum = 0n;
  for (let term = shift(rise * run, bits) / lengthSquared, n = 2n; term > 0n; n += 2n) {
    sum += term;
    term = (shift(term * ratio, -bits) * n) / (n + 1n);
  }
  return sum;
}

/** By Machin's formula. */
export const halfPi: Precise = {
  units: 8n * arctangent(1n, 5n, CONSTANT_BITS) - 2n * arctangent(1n, 239n, CONSTANT_BITS),
  bits: CONSTANT_BITS,
};

/** The sum of 1 / (n 2^n). */
const LN2 = Array.from({ length: BITS }, (_, n) => one(BITS - n - 1) / BigInt(n + 1)).reduce((a, b) => a + b);

/** A tiny argument can have a tiny result, which needs more bits after the point. */
const bitsFor = (x: number): number => BITS + Math.max(0, exactly(x).bits - 52);

function sineAndCosine(x: number): { sine: bigint; cosine: bigint; bits: number } {
  const bits = bitsFor(x);
  const angle = shift(unitsAt(exactly(Math.abs(x)), CONSTANT_BITS) % (4n * halfPi.units), bits - CONSTANT_BITS);
  let sine = 0n;
  let cosine = 0n;
  for (let term = one(bits), n = 0; term > 0n; term = shift(term * angle, -bits) / BigInt(++n)) {
    if (n & 1) sine += n & 2 ? -term : term;
    else cosine += n & 2 ? -term : term;
  }
  return { sine: x < 0 ? -sine : sine, cosine, bits };
}

function direction(y: bigint, x: bigint): Precise {
  const bits = BITS + (x > 0n ? Math.max(0, bitLength(x) - bitLength(y)) : 0);
  const quarterTurn = unitsAt(halfPi, bits);
  let angle = abs(y) > abs(x) ? quarterTurn - arctangent(abs(x), abs(y), bits) : arctangent(abs(y), abs(x), bits);
  if (x < 0n) angle = 2n * quarterTurn - angle;
  return { units: y < 0n ? -angle : angle, bits };
}

function atan2(y: number, x: number): Precise {
  const bits = Math.max(exactly(y).bits, exactly(x).bits);
  return direction(unitsAt(exactly(y), bits), unitsAt(exactly(x), bits));
}

function unitTriangle(x: number): { leg: bigint; otherLeg: bigint } {
  const bits = bitsFor(x);
  const leg = unitsAt(exactly(x), bits);
  return { leg, otherLeg: squareRoot(one(2 * bits) - leg * leg) };
}

function exponential(units: bigint): Precise {
  const doublings = units / LN2 - 1n;
  const rest = units - doublings * LN2;
  let sum = 0n;
  for (let term = one(BITS), n = 1n; term > 0n; term = shift(term * rest, -BITS) / n++) sum += term;
  return { units: sum, bits: BITS - Number(doublings) };
}

/** Halley's method on the exponential. Two steps leave no trace of the native guess. */
function logarithm(x: number): bigint {
  let units = unitsAt(exactly(Math.log(x)), BITS);
  for (let step = 0; step < 2 && x !== 1; step++) {
    const guess = exponential(units);
    const target = unitsAt(exactly(x), guess.bits);
    units += shift(target - guess.units, BITS + 1) / (target + guess.units);
  }
  return units;
}

const negatedIf = (negate: boolean, { units, bits }: Precise): Precise => ({ units: negate ? -units : units, bits });

/** For finite arguments inside each function's domain, with results not far outside the range of doubles. */
export const precise = {
  sin(x: number): Precise {
    const { sine, bits } = sineAndCosine(x);
    return { units: sine, bits };
  },
  cos(x: number): Precise {
    const { cosine, bits } = sineAndCosine(x);
    return { units: cosine, bits };
  },
  tan(x: number): Precise {
    const { sine, cosine, bits } = sineAndCosine(x);
    return { units: shift(sine, bits) / cosine, bits };
  },
  asin(x: number): Precise {
    const { leg, otherLeg } = unitTriangle(x);
    return direction(leg, otherLeg);
  },
  acos(x: number): Precise {
    const { leg, otherLeg } = unitTriangle(x);
    return direction(otherLeg, leg);
  },
  atan: (x: number): Precise => atan2(x, 1),
  atan2,
  exp: (x: number): Precise => exponential(unitsAt(exactly(x), BITS)),
  log: (x: number): Precise => ({ units: logarithm(x), bits: BITS }),
  pow(x: number, y: number): Precise {
    const { units, bits } = exactly(y);
    return negatedIf(x < 0 && y % 2 !== 0, exponential(shift(logarithm(Math.abs(x)) * units, -bits)));
  },
  hypot(...values: number[]): Precise {
    const bits = BITS + Math.max(...values.map((value) => exactly(value).bits));
    const sum = values.reduce((total, value) => total + unitsAt(exactly(value), bits) ** 2n, 0n);
    return { units: squareRoot(sum), bits };
  },
  cbrt: (x: number): Precise => negatedIf(x < 0, exponential(logarithm(Math.abs(x)) / 3n)),
};
