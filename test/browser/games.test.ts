// The physics and tactics examples and the blind comparison in real browsers, served by `npm start`.
import { readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { HOMES, SITES } from '../../examples/tactics/rules/map.js';
import { BALL, KICK_OFF } from '../../examples/physics/rules/arena.js';
import { Phase } from '../../examples/physics/rules/schema.js';
import { expectAgreement, open, PHONE, seatOf, until, untilPlaying } from '../support/browser-match.js';
import { describeInBrowsers, sharedServer } from '../support/browser.js';

const largestScript = (page: Page) =>
  page.evaluate<number>(`Math.max(...performance.getEntriesByType('resource').map((entry) => entry.decodedBodySize))`);

/** Where a pot is in a page's window, from the transform that the last frame was drawn with. */
async function placeOf(page: Page, pot: number) {
  const { x, y } = SITES[pot];
  return page.evaluate<{ x: number; y: number }>(`(() => {
    const point = innerHeight > innerWidth ? new DOMPoint(${y}, ${x}) : new DOMPoint(${x}, ${y});
    const { x, y } = point.matrixTransform(document.querySelector('canvas').getContext('2d').getTransform());
    return { x, y };
  })()`);
}

const untilPosted = (page: Page, seat: number, pot: number) =>
  until(
    page,
    `(({ units }) => [...units.ids()].some((id) => units.seat[id] === ${seat} && units.post[id] === ${pot}))(playmesh.match.state)`,
  );

describeInBrowsers('the other examples', (lab) => {
  const { origin } = new URL(sharedServer().link);

  test('two browsers topple crates under latency and agree, and only that page loads Rapier', async () => {
    const a = await open(lab().profile(0), `${origin}/platformer/`);
    expect(await largestScript(a)).toBeLessThan(500_000);
    await a.getByRole('link', { name: 'More games' }).click();
    await a.getByRole('link', { name: 'Jelly Kick' }).click();
    await a.getByRole('button', { name: '2 players' }).click();
    const b = await open(lab().profile(1), await a.getByLabel('Link to share').inputValue());
    await untilPlaying(a, b);
    expect(await largestScript(b)).toBeGreaterThan(1_000_000);
    await a.evaluate('playmesh.peer.impair({ rttMs: 80 })');
    await until(a, `playmesh.match.state.phase === ${Phase.play}`);
    for (const page of [a, b]) await page.keyboard.down((await seatOf(page)) === 0 ? 'ArrowRight' : 'ArrowLeft');
    // A page that is behind just then has an input in time, and guesses nothing.
    const surprise = () => b.keyboard.press('ArrowDown').then(() => a.evaluate('playmesh.match.stats.rollbacks'));
    await expect.poll(surprise, { timeout: 30_000, interval: 300 }).toBeGreaterThan(0);
    await until(a, `Math.abs(playmesh.match.state.bodies.y[${BALL}] - ${KICK_OFF[BALL].y}) > 1`);
    await expectAgreement(a, b);
  });

  test('a desktop and a phone give orders by key, mouse and touch, and agree', async () => {
    const link = `${origin}/tactics/?code=SIEGE`;
    const desktop = await open(lab().profile(0), link);
    await desktop.getByText('Waiting for 1 more').waitFor();
    const phone = await open(lab().profile(1, PHONE), link);
    await untilPlaying(desktop, phone);
    expect([await seatOf(desktop), await seatOf(phone)]).toEqual([0, 1]);

    // A tap can be placed only once a frame of the battle has been drawn.
    for (const page of [desktop, phone]) await page.getByLabel('Scores').getByRole('listitem').first().waitFor();
    await desktop.keyboard.type('za');
    await untilPosted(phone, 0, 5);
    const [from, to] = [await placeOf(desktop, 5), await placeOf(desktop, 11)];
    await desktop.mouse.move(from.x, from.y);
    await desktop.mouse.down();
    await desktop.mouse.move(to.x, to.y, { steps: 2 });
    await desktop.mouse.up();
    await untilPosted(phone, 0, 11);

    for (const pot of [HOMES[1], 3]) {
      const { x, y } = await placeOf(phone, pot);
      await phone.touchscreen.tap(x, y);
    }
    await until(desktop, 'playmesh.match.state.pots.owner[3] === 1');
    await expectAgreement(desktop, phone);
  });

  test('the blind comparison hides its settings until the end, and yields a CSV', async () => {
    const page = await open(lab().profile(0), `${origin}/comparison/`);
    await page.getByLabel('Rounds').selectOption('3');
    await page.getByLabel('Each lasts').selectOption('5');
    await page.getByRole('button', { name: 'Start' }).click();
    for (const round of [1, 2, 3]) {
      await page.locator('.round').getByText(`Round ${round}/3`).waitFor();
      expect(await page.locator('body').textContent()).not.toMatch(/delay|repeat|learned|rollback|lockstep/i);
      await page.getByRole('button', { name: String(round + 1) }).click();
    }
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download CSV').click()]);
    const [header, ...lines] = readFileSync(await download.path(), 'utf8')
      .trim()
      .split('\r\n')
      .map((line) => line.split(','));
    const rows = lines.map((cells) => Object.fromEntries(cells.map((cell, index) => [header[index], cell])));
    expect(rows.map(({ rating }) => rating)).toEqual(['2', '3', '4']);
    const [delay, learned, repeat] = rows.toSorted((a, b) => a.setting.localeCompare(b.setting));
    expect([delay.setting, learned.setting, repeat.setting]).toEqual(['delay', 'learned', 'repeat']);
    expect(delay.rollbacks).toBe('0');
    for (const guessing of [learned, repeat]) {
      expect(Number(guessing.rollbacks)).toBeGreaterThan(0);
      expect(Number(guessing.input_delay_ticks)).toBeLessThan(Number(delay.input_delay_ticks));
    }
  });
});
