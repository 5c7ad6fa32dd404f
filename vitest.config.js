import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = (path) => fileURLToPath(new URL(`src/${path}.ts`, import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^playmesh$/, replacement: source('entry/node') },
      { find: /^playmesh\/(doctor|hub|server)$/, replacement: source('entry/$1-node') },
      { find: /^playmesh\/(match|media|remote|replay|social|store)$/, replacement: source('entry/$1') },
      { find: /^playmesh\/(\w+)$/, replacement: source('$1/index') },
    ],
  },
  test: {
    include: ['{src,test,examples,bench}/**/*.test.ts'],
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
