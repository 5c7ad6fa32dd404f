// The manual's pages, and the samples in them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inRepository } from '../repository.js';

export const ROOT = inRepository('.');
export const REFERENCE = 'docs/api.md';

export function guides(): string[] {
  const pages = readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`);
  return ['README.md', ...pages.filter((page) => page.endsWith('.md') && page !== REFERENCE)];
}

export function read(path: string): string {
  return readFileSync(join(ROOT, path), 'utf8');
}

/**
 * A page's samples as files, by name. Blocks that begin with a comment such as `// main.js` are the parts of that file, and
 * any other is a file of its own. Each line keeps the number that it has in the page.
 */
export function samplesOf(page: string): Map<string, string> {
  const text = read(page);
  const files = new Map<string, string>();
  for (const { 1: language, 2: code, index } of text.matchAll(/^ *```([jt]sx?)\n(.*?)^ *```/gms)) {
    const linesBefore = text.slice(0, index).split('\n').length;
    const name = /^\/\/ ([\w.-]+\.[jt]sx?)\b/.exec(code!)?.[1] ?? `sample-${files.size + 1}.${language!}`;
    const earlier = files.get(name) ?? '';
    files.set(name, earlier + '\n'.repeat(linesBefore + 1 - earlier.split('\n').length) + code!);
  }
  return files;
}
