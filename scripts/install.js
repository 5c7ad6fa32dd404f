// Installs the locked dependencies unless they are there, so that a fresh clone needs only `npm start` or `npm test`.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const root = new URL('..', import.meta.url);
const changedAtMs = (path) => statSync(new URL(path, root), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAtMs('node_modules/.package-lock.json') < changedAtMs('package-lock.json')) {
  console.error('Installing dependencies...');
  // Standard output is left to the command that follows, which may print JSON.
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error', {
    cwd: root,
    stdio: [0, 2, 2],
  });
}
