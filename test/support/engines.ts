// Bundles a module and calls one of its functions in the shells of V8, SpiderMonkey and JavaScriptCore.
// The shells have only the language itself: no timers, TextEncoder, URL or crypto.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { build, type Rollup } from 'vite';
import { test } from 'vitest';
import { aliasesFor } from '../../scripts/aliases.js';

/** Calls `entry`'s export `name`, which may be async. Arguments and the result travel as JSON. */
export type RunInEngine = (entry: URL, name: string, ...values: unknown[]) => Promise<unknown>;

const TIMEOUT_MS = 50_000;
const ENGINES = [
  { name: 'V8', shell: process.execPath, debianPackage: 'nodejs' },
  { name: 'SpiderMonkey', shell: findOnPath('js140', 'js128', 'js115', 'js102'), debianPackage: 'libmozjs-102-dev' },
  { name: 'JavaScriptCore', shell: findOnPath('jsc'), debianPackage: 'libjavascriptcoregtk-4.0-bin' },
];
const bundles = new Map<string, Promise<string>>();

/** Declares a test for each engine. One whose shell is missing is skipped, except under CI, where that is a failure. */
export function testInEachEngine(title: string, check: (run: RunInEngine, engine: string) => Promise<void>) {
  for (const { name, shell, debianPackage } of ENGINES) {
    test(`${title} in ${name}`, async ({ skip }) => {
      if (shell !== undefined) return check((...call) => runIn(shell, ...call), name);
      const reason = `no shell of ${name} is on PATH; on Debian, install ${debianPackage}`;
      if (process.env.CI) throw new Error(reason);
      console.warn(`Skipped "${title}": ${reason}.`);
      skip(reason);
    });
  }
}

async function runIn(shell: string, entry: URL, name: string, ...values: unknown[]) {
  if (!bundles.has(entry.href)) bundles.set(entry.href, bundle(entry));
  // Shells differ in what they do with a rejection, so the script reports its own outcome, on its last line.
  const script = `${await bundles.get(entry.href)}
    Promise.resolve()
      .then(() => bundled[${JSON.stringify(name)}](...${JSON.stringify(values)}))
      .then((result) => ({ result }), (error) => ({ error: error + '\\n' + error?.stack }))
      .then((outcome) => (globalThis.print ?? console.log)(JSON.stringify(outcome)));`;
  const folder = await mkdtemp(join(tmpdir(), 'playmesh-engine-'));
  try {
    const file = join(folder, 'script.cjs');
    await writeFile(file, script);
    const { stdout } = await promisify(execFile)(shell, [file], { timeout: TIMEOUT_MS, maxBuffer: 1 << 26 });
    const { result, error } = JSON.parse(stdout.trim().split('\n').at(-1) || '{"error":"it never settled"}');
    if (error !== undefined) throw new Error(`${name} failed in ${shell}: ${error}`);
    return result;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function bundle(entry: URL) {
  const [{ output }] = (await build({
    configFile: false,
    logLevel: 'error',
    resolve: { alias: aliasesFor('browser') },
    build: {
      write: false,
      minify: false,
      target: 'es2022',
      lib: { entry: fileURLToPath(entry), name: 'bundled', formats: ['iife'] },
    },
  })) as Rollup.RollupOutput[];
  // Modules are strict, and a game relies on that when a write to frozen data throws.
  return `'use strict';\n${output[0].code}`;
}

function findOnPath(...names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}
