// A whole run of the tests uses dist/, which Node loads and runs much sooner than Vitest or tsx can the source.
import { existsSync } from 'node:fs';
import type { Plugin } from 'vite';
import { inRepository } from '../../scripts/repository.js';

export const IS_BUILT = process.env.TEST_BUILD === 'true';

/** Node's arguments for the `playmesh` command. */
export const PLAYMESH = IS_BUILT
  ? [inRepository('dist/cli/main.js')]
  : ['--import', 'tsx', inRepository('src/cli/main.ts')];

function builtOf(path: string): string {
  const built = path.replace(inRepository('src/'), inRepository('dist/')).replace(/\.ts$/, '.js');
  return path.startsWith(inRepository('src/')) && existsSync(built) ? built : path;
}

/** A plugin that gives Vitest the built twin of each module of the source. */
export const fromBuild: Plugin = {
  name: 'from-build',
  enforce: 'pre',
  async resolveId(id, importer, options) {
    const found = await this.resolve(id, importer, options);
    return found && { ...found, id: builtOf(found.id) };
  },
};
