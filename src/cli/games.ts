// Loading a user's module, and finding games among its exports.
import { pathToFileURL } from 'node:url';
import { PlaymeshError, wrapThrown } from '../base/errors.js';
import type { Game } from '../game/types.js';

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
  const values = (await exportsOf(path)).map(([, value]) => value) as (Partial<Game> | null | undefined)[];
  const [first, ...rest] = new Set(values.filter((value) => typeof value?.step === 'function') as Game[]);
  if (first) return [first, ...rest];
  throw new PlaymeshError('bad-option', `${path} exports no game. Export what defineGame() returns.`);
}
