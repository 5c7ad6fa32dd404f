// Vite's aliases from the package's own name to its source, as the `exports` of package.json lead to its build.
import { readFileSync } from 'node:fs';
import type { Alias } from 'vite';
import { inRepository } from './repository.js';

type Platform = 'browser' | 'node';

export function aliasesFor(platform: Platform): Alias[] {
  const { exports } = JSON.parse(readFileSync(inRepository('package.json'), 'utf8')) as {
    exports: Record<string, string | Partial<Record<Platform | 'default', string>>>;
  };
  return Object.entries(exports).flatMap(([subpath, targets]) => {
    if (typeof targets === 'string') return [];
    const source = (targets[platform] ?? targets.default!).replace(/^\.\/dist\/(.*)\.js$/, 'src/$1.ts');
    return { find: new RegExp(`^playmesh${subpath.slice(1)}$`), replacement: inRepository(source) };
  });
}
