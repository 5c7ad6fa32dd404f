// Prints the worst error of each function of `math`: tsx scripts/math-accuracy.ts [inputs per function] [seed]
import { worstError } from '../test/support/math-error.js';
import { mathNames } from '../test/support/math-inputs.js';

const [count = 100_000, seed = 1] = process.argv.slice(2).map(Number);

for (const name of mathNames) {
  const { ulps, values } = worstError(name, count, seed);
  console.log(`${name.padEnd(5)} ${ulps.toFixed(3)} ulp at ${values.join(', ')}`);
}
