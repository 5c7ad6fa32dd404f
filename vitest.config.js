import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = (path) => fileURLToPath(new URL(`src/${path}.ts`, import.meta.url));

const testsIn = (folders) => folders.map((folder) => `${folder}/**/*.test.ts`);

/** They need several programs to keep up with the clock, so they run one at a time. */
const LABS = testsIn(['test/{browser,engines,networks,package}']);
/** They leave no global changed, so they share a process, whose modules are loaded and optimised only once. */
const SHARING = testsIn([
  'examples',
  'src/{base,game,latency,link,messaging,motion,space,wire}',
  'test/{match,matchmaking,messaging,motion,overlay,remote,room,server,store,world}',
]);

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
    testTimeout: 60_000,
    hookTimeout: 120_000,
    projects: [
      { name: 'shared', include: SHARING, isolate: false },
      {
        name: 'isolated',
        include: testsIn(['{src,test,examples,bench}']),
        exclude: ['**/node_modules', ...LABS, ...SHARING],
      },
      {
        name: 'labs',
        include: LABS,
        globalSetup: 'test/support/builds.ts',
        fileParallelism: false,
        testTimeout: 120_000,
        sequence: { groupOrder: 1 },
      },
    ].map((test) => ({ extends: true, test })),
  },
});
