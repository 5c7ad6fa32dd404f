// Loading a user's module, and finding games and queues among its exports.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { PlaymeshError, wrapThrown } from '../../base/errors.js';
import type { Game } from '../../game/types.js';
import type { Queue } from '../../matchmaking/types.js';

let registering: Promise<unknown> | undefined;

/** Node 20 cannot read TypeScript, so the first such file brings a loader. */
async function load(path: string): Promise<unknown> {
  if (/\.[cm]?ts$/.test(path)) await (registering ??= import('tsx/esm/api').then(({ register }) => register()));
  return import(/* @vite-ignore */ pathToFileURL(path).href);
}

/** Code for `new Worker(code, { eval: true })` that runs the module `name` beside `sibling`, also from the source. */
export function workerSourceOf(sibling: string, name: string): string {
  const isSource = sibling.endsWith('.ts');
  const importing = (url: string): string => `import(${JSON.stringify(url)})`;
  const run = importing(new URL(`${name}.${isSource ? 'ts' : 'js'}`, sibling).href);
  if (!isSource) return run;
  return `${importing(pathToFileURL(createRequire(sibling).resolve('tsx/esm/api')).href.replace(/\.cjs$/, '.mjs'))}.then(({ register }) => (register(), ${run}))`;
}

export async function exportsOf(path: string): Promise<[string, unknown][]> {
  const exported = (await load(path).catch((cause: unknown) => {
    throw wrapThrown('bad-option', `${path} cannot be imported as a JavaScript or TypeScript module`, cause);
  })) as { default?: object };
  // What a CommonJS module exports is all under `default`.
  return [...Object.entries(exported), ...Object.entries(exported.default ?? {})];
}

export async function gamesOf(path: string): Promise<[Game, ...Game[]]> {
  const [first, ...rest] = await exportedLike<Game>(path, ({ step }) => typeof step === 'function');
  if (first) return [first, ...rest];
  throw new PlaymeshError('bad-option', `${path} exports no game. Export what defineGame() returns.`);
}

export async function queuesOf(path: string): Promise<Queue[]> {
  const queues = await exportedLike<Queue>(path, ({ name, players }) => name !== undefined && players !== undefined);
  if (queues.length > 0) return queues;
  throw new PlaymeshError('bad-option', `${path} exports no queue. Export what defineQueue() returns.`);
}

async function exportedLike<Value>(path: string, isWanted: (value: Partial<Value>) => boolean): Promise<Value[]> {
  const values = (await exportsOf(path)).map(([, value]) => value) as (Partial<Value> | null | undefined)[];
  return [...new Set(values.filter((value) => value && isWanted(value)) as Value[])];
}
