// Arguments for each function of `math`, made only with operations on which all engines agree.
import type { Random } from '../../src/base/random.js';
import type { math } from '../../src/game/math/index.js';

export type MathName = keyof typeof math;
export type MathFunctions = Record<MathName, (...values: number[]) => number>;
type Draw = (random: Random) => number[];

const view = new DataView(new ArrayBuffer(8));

const EDGE_SIZES = [
  0,
  5e-324,
  1e-310,
  2.2250738585072014e-308,
  1e-200,
  1e-20,
  0.125,
  1 / 3,
  0.5,
  1 - Number.EPSILON / 2,
  1,
  1 + Number.EPSILON,
  Math.PI / 4,
  Math.SQRT2,
  1.5,
  Math.PI / 2,
  2,
  3,
  Math.PI,
  10,
  709.782712893384,
  709.7827128933841,
  745.1332191019411,
  745.1332191019412,
  1023,
  1024,
  1074,
  1075,
  1e12,
  Number.MAX_SAFE_INTEGER,
  Number.MAX_SAFE_INTEGER + 1,
  1e22,
  1e300,
  Number.MAX_VALUE,
  Infinity,
];
const EDGES = [NaN, ...EDGE_SIZES.flatMap((size) => [size, -size])];

/** Every edge value, or every pair of them. */
export function edgeArguments(name: MathName): number[][] {
  const singles = EDGES.map((x) => [x]);
  const pairs = EDGES.flatMap((x) => EDGES.map((y) => [x, y]));
  if (name === 'hypot') return [[], ...singles, ...pairs, ...pairs.map((pair) => [NaN, ...pair])];
  return name === 'atan2' || name === 'pow' ? pairs : singles;
}

/** Positive, with all 52 bits random. An exponent of -1023 gives a subnormal. */
function sized(random: Random, minExponent = -1023, maxExponent = 1023): number {
  const exponent = minExponent + random.below(maxExponent - minExponent + 1);
  view.setUint32(0, ((exponent + 1023) << 20) | (random.uint32() >>> 12));
  view.setUint32(4, random.uint32());
  return view.getFloat64(0);
}

const signed = (random: Random, x: number): number => (random.below(2) === 0 ? x : -x);
const anySize = (random: Random, min?: number, max?: number): number => signed(random, sized(random, min, max));
const within = (random: Random, limit: number): number => signed(random, (sized(random, 0, 0) - 1) * limit);

/** An exponent that takes `base` anywhere from underflow to overflow, judged by a rough logarithm. */
function withLargeExponent(random: Random, base: number): number[] {
  let root = base;
  let factor = 2;
  for (; Math.abs(root - 1) > 0.1; factor *= 2) root = Math.sqrt(root);
  return [base, within(random, 760) / ((factor * (root - 1)) / (root + 1))];
}

function ofLikeSize(random: Random, count: number): number[] {
  const exponent = random.below(2044) - 1023;
  return Array.from({ length: count }, () => anySize(random, exponent, exponent + 3));
}

const angles: Draw[] = [
  (random) => [within(random, 7)],
  (random) => [anySize(random, -30, 60)],
  (random) => [anySize(random)],
  (random) => [Math.round(anySize(random, 0, 50)) * (Math.PI / 2)],
  (random) => [(random.below(100) + 0.5) * (Math.PI / 2) + within(random, 0.05)],
];

const sines: Draw[] = [
  (random) => [within(random, 1)],
  (random) => [anySize(random, -30, -1)],
  (random) => [anySize(random, -1023, -1)],
  (random) => [signed(random, 1 - sized(random, -54, -2))],
];

const draws: Record<MathName, Draw[]> = {
  sin: angles,
  cos: angles,
  tan: angles,
  asin: sines,
  acos: sines,
  atan: [(random) => [within(random, 2)], (random) => [anySize(random, -70, 70)], (random) => [anySize(random)]],
  atan2: [
    (random) => [within(random, 100), within(random, 100)],
    (random) => [anySize(random, -40, 40), anySize(random, -40, 40)],
    (random) => [anySize(random), anySize(random)],
    (random) => ofLikeSize(random, 2),
  ],
  exp: [(random) => [within(random, 5)], (random) => [within(random, 750)], (random) => [anySize(random, -70, 8)]],
  log: [
    (random) => [sized(random, -4, 4)],
    (random) => [sized(random)],
    (random) => [1 + anySize(random, -53, -2)],
    (random) => [sized(random, -1023, -1023) / sized(random, 0, 30)],
  ],
  pow: [
    (random) => [sized(random, -7, 7), within(random, 10)],
    (random) => [anySize(random, -7, 7), random.below(81) - 40],
    (random) => withLargeExponent(random, sized(random)),
    (random) => withLargeExponent(random, sized(random, -1, 0)),
    (random) => withLargeExponent(random, 1 + anySize(random, -52, -2)),
  ],
  hypot: [
    (random) => [within(random, 100), within(random, 100)],
    (random) => [anySize(random), anySize(random)],
    (random) => ofLikeSize(random, 1 + random.below(8)),
  ],
  cbrt: [(random) => [within(random, 1000)], (random) => [anySize(random)]],
};

export const mathNames = Object.keys(draws) as MathName[];

/** Finite and inside the domain: a mix of what games pass and of what is hardest for the function. */
export function drawArguments(name: MathName, random: Random): number[] {
  return draws[name][random.below(draws[name].length)]!(random);
}
