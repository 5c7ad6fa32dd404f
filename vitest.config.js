import { defineConfig } from 'vitest/config';
import { aliasesFor } from './scripts/aliases.ts';

const testsIn = (folders) => folders.map((folder) => `${folder}/**/*.test.ts`);

/** They need several programs to keep up with the clock, so they run one at a time. */
const LABS = testsIn(['test/{browser,engines,networks,package}']);
/** They replace globals or watch the process, so each has one to itself. The rest share one, which loads the code once. */
const ISOLATED = [
  'src/identity/noise.test.ts',
  'src/sim/**/*.test.ts',
  'test/peers/connect.test.ts',
  'test/replay/player-key.test.ts',
  'test/sim/**/*.test.ts',
];

export default defineConfig({
  resolve: { alias: aliasesFor('node') },
  test: {
    testTimeout: 60_000,
    hookTimeout: 120_000,
    projects: [
      {
        name: 'shared',
        include: testsIn(['{src,test,examples,bench}']),
        exclude: ['**/node_modules', ...LABS, ...ISOLATED],
        isolate: false,
      },
      { name: 'isolated', include: ISOLATED },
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
