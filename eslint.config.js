import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';
import { pureFolders } from './layers.js';

const tests = ['**/*.test.ts', 'test/**'];
const useEnv = 'Take time, randomness and I/O from Env, so that the simulator can run this code.';

// Everything that a host adds to the language, except for what only computes.
const harmless = ['AbortSignal', 'AbortController', 'URL', 'TextEncoder', 'TextDecoder', 'structuredClone'];
const ambient = [...new Set([...Object.keys({ ...globals.browser, ...globals.node }), 'Date', 'globalThis'])].filter(
  (name) => !harmless.includes(name),
);

const random = { object: 'Math', property: 'random', message: useEnv };
const inexact = 'sin cos tan asin acos atan atan2 sinh cosh tanh exp expm1 log log2 log10 log1p pow hypot cbrt'
  .split(' ')
  .map((property) => ({ object: 'Math', property, message: 'Engines disagree on this function; use `math`.' }));

export default defineConfig(
  globalIgnores(['**/dist']),
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: tests, extends: [ts.configs.recommended] },
  {
    files: ['**/*.ts'],
    ignores: tests,
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      // `return this.#drop(...)` and one-line listeners read better than their braced forms.
      '@typescript-eslint/no-confusing-void-expression': 'off',
      // Indexing is checked, so a read that is known to be in range says so with `!`.
      '@typescript-eslint/no-non-null-assertion': 'off',
    },
  },
  {
    files: pureFolders.map((folder) => `src/${folder}/**`),
    ignores: tests,
    rules: {
      'no-eval': 'error',
      'no-new-func': 'error',
      'no-restricted-globals': ['error', ...ambient.map((name) => ({ name, message: useEnv }))],
      'no-restricted-properties': ['error', random, ...inexact],
      'no-restricted-imports': ['error', { patterns: [{ regex: '^(?!\\.|@noble/|zod$)', message: useEnv }] }],
      'no-restricted-syntax': [
        'error',
        {
          selector: ':matches(Program, ExportNamedDeclaration) > VariableDeclaration[kind!="const"]',
          message: 'Many peers share this module in the simulator; keep state in an object.',
        },
      ],
    },
  },
);
