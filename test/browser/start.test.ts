// `npm start` as a command: what it prints, what it refuses, and how it ends.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { runStart, type StartOptions } from '../support/browser-server.js';

function start(options: Omit<StartOptions, 'directory'> = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'playmesh-start-'));
  const server = runStart({ directory, ...options });
  onTestFinished(async () => {
    await server.stop('SIGKILL');
    rmSync(directory, { recursive: true, force: true });
  });
  return { ...server, builds: () => readdirSync(directory).filter((name) => name.startsWith('playmesh')) };
}

async function expectRefusal(server: ReturnType<typeof start>, message: RegExp) {
  expect(await server.exitCode).toBe(1);
  expect(server.output.stdout).toBe('');
  expect(server.output.stderr.trim().split('\n')).toEqual([expect.stringMatching(message)]);
  expect(server.builds()).toEqual([]);
}

test('it serves the game on loopback, keeps its port from a second run, and tidies up on Ctrl-C', async () => {
  const server = start();
  const [link] = await server.links();
  expect(link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/platformer\/\?code=/);
  expect(server.output.stdout).toContain('npm start -- --lan');
  expect(await (await fetch(link)).text()).toContain('Jelly Dash');

  const { port } = new URL(link);
  await expectRefusal(
    start({ env: { PORT: port, BUILD_DIR: inject('shared').build } }),
    new RegExp(`Port ${port} is in use`),
  );

  expect(server.builds()).toHaveLength(1);
  expect(await server.stop('SIGINT')).toBe(0);
  expect(server.builds()).toEqual([]);
});

test('with HOST=0.0.0.0 it prints a link and a QR code for a phone, and with --bots it fills the commons', async ({
  skip,
}) => {
  const { address, prefix } = inject('shared').network;
  skip(address === undefined, 'without a network namespace it would listen on the real network');
  const env = { HOST: '0.0.0.0', BUILD_DIR: inject('shared').build };
  const server = start({ prefix, args: ['--bots', '3'], env });
  const [link, lanLink] = await server.links();
  expect(lanLink).toBe(link.replace('127.0.0.1', address!));
  expect(server.output.stdout).toContain('█');
  expect(server.output.stdout).toContain('3 bots are in Jelly Commons');
  expect(await server.stop('SIGTERM')).toBe(0);
});

test.each(['eighty', '65536'])('it refuses PORT=%s in one line', async (PORT) => {
  await expectRefusal(start({ env: { PORT } }), /PORT must be a whole number/);
});

test('--help names the options and serves nothing', async () => {
  const server = start({ args: ['--help'] });
  expect([await server.exitCode, server.output.stdout]).toEqual([0, expect.stringMatching(/--lan.*--bots/s)]);
});

test('it refuses an unknown option or a bad one in one line', async () => {
  await expectRefusal(start({ args: ['--bots', 'many'] }), /number of bots from 1/);
  await expectRefusal(start({ args: ['--wan'] }), /Unknown option --wan/);
});
