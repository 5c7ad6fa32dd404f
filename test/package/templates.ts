// What `playmesh new` makes with an installed playmesh: each game is tested, built, and played in real browsers.
import { appendFileSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { open, openInTwoBrowsers } from '../support/browser-match.js';
import { describeInBrowsers } from '../support/browser.js';
import { freePort } from '../support/servers.js';
import { INSTALL_TIMEOUT_MS, run } from './commands.js';

const TEMPLATES = ['match', 'room', 'world'];
const PLAYMESH = 'node_modules/.bin/playmesh';

const allSay = (pages, text) => Promise.all(pages.map((page) => page.getByText(text).waitFor()));

/** `projectOf` gives a path beside the projects "git" and "tarball", which have playmesh installed from there. */
export function describeTemplates(projectOf) {
  const gameOf = (template) => projectOf(`my ${template}`);
  const make = (cwd, template, ...args) => run(cwd, PLAYMESH, 'new', gameOf(template), ...args);

  describe('playmesh new', () => {
    beforeAll(async () => {
      await make(projectOf('git'), 'match');
      await make(projectOf('tarball'), 'room', '--template', 'room');
      await make(gameOf('room'), 'world', '--template', 'world', '--no-install');
      symlinkSync(join(gameOf('room'), 'node_modules'), join(gameOf('world'), 'node_modules'));
      for (const template of TEMPLATES) await run(gameOf(template), 'npm', 'run', 'build');
    }, INSTALL_TIMEOUT_MS);

    test('overwrites nothing', async () => {
      const refusal = { code: 1, stderr: expect.stringMatching(/^error: .*nothing was written.*\n$/) };
      await expect(make(projectOf('tarball'), 'match')).rejects.toMatchObject(refusal);
    });

    test.each(TEMPLATES)('makes a %s that passes its test', async (template) => {
      expect(await run(gameOf(template), 'npm', 'test')).toMatch(/pass [12]\n/);
    });

    test('makes a game that `playmesh sim` plays, also as TypeScript', async () => {
      const [game, typed] = [gameOf('match'), 'typed game.ts'];
      const source = readFileSync(join(game, 'game.js'), 'utf8');
      writeFileSync(join(game, typed), source.replace('(value, max)', '(value: number, max: number)'));
      const report = await run(game, PLAYMESH, 'sim', typed, '--trials', '1', '--seconds', '2');
      expect(report).toContain('1 of 1 trials passed');
    });

    describeInBrowsers('in browsers', (lab) => {
      test.each(TEMPLATES)('two players meet in the built %s', async (template) => {
        const { link, stop } = await lab().serveFiles(join(gameOf(template), 'dist'), [
          join(gameOf(template), PLAYMESH),
        ]);
        onTestFinished(() => stop('SIGKILL'));
        await allSay(await openInTwoBrowsers(lab(), link), 'Players: 2.');
      });

      test('the dev server shows two players side by side, and starts again when the game changes', async () => {
        const [game, port] = [gameOf('match'), await freePort()];
        const vite = lab().run({
          program: [join(game, 'node_modules/.bin/vite'), game, '--host', '127.0.0.1', '--port', String(port)],
          env: { NODE_ENV: 'development', NO_COLOR: '1' },
        });
        onTestFinished(() => vite.stop('SIGKILL'));
        await vite.links('Local:');
        const page = await open(lab().profile(0), `http://127.0.0.1:${port}/players`);
        const frames = [1, 2].map((player) => page.frameLocator(`[title="Player ${player}"]`));
        await allSay(frames, 'Players: 2.');

        writeFileSync(join(game, 'players.js'), 'export const own = 1;');
        expect(await page.evaluate(`import('/players.js').then(({ own }) => own)`)).toBe(1);

        appendFileSync(join(game, 'game.js'), "globalThis.document?.body.append('The new rules');\n");
        await allSay(frames, 'The new rules');
        await allSay(frames, 'Players: 2.');
        expect(await frames[1].getByRole('status').textContent()).toBe('Players: 2. Your coins: 0.');
      });
    });
  });
}
