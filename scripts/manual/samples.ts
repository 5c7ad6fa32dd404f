// Checks the types of every sample in the manual against the built package, in one run of the compiler.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT, read, samplesOf } from './pages.js';

/** What samples use without showing it. */
const GIVEN = {
  'test/support/manual-surroundings.ts': 'surroundings.ts',
  'templates/shared/page.js': 'docs/tutorial.md/page.js',
  'examples/commons/motion.json': 'docs/motion.md/motion.json',
};
const compilerOptions = {
  target: 'es2023',
  module: 'nodenext',
  moduleDetection: 'force',
  jsx: 'react-jsx',
  types: ['node', 'vite/client'],
  checkJs: true,
  strict: true,
  noImplicitAny: false,
  skipLibCheck: true,
  noEmit: true,
};
/** "Is of type unknown" and "is possibly null": JavaScript has no short way to say that it knows better. */
const ONLY_FOR_TYPESCRIPT = /\.jsx?\(\d+,\d+\): error TS(18046|18047|18048|2531|2532|2571):/;

/** Gives the mistakes, each beginning with its page and line. */
export function checkSamples(pages: readonly string[]): string[] {
  const folder = mkdtempSync(join(tmpdir(), 'playmesh-samples-'));
  try {
    // With the package's own manifest, the samples import it by name through its `exports`.
    writeFileSync(join(folder, 'package.json'), read('package.json'));
    for (const name of ['dist', 'node_modules']) symlinkSync(join(ROOT, name), join(folder, name), 'junction');
    writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, include: ['pages'] }));
    for (const page of pages) {
      const place = join(folder, 'pages', page);
      mkdirSync(place, { recursive: true });
      for (const [name, code] of samplesOf(page)) writeFileSync(join(place, name), code);
    }
    for (const [from, to] of Object.entries(GIVEN)) cpSync(join(ROOT, from), join(folder, 'pages', to));

    const tsc = join(ROOT, 'node_modules/typescript-native/bin/tsc');
    const run = spawnSync(process.execPath, [tsc, '--pretty', 'false'], { cwd: folder, encoding: 'utf8' });
    if (run.status !== 0 && !run.stdout.includes('error TS')) return [`The compiler failed: ${run.stderr}`];
    return run.stdout
      .split(/\n(?! )/)
      .filter((mistake) => mistake !== '' && !ONLY_FOR_TYPESCRIPT.test(mistake))
      .map((mistake) => mistake.replace(/^pages\/(.*?\.md)\/.*?\((\d+),\d+\)/, '$1:$2'));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
