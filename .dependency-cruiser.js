import { floors, importableFrom, pureFolders } from './layers.js';

const within = (folders) => `^src/(${folders.join('|')})/`;
const rule = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    ...floors
      .flat()
      .map((folder) =>
        rule(
          `floor-of-${folder}`,
          { path: within([folder]) },
          { path: '^src/', pathNot: within(importableFrom(folder)) },
        ),
      ),
    rule('folder-without-a-floor', { path: '^src/', pathNot: within(floors.flat()) }, {}),
    rule(
      'portable-code-imports-only-portable-code',
      { path: within([...pureFolders, 'platform/browser', 'sim']) },
      { pathNot: ['^src/', 'node_modules/(@noble|idb|zod)/'] },
    ),
    rule('no-cycles', {}, { circular: true }),
  ],
  options: {
    exclude: '\\.test\\.ts$',
    doNotFollow: 'node_modules',
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
