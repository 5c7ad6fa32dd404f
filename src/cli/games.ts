// Loading a user's module, and finding games and queues among its exports.
import { pathToFileURL } from 'node:url';
import { PlaymeshError, wrapThrown } from '../base/errors.js';
import type { Game } from '../game/types.js';
import type { Queue } from '../matchmaking/types.js';

export async function exportsOf(path: string): Promise<[string, unknown][]> {
  const exported = (await import(pathToFileURL(path).href).catch((cause: unknown) => {
    throw wrapThrown(
      'bad-option',
      `${path} cannot be imported as a JavaScript module (compile TypeScript first)`,
      cause,
    );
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
