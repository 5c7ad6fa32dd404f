// The devtools in a real match, worked by keyboard, in a page whose policy forbids inline styles.
import { expect, test } from 'vitest';
import { open, until, untilPlaying } from '../support/browser-match.js';
import { describeInBrowsers, sharedServer } from '../support/browser.js';

const STRICT_POLICY = `addEventListener('DOMContentLoaded', () => {
  const content = "style-src 'self'";
  document.head.append(Object.assign(document.createElement('meta'), { httpEquiv: 'Content-Security-Policy', content }));
  addEventListener('securitypolicyviolation', ({ violatedDirective }) => reportError(new Error(violatedDirective)));
  addEventListener('keydown', ({ code }) => (window.heard ??= []).push(code));
})`;

describeInBrowsers('the devtools', (lab) => {
  test('worsen the network, and show rollbacks, bytes, the state, a desync and a replay', async () => {
    const { link } = sharedServer();
    const profile = await lab().profile(0);
    await profile.addInitScript(STRICT_POLICY);
    const [page, other] = [await open(profile, link), await open(lab().profile(0), link)];
    await untilPlaying(page, other);
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    const panel = page.getByRole('region', { name: 'Devtools' });
    const see = (text: string | RegExp) => panel.getByText(text).first().waitFor();
    // One jump may come in time for its tick, or be lost to a page that has stalled.
    const jumpUntil = (text: string | RegExp) =>
      expect
        .poll(() => other.keyboard.press('Space').then(() => panel.getByText(text).count()), { timeout: 30_000 })
        .toBeGreaterThan(0);
    const choose = (name: string) => panel.getByRole('tab', { name }).click();

    await press('Backquote', 'Tab', 'Tab', 'Tab', 'Tab', 'PageUp', 'PageUp', 'PageUp', 'Escape', 'KeyQ');
    expect(await page.evaluate('heard')).toEqual(['Backquote', 'KeyQ']);
    expect(await panel.evaluate((node) => getComputedStyle(node).position)).toBe('fixed');
    await until(other, 'playmesh.peer.links()[0].rttMs > 120');
    await panel.getByRole('row', { name: /(direct|hub-relay) \d{3} ms/ }).waitFor();

    await press('Backquote', 'Backquote', 'ArrowRight');
    await jumpUntil(/^Rollback .*: jump was/);
    await press('ArrowRight');
    await jumpUntil('input.jump');
    await press('ArrowRight');
    await panel.getByText('jellies').click();
    await panel.getByRole('columnheader', { name: 'score', exact: true }).waitFor();

    // A rollback may undo the meddling, so it goes on until it is noticed.
    await other.evaluate(`{
      const stop = playmesh.match.on('confirmed', () => (playmesh.match.state.jellies.score[0] = 77));
      playmesh.match.on('desync', stop);
    }`);
    await choose('Desync');
    await panel.getByRole('row', { name: /^jellies.score\[0] \d+ 77$/ }).waitFor();

    await choose('Replay');
    await panel.getByRole('button', { name: 'This match so far' }).click();
    const [saved] = await Promise.all([
      page.waitForEvent('download'),
      panel.getByRole('button', { name: 'Save' }).click(),
    ]);
    const picker = panel.getByLabel('Replay file');
    await picker.setInputFiles({
      name: 'notes.txt',
      mimeType: 'text/plain',
      buffer: Buffer.from('Buy more jam, today.'),
    });
    expect(await panel.getByRole('alert').textContent()).toMatch(/^notes.txt: .*replay/);
    await picker.setInputFiles(await saved.path());
    await panel.getByRole('alert').waitFor({ state: 'hidden' });
    const slider = panel.getByRole('slider');
    // The recording begins anew if this page has stalled and taken over the other's timeline.
    const tick = await slider.evaluate(({ min, max }) => Math.min(Number(min) + 30, Number(max)));
    await slider.fill(String(tick));
    await slider.press('ArrowLeft');
    await see(new RegExp(`^Tick ${tick - 1} of \\d+$`));
    await until(page, `playmesh.match.ticks > ${tick}`);
    // The page draws the replay, and so hides the live scores.
    await page.locator('.hud header').waitFor({ state: 'hidden' });
  });
});
