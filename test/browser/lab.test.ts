// The lab's page, served by `npm start`.
import { expect, test } from 'vitest';
import { open } from '../support/browser-match.js';
import { describeInBrowsers, sharedServer } from '../support/browser.js';

describeInBrowsers("the lab's page", (lab) => {
  test('crashes peers by pointer and by keyboard, and its link repeats the run', async () => {
    const { link } = sharedServer();
    const profile = await lab().profile(0, { permissions: ['clipboard-read', 'clipboard-write'] });
    const page = await open(profile, new URL('/lab/?scene=ring&peers=10&seed=<b>x</b>&at=2', link).href);
    expect(await page.getByRole('alert').textContent()).toContain('not “<b>x</b>”. Using 1.');

    await page.getByRole('timer').getByText('2.0 s').waitFor();
    await page.getByRole('button', { name: 'Crash Peer 4' }).click();
    await page.getByText(/^Peer 4\b.* crashed\.$/).waitFor();
    await page.getByRole('button', { name: 'Play', exact: true }).click();
    await page.getByRole('timer').getByText('2.0 s').waitFor({ state: 'hidden' });
    // Past the speed, Restart and Replay, to the peer that last had the focus.
    for (const key of ['Tab', 'Tab', 'Tab', 'Tab', 'ArrowRight', 'Enter']) await page.keyboard.press(key);
    await page.getByText(/^Peer 5\b.* crashed\.$/).waitFor();
    await page.getByRole('button', { name: 'Pause' }).click();
    await page.locator('[aria-busy=false]').getByRole('button', { name: 'Copy link' }).click();
    await page.getByRole('button', { name: 'Copied' }).waitFor();

    const shared = await page.evaluate('navigator.clipboard.readText()');
    expect(shared).toMatch(/crash=4@2,5@[\d.]+&at=/);
    const friend = await open(profile, shared);
    const sightOf = (each) => each.locator('#clock, #figures, #notes').allTextContents();
    const sight = await sightOf(page);
    await expect.poll(() => sightOf(friend), { timeout: 30_000 }).toEqual(sight);
  });
});
