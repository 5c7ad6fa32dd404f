// `playmesh sim`, on a sound game and on ones with a bug.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { simCommand } from '../../src/cli/sim/command.js';
import { temporaryFolder } from '../support/loopback.js';

async function run(...args) {
  const log = vi.spyOn(console, 'log').mockImplementation(() => undefined);
  onTestFinished(() => log.mockRestore());
  log.mockClear();
  await simCommand().parseAsync(args, { from: 'user' });
  const status = process.exitCode ?? 0;
  process.exitCode = undefined;
  return { status, text: log.mock.calls.join('\n') };
}

const refusalOf = (...args) =>
  simCommand()
    .exitOverride()
    .configureOutput({ writeErr: () => undefined })
    .parseAsync(args, { from: 'user' });

function fileOf(name, contents) {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, contents);
  return path;
}

const gameWith = (code) =>
  fileOf(
    'my game.mts',
    `import { t } from ${JSON.stringify(new URL('../../src/game/t.ts', import.meta.url).pathname)};
    let outside = 0;
    export default { name: '<b>', maxPlayers: 2, input: { on: t.bool }, state: { sum: t.f64 }, step(state, inputs, { tick, commands }) { ${code} } };`,
  );

test('a sound game gets through every kind of fault, with figures in JSON and on a page', async () => {
  const [page, latency] = [fileOf('page.html', ''), fileOf('rtt.csv', '0,120\n120,0')];
  const { status, text } = await run(
    'templates/match/game.js',
    '--trials',
    '6',
    '--seconds',
    '8',
    '--players',
    '3',
    '--latency',
    latency,
    '--json',
    '--html',
    page,
  );
  const { deterministic, failures, trials } = JSON.parse(text);
  expect([status, deterministic, failures, new Set(trials.map(({ fault }) => fault)).size]).toEqual([0, true, [], 6]);
  for (const trial of trials)
    expect([trial.speed > 0.9, trial.uploadBytesPerSecond > 0, trial.rttMs]).toEqual([true, true, 120]);
  expect(trials.some(({ recomputedPerTick }) => recomputedPerTick > 0)).toBe(true);
  expect(readFileSync(page, 'utf8').match(/<polyline/g)).toHaveLength(5);
});

test('state outside the state is named, and the page keeps text as text', async () => {
  const page = fileOf('page.html', '');
  const { status, text } = await run(
    gameWith('state.sum = outside++;'),
    '--trials',
    '1',
    '--seconds',
    '4',
    '--html',
    page,
  );
  expect([status, text]).toEqual([1, expect.stringMatching(/Determinism +FAILS[^]*differ at tick \d+, in sum/)]);
  expect(readFileSync(page, 'utf8')).not.toContain('<b>');
});

test('the command that a failure gives shows it again', async () => {
  const path = gameWith("if (tick > 1100 && inputs[0].on) throw new Error('late bug');");
  const [, { message, command }] = JSON.parse(
    (await run(path, '--trials', '2', '--seed', '7', '--json')).text,
  ).failures;
  expect([message, command]).toEqual([
    expect.stringContaining('late bug'),
    expect.stringContaining(`'${path}' --seed 8`),
  ]);
  const again = await run(path, ...command.slice(command.indexOf('--seed')).split(' '), '--json');
  expect(JSON.parse(again.text).failures).toEqual([{ seed: 8, message, command }]);
});

const SAMPLES = '[{"name":"pass"},{"name":"build","data":{"x":3}}]';

test('a bug that only a command reaches is found with --commands, by the check and by a trial', async () => {
  const path = gameWith('for (const { data } of commands) if (data?.x === 3) state.sum = outside++;');
  const report = async (...args) => JSON.parse((await run(path, '--trials', '1', '--json', ...args)).text);
  expect((await report()).failures).toEqual([]);
  const { deterministic, trials, failures } = await report('--commands', SAMPLES);
  expect([deterministic, trials[0].failure]).toEqual([false, expect.stringMatching(/differ at tick \d+, in sum/)]);
  expect(failures[0].command).toContain(`--commands '${SAMPLES}'`);
});

test('a sound game passes with commands, which reach it under every kind of fault', async () => {
  const trialsOf = async (code) =>
    JSON.parse((await run(gameWith(code), '--trials', '6', '--seconds', '12', '--commands', SAMPLES, '--json')).text)
      .trials;
  expect((await trialsOf('state.sum += commands.length;')).map(({ failure }) => failure)).toEqual(Array(6).fill(null));
  // The fault comes after 6 s.
  const late = await trialsOf("if (tick > 400 && commands.length > 0) throw new Error('it came');");
  expect(late.map(({ failure }) => failure)).toEqual(Array(6).fill(expect.stringContaining('it came')));
});

test.each([
  ['pass', 'Give JSON'],
  ['{"name":"pass"}', 'Give a list'],
  ['[null]', 'A command must be an object'],
  ['[{"name":"pass","value":1}]', '"value" is unknown'],
  ['[{"data":1}]', "A command's name must be"],
])('--commands %s is refused', (json, message) =>
  expect(refusalOf('game.js', '--commands', json)).rejects.toThrow(message),
);

test.each([
  ['is missing', () => 'no such game.js', /no such game.js cannot be imported/],
  ['does not compile', () => fileOf('bad.mjs', 'export const = 1;'), /bad.mjs cannot be imported/],
  ['exports no game', () => fileOf('none.mjs', 'export const size = 1;'), /none.mjs exports no game/],
])('a file that %s is named', (_, file, message) => expect(run(file())).rejects.toThrow(message));

test('the page is not written over a game', async () => {
  const path = gameWith('');
  await expect(refusalOf(path, '--html', path)).rejects.toThrow('ends in .html');
});
