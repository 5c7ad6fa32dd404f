// A fingerprint of every function of `math`. It needs nothing from a host, so a bundle of it runs in any engine.
import { mix } from '../../src/base/hash.js';
import { Random } from '../../src/base/random.js';
import { math } from '../../src/game/math/index.js';
import { drawArguments, edgeArguments, type MathFunctions, type MathName, mathNames } from './math-inputs.js';

const SEED = 1;
const INPUTS_PER_FUNCTION = 100_000;

/** Eight hex digits for each function. Passing `Math` shows whether two engines would differ without `math`. */
export function mathDigests(functions: MathFunctions = math): Record<MathName, string> {
  const entries = mathNames.map((name) => [name, digest(name, functions[name])]);
  return Object.fromEntries(entries) as Record<MathName, string>;
}

function digest(name: MathName, compute: MathFunctions[MathName]): string {
  const random = new Random().seed(SEED);
  const edges = edgeArguments(name);
  const view = new DataView(new ArrayBuffer(8));
  let hash = 0;
  for (let index = 0; index < INPUTS_PER_FUNCTION; index++) {
    const result = compute(...(edges[index] ?? drawArguments(name, random)));
    // Engines may store any NaN's bits.
    if (Number.isNaN(result)) view.setBigUint64(0, 0x7ff8_0000_0000_0000n);
    else view.setFloat64(0, result);
    hash = mix(mix(hash, view.getInt32(0)), view.getInt32(4));
  }
  return (hash >>> 0).toString(16).padStart(8, '0');
}
