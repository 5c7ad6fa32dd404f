// Finding games among the exports of a user's module.
import { pathToFileURL } from 'node:url';
import { PlaymeshError, wrapThrown } from '../base/errors.js';
import type { Game } from '../game/types.js';

export async function gamesOf(path: string): Promise<[Game, ...Game[]]> {
  const exported = (await import(pathToFileURL(path).href).catch((cause: unknown) => {
    throw wrapThrown(
      'bad-option',
      `${path} cannot be imported as a JavaScript module (compile TypeScript first)`,
      cause,
    );
  })) as Record<string, Partial<Game> | null | undefined>;
  // What a CommonJS module exports is all under `default`.
  const values = [...Object.values(exported), ...Object.values(exported.default ?? {})] as (typeof exported)[string][];
  const [first, ...rest] = new Set(values.filter((value) => typeof value?.step === 'function') as Game[]);
  if (first) return [first, ...rest];
  throw new PlaymeshError('bad-option', `${path} exports no game. Export what defineGame() returns.`);
}
