// Installs the locked dependencies unless they are there, so that a fresh clone needs only `npm start` or `npm test`.
import { execSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';

const root = new URL('..', import.meta.url);

function packagesIn(lockFile) {
  const file = new URL(lockFile, root);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {};
}

// Versions are compared rather than dates, since npm and git both touch the lock file without changing it.
const installed = packagesIn('node_modules/.package-lock.json');
const isMissing = ([path, { version, optional }]) => path !== '' && !optional && installed[path]?.version !== version;

// `npm ci` would empty the folder behind a link, which is another checkout's.
const isBorrowed = lstatSync(new URL('node_modules', root), { throwIfNoEntry: false })?.isSymbolicLink();

if (!isBorrowed && Object.entries(packagesIn('package-lock.json')).some(isMissing)) {
  console.error('Installing dependencies...');
  // An npm that runs this script hands down its own settings, such as those of `npm pack --dry-run`.
  const ownSettings = '--include=dev --global=false --dry-run=false';
  // Standard output is left to the command that follows, which may print JSON.
  execSync(`npm ci ${ownSettings} --ignore-scripts --no-audit --no-fund --loglevel=error`, {
    cwd: root,
    stdio: [0, 2, 2],
  });
}
