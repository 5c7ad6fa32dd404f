// Compiles src/ into a clean dist/.
import './install.js';
import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = new URL('..', import.meta.url);
// The compiler in JavaScript is ten times as slow, and is installed for the tools that need its API.
const tsc = 'node_modules/typescript-native/bin/tsc';

rmSync(new URL('dist', root), { recursive: true, force: true });
// `npm run types` checks them, which takes several times as long.
execFileSync(process.execPath, [tsc, '--project', 'tsconfig.build.json', '--noCheck'], { cwd: root, stdio: 'inherit' });
chmodSync(new URL('dist/cli/main.js', root), 0o755);

// Imported late, since it may only just have been installed.
const { tsImport } = await import('tsx/esm/api');
const { buildHubPages } = await tsImport('./hub-pages.ts', import.meta.url);
await buildHubPages(fileURLToPath(new URL('dist', root)));
