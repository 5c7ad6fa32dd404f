// `playmesh replay`, as a process.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { saveReplay } from 'playmesh/replay';
import { simulate } from 'playmesh/sim';
import { inRepository } from '../../scripts/repository.js';
import { PLAYMESH } from '../support/built.js';
import { temporaryFolder } from '../support/loopback.js';
import { endingAt, network, recorded } from './support.js';

const root = inRepository('.');
const HOSTILE = '\u001b[2J\u009b\u202e\nVerdict';

const playmesh = (...args) =>
  new Promise((resolve) => {
    const command = [...PLAYMESH, 'replay', ...args];
    execFile(process.execPath, command, { cwd: root }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });

async function files() {
  const folder = temporaryFolder();
  const write = (name, content) => (writeFileSync(join(folder, name), content), join(folder, name));
  const profile = { name: HOSTILE, rank: 7n, items: new Set([1]) };
  const { bytes, player } = await simulate({ seed: 1, network }, async (sim) => {
    const [{ match, peer }] = await recorded(sim, 2, { profile }, endingAt(150));
    await sim.sleep(4000);
    return { bytes: await saveReplay(match), player: peer.player };
  });
  return { write, bytes, player, replay: write('match.replay', bytes) };
}

test('it tells who played, escapes what they wrote, and recomputes with the game', async () => {
  const { write, replay, player } = await files();
  const game = write(
    'game.mts',
    `import { tally } from ${JSON.stringify(new URL('../support/tally.ts', import.meta.url))};
     export const { game } = tally({ also: (state, _, { tick, end }) => tick === 150 && end({ sum: state.sum }) });`,
  );
  const text = await playmesh(replay, '--inputs');
  expect(text.stdout).toContain(`signed by ${player}\n`);
  expect(text.stdout).toMatch(/as the file claims.*\nVerdict +Every input is signed.*\n0 +seat 0 \{"move"/s);
  const json = await playmesh(replay, '--game', game, '--json');
  expect(JSON.parse(json.stdout)).toMatchObject({
    recomputed: true,
    fullySigned: true,
    seats: [{ player, profile: { name: HOSTILE, rank: '7', items: [1] } }, {}],
  });
  for (const { stdout, status } of [text, json]) expect([status, /[^\n -~]/.test(stdout)]).toEqual([0, false]);
});

test('it says in one line what is wrong', async () => {
  const { write, replay, bytes } = await files();
  for (const [args, message] of [
    [[`${replay}.missing`], /cannot be read/],
    [[write('altered', bytes.with(40, bytes[40] ^ 1))], /altered or damaged: its header/],
    [[replay, '--game', write('empty.mjs', '')], /exports no game/],
  ]) {
    const { status, stdout, stderr } = await playmesh(...args);
    expect([status, stdout, stderr.split('\n').length]).toEqual([1, '', 2]);
    expect(stderr).toMatch(message);
  }
});
