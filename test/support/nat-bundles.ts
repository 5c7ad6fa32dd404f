// Builds the programs that run in the lab, so that each starts at once and is what a user's bundler would make.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type InlineConfig } from 'vite';
import { aliasesFor } from '../../scripts/aliases.js';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

function configFor(platform: 'node' | 'browser'): InlineConfig {
  return { configFile: false, logLevel: 'error', resolve: { alias: aliasesFor(platform) } };
}

/** Gives the script, which needs nothing beside it but node-datachannel and puppeteer-core, when it comes to them. */
export async function buildAgent(outDir: string): Promise<string> {
  await build({
    ...configFor('node'),
    ssr: { noExternal: true, external: ['puppeteer-core'] },
    build: { outDir, ssr: here('nat-agent.ts'), rolldownOptions: { output: { entryFileNames: 'agent.mjs' } } },
  });
  return join(outDir, 'agent.mjs');
}

/** A page that has `nat-actor.ts` as `actor`. */
export async function buildPage(outDir: string): Promise<void> {
  await build({
    ...configFor('browser'),
    build: {
      outDir,
      minify: false,
      lib: { entry: here('nat-actor.ts'), name: 'actor', formats: ['iife'], fileName: () => 'actor.js' },
    },
  });
  writeFileSync(join(outDir, 'index.html'), '<!doctype html><meta charset="utf-8"><script src="actor.js"></script>');
}
