// `npm test`: runs the tests that often wait for the clock beside those that only compute, which give way to them.
// With arguments it is `vitest run`, which takes one after the other, and the source in place of the build.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { getPriority, setPriority } from 'node:os';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';

/** A nicer lane gets less of a busy processor. */
const LANES = [
  { args: ['--project=browsers', '--project=examples'], niceness: 0 },
  { args: ['--project=sockets', '--project=labs', '--project=isolated'], niceness: 3 },
  { args: ['--project=shared'], niceness: 6 },
];
const NICEST = 19;

const vitest = fileURLToPath(new URL('vitest.mjs', import.meta.resolve('vitest/package.json')));

async function run({ args, niceness }) {
  // Through a pipe, Vitest prints whole lines and leaves the cursor alone.
  const child = spawn(process.execPath, [vitest, 'run', ...args], { stdio: ['ignore', 'pipe', 'pipe'] });
  setPriority(child.pid, Math.min(getPriority() + niceness, NICEST));
  child.stdout.pipe(process.stdout);
  child.stderr.pipe(process.stderr);
  let complaints = '';
  child.stderr.setEncoding('utf8').on('data', (text) => (complaints += text));
  const [code] = await once(child, 'close');
  return { name: args.join(' '), hasPassed: code === 0, complaints };
}

/** Each failed test with the first line of its error and the first place in its stack. */
function failuresIn(complaints) {
  const failures = stripVTControlCharacters(complaints).matchAll(/^ FAIL .*\n.*$|(?<=^(?! ❯ ).*\n) ❯ .*$/gm);
  return Array.from(failures, ([lines]) => lines);
}

const given = process.argv.slice(2);
if (given.length === 0) {
  // In a process of its own, since Vite sets NODE_ENV as it builds.
  execFileSync(process.execPath, [fileURLToPath(new URL('build.js', import.meta.url))], { stdio: 'inherit' });
  process.env.TEST_BUILD = 'true';
  process.env.TSX_TSCONFIG_PATH = fileURLToPath(new URL('../test/support/tsconfig.built.json', import.meta.url));
}
const results = await Promise.all((given.length > 0 ? [{ args: given, niceness: 0 }] : LANES).map(run));
// Said again, since one lane's failures are soon buried under the others' progress.
for (const { name, hasPassed, complaints } of results)
  console.error([`${hasPassed ? 'Passed' : 'FAILED'}: ${name}`, ...failuresIn(complaints)].join('\n'));
process.exitCode = results.every(({ hasPassed }) => hasPassed) ? 0 : 1;
