import { defineConfig } from 'vitest/config';
import { aliasesFor } from './scripts/aliases.ts';
import { fromBuild, IS_BUILT } from './test/support/built.ts';

const testsIn = (folders) => folders.map((folder) => `${folder}/**/*.test.ts`);

const BROWSERS = testsIn(['test/browser']);
const LABS = testsIn(['test/{engines,networks}']);
const PACKAGE = testsIn(['test/package']);
/** They spend most of their time waiting for real hubs, databases and commands. */
const SOCKETS = [
  ...testsIn(['test/{backend,hub,tools}']),
  'test/*/{cli,command,sockets}.test.ts',
  'test/{matchmaking/hub,store/folders,store/keeper}.test.ts',
];
/** For tests that need several programs to keep up with the clock. */
const ONE_AT_A_TIME = { fileParallelism: false, isolate: false };
/** They replace globals or watch the process, so each has one to itself. The rest share one, which loads the code once. */
const ISOLATED = [
  'src/identity/noise.test.ts',
  'src/sim/**/*.test.ts',
  'test/peers/connect.test.ts',
  'test/replay/player-key.test.ts',
  'test/repository/*.test.ts',
  'test/sim/**/*.test.ts',
];

export default defineConfig({
  resolve: { alias: aliasesFor('node') },
  plugins: IS_BUILT ? [fromBuild] : [],
  test: {
    server: { deps: { external: [/\/dist\//] } },
    // Simulations make much short-lived garbage.
    execArgv: ['--max-semi-space-size=64'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      {
        name: 'shared',
        include: testsIn(['{src,test,bench}']),
        exclude: ['**/node_modules', ...BROWSERS, ...LABS, ...PACKAGE, ...SOCKETS, ...ISOLATED],
        isolate: false,
      },
      { name: 'examples', include: testsIn(['examples']), isolate: false, sequence: { groupOrder: 3 } },
      { name: 'isolated', include: ISOLATED, sequence: { groupOrder: 3 } },
      { name: 'sockets', include: SOCKETS, isolate: false, maxWorkers: 2, sequence: { groupOrder: 1 } },
      { name: 'labs', include: LABS, ...ONE_AT_A_TIME, sequence: { groupOrder: 2 } },
      { name: 'package', include: PACKAGE, ...ONE_AT_A_TIME, sequence: { groupOrder: 2 } },
      {
        name: 'browsers',
        include: BROWSERS,
        globalSetup: 'test/support/browser-setup.ts',
        ...ONE_AT_A_TIME,
        sequence: { groupOrder: 2 },
      },
    ].map((test) => ({ extends: true, test })),
  },
});
