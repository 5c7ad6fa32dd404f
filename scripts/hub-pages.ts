// Builds each of the hub's own pages as one file, with its script and styles inside.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Rolldown } from 'vite';

const PAGES = ['doctor', 'admin'];
const STYLESHEET = /<link rel="stylesheet" href="(.+?)" \/>/g;

export async function buildHubPages(folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  for (const name of PAGES) writeFileSync(join(folder, `${name}.html`), await buildPage(name));
}

async function buildPage(name: string): Promise<string> {
  const source = (path: string): string => fileURLToPath(new URL(`../src/entry/${name}-page/${path}`, import.meta.url));
  const { build } = await import('vite');
  const lib = { entry: source('main.ts'), formats: ['iife' as const], name };
  const built = await build({ configFile: false, logLevel: 'error', build: { write: false, lib } });
  const { output } = (built as Rolldown.RolldownOutput[])[0]!;
  return readFileSync(source('page.html'), 'utf8')
    .replace(STYLESHEET, (_, path: string) => `<style>${readFileSync(source(path), 'utf8')}</style>`)
    .replace('<!-- script -->', () => `<script>${output[0].code}</script>`);
}
