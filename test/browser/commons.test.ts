// The commons in real browsers: what is built there lasts, and 30 bots in two Node processes share it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Page } from 'playwright-core';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { inRepository } from '../../scripts/repository.js';
import { open, until } from '../support/browser-match.js';
import { describeInBrowsers } from '../support/browser.js';

async function fill(prefix: string[], origin: string, count: number) {
  const [command, ...args] = [...prefix, process.execPath, '--import', 'tsx', 'examples/commons/fill.ts'];
  const child = spawn(command, [...args, origin, String(count)], { cwd: inRepository('.') });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stderr: '' };
  child.stderr.on('data', (text) => (output.stderr += text));
  const [first] = await Promise.race([once(child.stdout, 'data'), once(child, 'close')]);
  expect(String(first), output.stderr).toContain(`${count} bots are in the commons`);
  return output;
}

/** Bots within earshot answer a greeting by name, so the page goes up to the nearest. That one may drive off. */
async function expectAnswer(page: Page, greeting: string) {
  const isAnswered = async () => {
    await page.evaluate(`answers.length = 0; ${APPROACH}`);
    await page.getByLabel('Say something nearby').fill(greeting);
    await page.keyboard.press('Enter');
    await page.waitForTimeout(700);
    return page.evaluate('answers.length > 0');
  };
  await expect.poll(isAnswered, { timeout: 30_000 }).toBe(true);
}

/**
 * The mesh view has bots send their true positions. Those of moving bots are compared with where the page has them.
 * Bots that get no processor for a while stand still, which no model foresees, so one calm stretch is enough.
 */
async function expectTruePredictions(page: Page) {
  const medianError = async () => {
    await page.evaluate('errors.length = 0');
    await until(page, 'errors.length >= 60');
    return page.evaluate<number>('errors.toSorted((a, b) => a - b)[errors.length >> 1]');
  };
  await expect.poll(medianError, { timeout: 60_000 }).toBeLessThan(2);
}

const LISTEN = `{
  Object.assign(window, { answers: [], errors: [] });
  const earlier = new Map();
  const gap = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
  playmesh.world.on('message', ({ from, name, data }) => {
    if (name === 'say' && data === 'Good day, Ada!') answers.push(from);
    const shown = name === 'here' && playmesh.world.neighbors().find(({ id }) => id === from);
    if (!shown) return;
    if (gap(data, earlier.get(from) ?? data) > 0.3) errors.push(gap(shown, data));
    earlier.set(from, data);
  });
}`;

const APPROACH = `{
  const { resident, world } = playmesh;
  const gap = ({ x, y }) => Math.hypot(x - resident.body.x, y - resident.body.y);
  const [nearest] = world.neighbors().toSorted((a, b) => gap(a) - gap(b));
  if (nearest && gap(nearest) > 4) resident.teleport({ x: nearest.x, y: nearest.y });
}`;

const BLOCKS = `(window.playmesh?.things?.objects.list() ?? []).filter(({ kind }) => kind === 'block')`;

const enter = (profile, { link }) => open(profile, new URL('/commons/?enter', link).href);

/** Gives the block, once the page shows it. */
async function blockIn(page: Page) {
  await until(page, `${BLOCKS}.length > 0`);
  const [{ id, x, y, data, owner }] = await page.evaluate(BLOCKS);
  return { id, x, y, data, owner };
}

/** Just north of the plaza, where there is always room. */
async function placeBlock(page: Page) {
  await until(page, 'window.playmesh?.things');
  await page.evaluate('playmesh.resident.teleport({ x: 479, y: 467 })');
  await page.getByRole('button', { name: 'Block' }).click();
  return blockIn(page);
}

describeInBrowsers('the commons', (lab) => {
  let server, keeperless;
  beforeAll(async () => void ([server, keeperless] = await Promise.all([lab().serve(), lab().serve('--no-keeper')])));

  test('with a keeper, a block is there after every browser has closed, even for one with an empty disk', async () => {
    const [builder, witness] = await Promise.all([0, 0].map((browser) => enter(lab().profile(browser), server)));
    const block = await placeBlock(builder);
    expect(await blockIn(witness)).toEqual(block);
    await lab().closeProfiles();
    expect(await blockIn(await enter(lab().profile(0), server))).toEqual(block);
  });

  test("with no keeper, a fast read finds the browser's own copy", async () => {
    const profile = await lab().profile(0);
    const first = await enter(profile, keeperless);
    const block = await placeBlock(first);
    await first.close();
    // The browser lets go of a closed tab's lock a moment later, and until then its volume counts as taken.
    const menu = await open(profile, new URL(keeperless.link).origin);
    await expect.poll(() => menu.evaluate('navigator.locks.query()'), { timeout: 30_000 }).toMatchObject({ held: [] });
    const again = await enter(profile, keeperless);
    expect(await blockIn(again)).toEqual(block);
    const entry = await again.evaluate(`playmesh.things.store.get('object:${block.id}', { read: 'fast' })`);
    expect(entry).toMatchObject({ owner: block.owner, at: { x: block.x, y: block.y } });
    await keeperless.stop();
  });

  test('a browser and 30 Node bots share it, and go on when the hub is killed', async () => {
    const { origin } = new URL(server.link);
    const fillHalf = () => fill(lab().network.prefix, origin, 15);
    const [page, early] = await Promise.all([open(lab().profile(0), origin), fillHalf()]);
    // The bots want most of a core, and on a busy machine each dial waits its turn among theirs.
    page.setDefaultTimeout(90_000);
    await page.getByRole('link', { name: 'Jelly Commons' }).click();
    await page.getByLabel('Your name').fill('Ada');
    await page.getByRole('button', { name: 'Enter the commons' }).click();
    await until(page, 'window.playmesh?.world?.neighbors().length >= 3');
    await page.evaluate(LISTEN);

    await expectAnswer(page, 'Hello <b>all</b>');
    await page.getByRole('log').getByText('Good day, Ada!').last().waitFor();
    await page.keyboard.press('KeyM');
    await page.getByText('Voronoi cells').waitFor();
    await expectTruePredictions(page);

    // In time the page has a link to every bot near it, so half of them come while it is far away.
    await page.evaluate('playmesh.resident.teleport({ x: 40, y: 480 })');
    const late = await fillHalf();
    await server.stop('SIGKILL');
    // Back among them it needs new links, with nobody but peers to introduce them.
    await page.evaluate(`window.known = new Set(playmesh.peer.links().map(({ peer }) => peer))`);
    await page.evaluate('playmesh.resident.teleport({ x: 470, y: 480 })');
    await page.keyboard.press('KeyK');
    await page.keyboard.down('KeyD');
    await until(page, 'playmesh.resident.body.x > 472');
    await page.keyboard.up('KeyD');
    await until(page, `playmesh.peer.links().some(({ peer, path }) => path === 'direct' && !known.has(peer))`);
    await expectTruePredictions(page);
    await expectAnswer(page, 'Hello again');
    expect([early.stderr, late.stderr]).toEqual(['', '']);
  }, 240_000);
});
