// `playmesh serve`, as a process.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { saveNameOf } from '../../src/server/save-format.js';
import { temporaryFolder, testHub, testPeer, until } from '../support/loopback.js';
import { joinYard } from '../support/rooms.js';
import { codeOf, playmesh, served, YARD } from './support.js';
import { game } from './yard.js';

const enter = async (url, options?) => joinYard(await testPeer(url), { game, ...options });

test('with a hub of its own it serves, saves on SIGTERM, and has its players back after a restart', async () => {
  const folder = temporaryFolder();
  const first = await served('--port', '0', '--data-dir', folder, '--drain', '600');
  const damaged = join(folder, 'rooms', saveNameOf('old'));
  writeFileSync(damaged, 'PMRS\x01 and then nothing');
  expect(await codeOf(enter(first.url, { code: 'old' }))).toBe('bad-save');
  await first.says(/error: In the room "old": The save old-\w+\.room is damaged/);

  const { room, saw } = await enter(first.url, { code: '../\u001b[2J', predict: false });
  room.command('note', 'before');
  await until(() => expect(room.state.log).toHaveLength(1));
  first.child.kill('SIGTERM');
  await first.says(/Draining/);
  first.child.kill('SIGTERM');
  expect(await first.exited).toBe(0);
  expect(first.output).not.toContain('\u001b');
  expect(readdirSync(join(folder, 'rooms'))).toHaveLength(2);
  expect(readFileSync(damaged, 'utf8')).toBe('PMRS\x01 and then nothing');

  room.command('note', 'after');
  const second = await served('--port', new URL(first.url).port, '--data-dir', folder);
  await until(() => expect(room.state.log.map(([, , data]) => data)).toEqual(['before', 'after']));
  expect([saw('error'), saw('host').length]).toEqual([[], 1]);
  await second.says(/Restored/);
});

test('it says what is wrong with its arguments', async () => {
  const folder = temporaryFolder();
  const module = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
  const hub = await testHub({ serverKey: 'right' });
  const cases = [
    [[module('none.mjs', 'export const speed = 3;')], /exports no game/],
    [[module('two.cjs', 'module.exports = { a: { name: "a", step() {} }, b: { name: "b", step() {} } };')], /"a", "b"/],
    [[YARD, '--hub', hub.url, '--port', '0'], /--port is for a hub of its own/],
    [[YARD, '--region', '0'], /a region needs --region, --regions/],
    [[YARD, '--hub', hub.url, '--server-key', 'wrong'], /did not accept this server's key/],
  ];
  for (const [run, complaint] of cases.map(([args, complaint]) => [playmesh('serve', ...args), complaint])) {
    expect(await run.exited).toBe(1);
    expect(run.output).toMatch(complaint);
  }
});

test('shards in two processes fill one after the other, behind a hub in a third', async () => {
  const hub = playmesh('hub', '--port', '0', '--server-key', 'k');
  const [, url] = await hub.says(/at (\S+)\n/);
  await Promise.all([0, 1].map(() => served('--hub', url, '--server-key', 'k', '--shards')));
  const players = await Promise.all([0, 1, 2, 3].map(() => enter(url)));
  expect(new Set(players.map(({ room }) => `${room.host} ${room.seat}`)).size).toBe(4);
  expect(new Set(players.map(({ room }) => room.host)).size).toBe(2);
  expect(await codeOf(enter(url))).toBe('room-full');
});

test('mirrors in two processes keep one world, which outlives either', async () => {
  const hub = await testHub({ serverKey: 'k' });
  const servers = await Promise.all([0, 1].map(() => served('--hub', hub.url, '--server-key', 'k', '--mirrors', '2')));
  const players = [await enter(hub.url)];
  // Seats are shared out once both hold the world, and the free one is then the other mirror's.
  await until(async () => {
    const player = await enter(hub.url);
    if (player.room.host === players[0].room.host) throw await player.room.leave();
    players.push(player);
  });
  const expectLogs = (length) =>
    until(() => players.forEach(({ room }) => expect(room.state.log).toHaveLength(length)));
  for (const { room } of players) room.command('note');
  await expectLogs(2);
  servers[0].child.kill('SIGKILL');
  for (const { room } of players) room.command('note');
  await until(() => expect(players[0].room.host).toBe(players[1].room.host));
  await expectLogs(4);
  expect(players.map(({ room, saw }) => [room.seat, saw('error')])).toEqual([
    [0, []],
    [1, []],
  ]);
});
