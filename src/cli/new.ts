// `playmesh new`: a small playable game to start from.
import { type SpawnSyncOptions, spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { PlaymeshError, wrapThrown } from '../base/errors.js';
import { say } from './console.js';
import { choiceOf } from './flags.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const TARBALL = 'playmesh.tgz';
/** `npm install` would rewrite the one and prune the other. */
const MADE_BY_NPM = ['package-lock.json', 'node_modules'];

interface OwnPackage {
  readonly devDependencies?: Record<string, string>;
}

export function newCommand(): Command {
  return new Command('new')
    .description('make a small playable game, with a test, to start from')
    .argument('<folder>', 'where to put it; no file is overwritten')
    .addOption(choiceOf('-t, --template <kind>', 'what the game runs in', ['match', 'room', 'world']).default('match'))
    .option('--no-install', 'do not run npm install')
    .action((folder: string, { template, install }: { template: string; install: boolean }) => {
      create(folder, template);
      if (install)
        npm(['install', '--include=dev', '--no-audit', '--no-fund'], {
          cwd: folder,
          stdio: ['ignore', 'inherit', 'inherit'],
        });
      const steps = [
        `cd ${/^[\w./-]+$/.test(folder) ? folder : JSON.stringify(folder)}`,
        ...(install ? [] : ['npm install']),
        'npm run dev',
      ];
      say(`Made a ${template} game. To play it: ${steps.join(' && ')}`);
    });
}

function create(folder: string, template: string): void {
  const own = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')) as OwnPackage;
  const name =
    basename(resolve(folder))
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-')
      .replace(/^-|-$/g, '')
      .slice(0, 64) || 'game';
  const files = new Map<string, string | Uint8Array>([['package.json', manifestOf(name, own)]]);
  for (const source of ['shared', template].map((part) => join(ROOT, 'templates', part))) {
    // npm leaves a .gitignore out of a package.
    for (const file of readdirSync(source))
      files.set(file.replace(/^_/, '.'), readFileSync(join(source, file), 'utf8').replaceAll('my-game', name));
  }
  try {
    const taken = [...files.keys(), TARBALL, ...MADE_BY_NPM].find((file) =>
      lstatSync(join(folder, file), { throwIfNoEntry: false }),
    );
    if (taken !== undefined)
      throw new PlaymeshError(
        'not-empty',
        `${join(folder, taken)} exists, so nothing was written. Choose another folder.`,
      );
    files.set(TARBALL, packSelf(own));
    mkdirSync(folder, { recursive: true });
    for (const [file, contents] of files) writeFileSync(join(folder, file), contents, { flag: 'wx' });
  } catch (cause) {
    throw cause instanceof PlaymeshError
      ? cause
      : wrapThrown('bad-option', `A game cannot be made in ${folder}`, cause);
  }
}

function manifestOf(name: string, own: OwnPackage): string {
  const scripts = {
    dev: 'vite',
    test: 'node --test',
    build: 'vite build',
    start: 'playmesh hub --files dist --data-dir hub-data',
  };
  const needs = {
    dependencies: { playmesh: `file:${TARBALL}` },
    devDependencies: { vite: own.devDependencies?.vite ?? 'latest' },
  };
  // Not "playmesh", which npm would take for the dependency itself.
  return `${JSON.stringify({ name: name === 'playmesh' ? 'game' : name, private: true, type: 'module', scripts, ...needs }, null, 2)}\n`;
}

/** The game gets this very build, wherever it came from. It is packed from a copy, since npm would run a build first. */
function packSelf(own: OwnPackage): Uint8Array {
  if (!existsSync(join(ROOT, 'dist')))
    throw new PlaymeshError('bad-option', 'This checkout of playmesh is not built. Run `npm run build` in it.');
  const copy = mkdtempSync(join(tmpdir(), 'playmesh-new-'));
  try {
    for (const part of ['dist', 'docs', 'templates', 'README.md', 'LICENSE'])
      cpSync(join(ROOT, part), join(copy, part), { recursive: true });
    writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...own, scripts: undefined }, null, 2));
    npm(['pack', '--dry-run=false', '--loglevel=error'], { cwd: copy, stdio: ['ignore', 'ignore', 'inherit'] });
    return readFileSync(
      join(
        copy,
        readdirSync(copy).find((file) => file.endsWith('.tgz'))!,
      ),
    );
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

function npm(args: string[], options: SpawnSyncOptions & { cwd: string }): void {
  // `npx` hands down where it was called, which would make npm work there.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_(local_)?prefix$/i.test(name)),
  );
  if (spawnSync('npm', args, { ...options, env, shell: process.platform === 'win32' }).status === 0) return;
  throw new PlaymeshError(
    'npm-failed',
    `\`npm ${args[0]!}\` failed in ${options.cwd}. Mend what it says, and run it again there.`,
  );
}
