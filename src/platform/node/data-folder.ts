// A folder of small files, each written whole or not at all.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Shelf } from '../../base/env.js';
import { wrapThrown } from '../../base/errors.js';

export class DataFolder implements Shelf {
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
    this.#attempt(() => mkdirSync(path, { recursive: true, mode: 0o700 }));
  }

  get(key: string): string | undefined {
    return this.#attempt(() => {
      try {
        return readFileSync(join(this.#path, key), 'utf8').trim();
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
        throw error;
      }
    });
  }

  set(key: string, value: string): void {
    const file = join(this.#path, key);
    this.#attempt(() => {
      writeFileSync(`${file}.${process.pid}`, `${value}\n`, { mode: 0o600, flush: true });
      renameSync(`${file}.${process.pid}`, file);
    });
  }

  #attempt<Result>(action: () => Result): Result {
    try {
      return action();
    } catch (cause) {
      throw wrapThrown('bad-data-folder', `The data folder ${this.#path} cannot be used; choose a writable one`, cause);
    }
  }
}
