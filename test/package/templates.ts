// What `playmesh new` makes with an installed playmesh: each game is tested, built, and played in real browsers.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { open, openInTwoBrowsers } from '../support/browser-match.js';
import { describeInBrowsers } from '../support/browser.js';
import { freePort } from '../support/servers.js';
import { INSTALL_TIMEOUT_MS, run } from './commands.js';

const TEMPLATES = ['match', 'room', 'world'];
/** An install from git builds playmesh anew, so every template from every source is tried only when asked for. */
const IS_EVERY_PAIR = process.env.TEMPLATES === 'all';
const PAIRS = IS_EVERY_PAIR
  ? TEMPLATES.flatMap((template) => ['git', 'tarball'].map((source) => [template, source]))
  : TEMPLATES.map((template) => [template, template === 'match' ? 'git' : 'tarball']);
const PLAYMESH = 'node_modules/.bin/playmesh';

const allSay = (pages, text) => Promise.all(pages.map((page) => page.getByText(text).waitFor()));

/** `projectOf` gives a path beside the projects "git" and "tarball", which have playmesh installed from there. */
export function describeTemplates(projectOf) {
  const gameOf = (template, source) => projectOf(`my ${template} from ${source}`);
  const make = (source, ...args) => run(projectOf(source), PLAYMESH, 'new', ...args);

  describe('playmesh new', () => {
    beforeAll(async () => {
      for (const [template, source] of PAIRS) {
        await make(source, gameOf(template, source), '--template', template);
        await run(gameOf(template, source), 'npm', 'run', 'build');
      }
    }, 2 * INSTALL_TIMEOUT_MS);

    test('overwrites nothing', async () => {
      const refusal = { code: 1, stderr: expect.stringMatching(/^error: .*nothing was written.*\n$/) };
      await expect(make('tarball', gameOf('match', 'git'))).rejects.toMatchObject(refusal);
    });

    test('makes a match by default, and with --no-install only writes it', async () => {
      const bare = projectOf('bare');
      await make('tarball', bare, '--no-install');
      expect(readFileSync(join(bare, 'main.js'), 'utf8')).toContain('joinMatch');
      expect(existsSync(join(bare, 'node_modules'))).toBe(false);
    });

    test.each(PAIRS)('makes a %s, from %s, that passes its test', async (template, source) => {
      expect(await run(gameOf(template, source), 'npm', 'test')).toMatch(/pass [12]\n/);
    });

    test('makes a game that `playmesh sim` plays, also as TypeScript', async () => {
      const [game, typed] = [gameOf('match', 'git'), 'typed game.ts'];
      const source = readFileSync(join(game, 'game.js'), 'utf8');
      writeFileSync(join(game, typed), source.replace('(value, max)', '(value: number, max: number)'));
      const report = await run(game, PLAYMESH, 'sim', typed, '--trials', '1', '--seconds', '2');
      expect(report).toContain('1 of 1 trials passed');

      writeFileSync(join(game, 'shapes.tsx'), '');
      writeFileSync(join(game, 'mixed.js'), "import './shapes.tsx';");
      const refusal = { code: 1, stderr: expect.stringMatching(/^error: .*mixed.js must itself end in .ts.*\n$/) };
      await expect(run(game, PLAYMESH, 'sim', 'mixed.js')).rejects.toMatchObject(refusal);
    });

    describeInBrowsers('in browsers', (lab) => {
      test.each(PAIRS)('two players meet in the built %s, from %s', async (template, source) => {
        const game = gameOf(template, source);
        const { link, stop } = await lab().serveFiles(join(game, 'dist'), [join(game, PLAYMESH)]);
        onTestFinished(() => stop('SIGKILL'));
        await allSay(await openInTwoBrowsers(lab(), link), 'Players: 2.');
      });

      /** Gives the page of `npm run dev` that has two players side by side, once they have met. */
      async function develop(game) {
        const port = await freePort();
        const vite = lab().run({
          program: [join(game, 'node_modules/.bin/vite'), game, '--host', '127.0.0.1', '--port', String(port)],
          env: { NODE_ENV: 'development', NO_COLOR: '1' },
        });
        onTestFinished(() => vite.stop('SIGKILL'));
        await vite.links('Local:');
        const page = await open(lab().profile(0), `http://127.0.0.1:${port}/players`);
        const frames = [1, 2].map((player) => page.frameLocator(`[title="Player ${player}"]`));
        await allSay(frames, 'Players: 2.');
        return { page, frames };
      }

      test.each(['room', 'world'])('two players meet in the dev server of a %s', async (template) => {
        const { page } = await develop(gameOf(template, 'tarball'));
        expect(await page.locator('iframe').count()).toBe(2);
      });

      test('the dev server starts a match again when the game changes', async () => {
        const game = gameOf('match', 'git');
        const { page, frames } = await develop(game);

        writeFileSync(join(game, 'players.js'), 'export const own = 1;');
        expect(await page.evaluate(`import('/players.js').then(({ own }) => own)`)).toBe(1);

        appendFileSync(join(game, 'game.js'), "globalThis.document?.body.append('The new rules');\n");
        await allSay(frames, 'The new rules');
        await allSay(frames, 'Players: 2.');
        await frames[1].getByRole('status').getByText('Players: 2. Your coins: 0.', { exact: true }).waitFor();
      });
    });
  });
}
