// Measures `math` against the high-precision reference.
import { Random } from '../../src/base/random.js';
import { math } from '../../src/game/math/index.js';
import { type Precise, precise, ulpsBetween } from './high-precision.js';
import { drawArguments, type MathFunctions, type MathName } from './math-inputs.js';

const functions: MathFunctions = math;
const reference: Record<MathName, (...values: number[]) => Precise> = precise;

export function errorUlps(name: MathName, values: number[]): number {
  return ulpsBetween(functions[name](...values), reference[name](...values));
}

export function worstError(name: MathName, count: number, seed: number): { ulps: number; values: number[] } {
  const random = new Random().seed(seed);
  let worst = { ulps: -1, values: [] as number[] };
  for (let index = 0; index < count; index++) {
    const values = drawArguments(name, random);
    const ulps = errorUlps(name, values);
    if (ulps > worst.ulps) worst = { ulps, values };
  }
  return worst;
}
