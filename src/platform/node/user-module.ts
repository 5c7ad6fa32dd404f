// Loading a user's module, and finding games and queues among its exports.
import { spawnSync } from 'node:child_process';
import { stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { PlaymeshError, show, wrapThrown } from '../../base/errors.js';
import type { Game } from '../../game/types.js';
import type { Queue } from '../../matchmaking/types.js';

const TYPESCRIPT = /\.[cm]?tsx?$/;

let registering: Promise<unknown> | undefined;

/** Node 20 cannot read TypeScript. Outside a package of `"type": "module"` it counts as CommonJS, hence both loaders. */
async function registerTypeScript(): Promise<void> {
  (await import('tsx/cjs/api')).register();
  (await import('tsx/esm/api')).register();
}

async function load(path: string): Promise<unknown> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile()) throw new Error(stats ? 'it is a folder. Name the file in it.' : 'there is no such file.');
  const isTypeScript = TYPESCRIPT.test(path);
  if (isTypeScript) await (registering ??= registerTypeScript());
  return import(/* @vite-ignore */ pathToFileURL(path).href).catch((error: unknown) => {
    if (error instanceof SyntaxError && !isTypeScript) error.message += placeOfSyntaxError(path);
    if (isUnreadTypeScript(error)) error.message += `. To import TypeScript, ${path} must itself end in .ts`;
    throw error;
  });
}

function isUnreadTypeScript(error: unknown): error is Error {
  const { code, message = '' } = (error ?? {}) as { code?: unknown; message?: string };
  return code === 'ERR_UNKNOWN_FILE_EXTENSION' && TYPESCRIPT.test(message);
}

/** Node tells the line only when it prints the error itself. Empty if the mistake is in a module that `path` imports. */
function placeOfSyntaxError(path: string): string {
  const { stderr } = spawnSync(process.execPath, ['--check', '--', path], { encoding: 'utf8' });
  const line = /^.*:(\d+)\r?\n/.exec(stderr)?.[1];
  return line === undefined ? '' : `, in line ${line}`;
}

/** Code for `new Worker(code, { eval: true })` that runs the module `name` beside `sibling`, also from the source. */
export function workerSourceOf(sibling: string, name: string): string {
  const isSource = sibling.endsWith('.ts');
  const importing = (url: string): string => `import(${JSON.stringify(url)})`;
  const run = importing(new URL(`${name}.${isSource ? 'ts' : 'js'}`, sibling).href);
  if (!isSource) return run;
  return `${importing(pathToFileURL(createRequire(sibling).resolve('tsx/esm/api')).href.replace(/\.cjs$/, '.mjs'))}.then(({ register }) => (register(), ${run}))`;
}

export async function exportsOf(path: string): Promise<Record<string, unknown>> {
  const exported = (await load(path).catch((cause: unknown) => {
    throw wrapThrown('bad-option', `${path} cannot be imported`, cause);
  })) as { default?: object };
  // What a CommonJS module exports is all under `default`.
  return { ...exported.default, ...exported };
}

export async function gamesOf(path: string): Promise<[Game, ...Game[]]> {
  const [first, ...rest] = await exportedLike<Game>(path, ({ step }) => typeof step === 'function');
  if (first) return [first, ...rest];
  throw new PlaymeshError('bad-option', `${path} exports no game. Export what defineGame() returns.`);
}

/** For a command that has the flag --game. */
export async function gameOf(path: string, name: string | undefined): Promise<Game> {
  const games = await gamesOf(path);
  const [game, another] = games.filter((each) => each.name === (name ?? each.name));
  if (game && !another) return game;
  const names = games.map((each) => show(each.name)).join(', ');
  throw new PlaymeshError('bad-option', `${path} exports ${names}. Name one of them with --game.`);
}

export async function queuesOf(path: string): Promise<Queue[]> {
  const queues = await exportedLike<Queue>(path, ({ name, players }) => name !== undefined && players !== undefined);
  if (queues.length > 0) return queues;
  throw new PlaymeshError('bad-option', `${path} exports no queue. Export what defineQueue() returns.`);
}

async function exportedLike<Value>(path: string, isWanted: (value: Partial<Value>) => boolean): Promise<Value[]> {
  const values = Object.values(await exportsOf(path)) as (Partial<Value> | null | undefined)[];
  return [...new Set(values.filter((value) => value && isWanted(value)) as Value[])];
}
