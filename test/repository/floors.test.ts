// The lint rules and the layer check reject what they are there to reject.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cruise } from 'dependency-cruiser';
import { ESLint } from 'eslint';
import { expect, test } from 'vitest';
import { inRepository } from '../../scripts/repository.js';
import layerRules from '../../.dependency-cruiser.js';
import { temporaryFolder } from '../support/loopback.js';

const eslint = new ESLint({ cwd: inRepository('.') });

/** As JavaScript, since a TypeScript file must exist to be linted. The rules for a floor cover both. */
async function complaintsAbout(code, folder) {
  const [{ messages }] = await eslint.lintText(code, { filePath: `src/${folder}/sample.js` });
  return messages.map(({ ruleId }) => ruleId);
}

test.each([
  ['Date.now();', 'no-restricted-globals'],
  ['performance.now();', 'no-restricted-globals'],
  ['setTimeout(() => 0);', 'no-restricted-globals'],
  ['globalThis.fetch("");', 'no-restricted-globals'],
  ['Math.random();', 'no-restricted-properties'],
  ['import "node:fs";', 'no-restricted-imports'],
  ['export let shared;', 'no-restricted-syntax'],
])('%s is rejected up to the features, and allowed in a host', async (code, rule) => {
  for (const folder of ['base', 'link', 'match']) expect(await complaintsAbout(code, folder)).toEqual([rule]);
  expect(await complaintsAbout(code, 'platform/node')).toEqual([]);
});

test.each([
  ['peer', '../link/target.js', []],
  ['link', '../peer/target.js', ['floor-of-link']],
  ['base', '../wire/target.js', ['floor-of-base']],
  ['hub', '../match/target.js', ['floor-of-hub']],
  ['sim', 'node:fs', ['portable-code-imports-only-portable-code']],
  ['extra', '../base/target.js', ['folder-without-a-floor']],
])('an import in %s of %s breaks the rules %j', async (folder, specifier, broken) => {
  const baseDir = temporaryFolder();
  const write = (path, code) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, code);
  };
  write(join(baseDir, 'src', folder, 'sample.js'), `import '${specifier}';`);
  if (specifier.startsWith('.')) write(join(baseDir, 'src', folder, specifier), '');
  const { output } = await cruise(['src'], { baseDir, validate: true, ruleSet: { forbidden: layerRules.forbidden } });
  expect(output.summary.violations.map(({ rule }) => rule.name)).toEqual(broken);
});
