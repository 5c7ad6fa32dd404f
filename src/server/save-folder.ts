// Saves as files in one folder. This is the only part of a server that needs Node.
import { mkdirSync } from 'node:fs';
import { readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { checkOption } from '../base/check.js';
import { wrapThrown } from '../base/errors.js';
import type { SaveStore } from './types.js';

/** Node only. Keeps each save as a file in this folder, which it makes if need be. */
export function saveFolder(folder: string): SaveStore {
  checkOption.text('The folder for saves', folder, 4096);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (cause) {
    throw wrapThrown('bad-data-folder', `The folder ${folder} cannot be used; choose a writable one`, cause);
  }
  return {
    names: async () => (await readdir(folder)).filter((name) => name.endsWith('.room')),
    read: (name) =>
      readFile(join(folder, name)).catch((error: unknown) => {
        if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
        throw error;
      }),
    async write(name, bytes) {
      // Always the same name, so that what a crash leaves behind does not pile up.
      const draft = join(folder, `${name}.draft`);
      await writeFile(draft, bytes, { mode: 0o600, flush: true });
      await rename(draft, join(folder, name));
    },
    remove: (name) => rm(join(folder, name), { force: true }),
  };
}
