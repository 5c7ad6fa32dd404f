// `playmesh train`, as a process.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadModel } from 'playmesh/motion';
import { expect, test } from 'vitest';
import { inRepository } from '../../scripts/repository.js';
import { PLAYMESH } from '../support/built.js';
import { temporaryFolder } from '../support/loopback.js';

const root = inRepository('.');

function workplace() {
  const folder = temporaryFolder();
  const out = join(folder, 'model.json');
  const write = (name, content) => (writeFileSync(join(folder, name), content), join(folder, name));
  const train = (...args) =>
    new Promise((resolve) => {
      const command = [...PLAYMESH, 'train', '--out', out, '--steps', '200', ...args];
      execFile(process.execPath, command, { cwd: root }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      );
    });
  return { folder, out, write, train };
}

test('it learns from a folder of spreadsheets, and reports held-out errors beside the classic models', async () => {
  const { folder, out, write, train } = workplace();
  const rows = Array.from({ length: 800 }, (_, step) => [
    step / 10,
    step,
    3 * Math.sin(step / 3),
    Math.sin(step / 3),
    0,
  ]);
  const text = ['Time;X;Y;Steer;Lap', ...rows.map((row) => row.join(';').replaceAll('.', ','))].join('\r\n');
  write('run.CSV', Buffer.from(`\uFEFF${text}`, 'utf16le'));
  const { status, stdout, stderr } = await train(folder, '--inputs', 'steer');
  expect(status).toBe(0);
  expect(stderr).toMatch(/far +50%.*near +100%/s);
  expect(stdout).toMatch(/600 observations.*holding out 1 track \(200 observations.*Not used.*: Lap/s);
  expect(stdout).toMatch(/first-order +[\d.]+.*second-order.*constant-turn.*learned, near.*\d+% below/s);
  expect(loadModel(readFileSync(out, 'utf8')).inputs).toEqual(['steer']);
});

test("it learns collisions from a game's simulation", async () => {
  const { write, train } = workplace();
  const commons = JSON.stringify(new URL('../../examples/commons/tracks.ts', import.meta.url));
  const game = write(
    'game.mts',
    `import * as all from ${commons};
    export const inputs = all.inputs, tracks = () => all.tracks(0, 32);`,
  );
  const { stdout } = await train(game);
  expect(stdout).toMatch(/holding out 8 tracks.*heading, steer.*after an impact.*without the collision network/s);
});

test('it says what is wrong, and writes nothing', async () => {
  const { folder, out, write, train } = workplace();
  const cases = [
    [[write('a.csv', 't,x,y\n0,1,\u001b[2J')], /a\.csv, line 2, column 3 \("y"\): "\\u001b\[2J" is not a number/],
    [[write('b.csv', 't,x,y\n0,1,2\n1,2,3')], /Only 0 observations.*200 are needed/],
    [[write('c.mjs', 'export const tracks = [[{ atMs: 0, x: 1 }]];')], /track 1, observation 1: .* y must be a finite/],
    [[join(folder, 'a.csv'), '--out', join(folder, 'no', 'model.json')], /cannot be written/],
  ];
  for (const [args, message] of cases) {
    expect(await train(...args)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
  }
  expect(existsSync(out)).toBe(false);
});
