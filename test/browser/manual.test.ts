// The manual's pages of code, exactly as printed, in real browsers: a key is held, and something on the screen moves.
import { cpSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'vite';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { aliasesFor } from '../../scripts/aliases.js';
import { ROOT, samplesOf } from '../../scripts/manual/pages.js';
import { describeInBrowsers } from '../support/browser.js';

const RECIPES = ['phaser.js', 'three.js', 'react.jsx'];
const [BLACK, PINK] = [0x000000, 0xff7a90];
const PATIENCE = { timeout: 30_000, interval: 100 };
const alias = aliasesFor('browser');

async function buildPages(root) {
  symlinkSync(join(ROOT, 'node_modules'), join(root, 'node_modules'));
  cpSync(join(ROOT, 'templates/shared'), join(root, 'tutorial'), { recursive: true });
  for (const [name, code] of samplesOf('docs/tutorial.md')) writeFileSync(join(root, 'tutorial', name), code);
  const [readme] = samplesOf('README.md').values();
  for (const [name, code] of [...samplesOf('docs/recipes.md'), ['readme.js', readme]])
    writeFileSync(join(root, name), code);

  const input = [join(root, 'tutorial/index.html')];
  for (const script of [...RECIPES, 'readme.js']) {
    input.push(join(root, `${script}.html`));
    writeFileSync(input.at(-1), `<script type="module" src="${script}"></script>`);
  }
  const options = { minify: false, reportCompressedSize: false, rolldownOptions: { input } };
  await build({ root, configFile: false, logLevel: 'error', resolve: { alias }, build: options });
}

/** How far right a colour reaches in a screenshot, or -1. The page only decodes the picture. */
async function reachOf(page, colour) {
  const decode = async ([png, wanted]) => {
    const picture = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
    const { width, height } = picture;
    const brush = new OffscreenCanvas(width, height).getContext('2d');
    brush.drawImage(picture, 0, 0);
    const pixels = new DataView(brush.getImageData(0, 0, width, height).data.buffer);
    let reach = -1;
    for (let pixel = 0; pixel < width * height; pixel++)
      if (pixels.getUint32(4 * pixel) >>> 8 === wanted) reach = Math.max(reach, pixel % width);
    return reach;
  };
  return page.evaluate(decode, [(await page.screenshot()).toString('base64'), colour]);
}

describeInBrowsers('the manual', (lab) => {
  let root, link;
  beforeAll(async () => {
    root = realpathSync(mkdtempSync(join(tmpdir(), 'playmesh-manual-')));
    await buildPages(root);
    ({ link } = await lab().serveFiles(join(root, 'dist')));
  });
  afterAll(() => rmSync(root, { recursive: true, force: true }));

  async function open(processNumber, path) {
    const page = await (await lab().profile(processNumber)).newPage();
    await page.goto(link + path);
    return page;
  }

  /** Waits until the colour is drawn, holds the key on one page, and sees the colour move on another. */
  async function expectToMove(player, watcher, colour) {
    for (const page of new Set([player, watcher]))
      await expect.poll(() => reachOf(page, colour), PATIENCE).toBeGreaterThan(0);
    const before = await reachOf(watcher, colour);
    // In short runs, lest it leave the picture before a slow screenshot is taken.
    const run = () => player.keyboard.press('ArrowRight', { delay: 400 }).then(() => reachOf(watcher, colour));
    await expect.poll(run, PATIENCE).toBeGreaterThan(before + 20);
  }

  test("the README's game is played to its end in two browsers", async () => {
    const pages = await Promise.all([open(0, 'readme.js.html'), open(1, 'readme.js.html')]);
    await expectToMove(pages[0], pages[1], BLACK);
    await pages[0].keyboard.down('ArrowRight');
    await expect.poll(() => Promise.all(pages.map((page) => page.title())), PATIENCE).toEqual(['You won', 'You lost']);
  });

  test("in the tutorial's game, a player who runs on falls out of the ring", async () => {
    const pages = await Promise.all([open(0, 'tutorial/'), open(1, 'tutorial/?lag')]);
    for (const page of pages) await page.getByText('Players: 2.').waitFor();
    await pages[0].keyboard.down('ArrowRight');
    await pages[0].getByText(/Your falls: [1-9]/).waitFor();
  });

  test.each(RECIPES)('the recipe %s moves its box', async (script) => {
    const page = await open(0, `${script}.html?code=${script}`);
    await expectToMove(page, page, PINK);
  });
});
