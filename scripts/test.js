// `npm test`: runs the browsers and the labs, which often wait for the clock, beside the other tests, which mostly compute.
// With arguments it is `vitest run`, which takes one after the other, and the source in place of the build.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const LANES = [['--project=browsers'], ['--project=labs'], ['--project=shared', '--project=isolated']];

const vitest = fileURLToPath(new URL('vitest.mjs', import.meta.resolve('vitest/package.json')));

async function run(args) {
  // Through a pipe, Vitest prints whole lines and leaves the cursor alone.
  const child = spawn(process.execPath, [vitest, 'run', ...args], { stdio: ['ignore', 'pipe', 'inherit'] });
  child.stdout.pipe(process.stdout);
  const [code] = await once(child, 'close');
  return code === 0;
}

const given = process.argv.slice(2);
if (given.length === 0) {
  // In a process of its own, since Vite sets NODE_ENV as it builds.
  execFileSync(process.execPath, [fileURLToPath(new URL('build.js', import.meta.url))], { stdio: 'inherit' });
  process.env.TEST_BUILD = 'true';
  process.env.TSX_TSCONFIG_PATH = fileURLToPath(new URL('../test/support/tsconfig.built.json', import.meta.url));
}
const lanes = given.length > 0 ? [given] : LANES;
const passes = await Promise.all(lanes.map(run));
for (const [index, args] of lanes.entries()) console.error(`${passes[index] ? 'Passed' : 'FAILED'}: ${args.join(' ')}`);
process.exitCode = passes.every(Boolean) ? 0 : 1;
