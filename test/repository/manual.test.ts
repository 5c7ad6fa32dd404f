// The manual against the code.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { read, ROOT, samplesOf } from '../../scripts/manual/pages.js';
import { temporaryFolder } from '../support/loopback.js';

test('every error code in the source is listed', () => {
  const files = readdirSync(join(ROOT, 'src'), { recursive: true }).filter((file) => /(?<!\.test)\.ts$/.test(file));
  const source = files.map((file) => read(`src/${file}`)).join('\n');
  const codes = [...source.matchAll(/(?:PlaymeshError|wrapThrown|Checker|Refusal|#reject)\(\s*'([a-z-]+)'/g)].map(
    ([, code]) => code,
  );
  expect(codes.length).toBeGreaterThan(50);
  expect(codes.filter((code) => !read('docs/limits.md').includes(`\`${code}\``))).toEqual([]);
});

test("the README's game has at most 40 lines", () => {
  const [sample] = samplesOf('README.md').values();
  expect(sample.trim().split('\n').length).toBeLessThanOrEqual(40);
});

/** Writes the tutorial's files, and gives the tests that they declare. */
async function followTutorial(edit = (code) => code) {
  const folder = temporaryFolder();
  const runner = 'export const tests = []; export const test = (title, run) => tests.push(run);';
  writeFileSync(join(folder, 'runner.js'), runner);
  for (const [name, code] of samplesOf('docs/tutorial.md'))
    writeFileSync(join(folder, name), edit(code).replace('node:test', './runner.js'));
  await import(join(folder, 'game.test.js'));
  return (await import(join(folder, 'runner.js'))).tests;
}

test("the tutorial's tests pass, and notice the mistake that it suggests", async () => {
  const tests = await followTutorial();
  expect(tests).toHaveLength(2);
  for (const run of tests) await run();

  const [checkDeterminism] = await followTutorial((code) => code.replace('* random()', '* Math.random()'));
  expect(checkDeterminism).toThrow('Math.random');
});
