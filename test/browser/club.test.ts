// The platformer's club and the admin page, in real browsers.
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { open, PHONE, untilPlaying } from '../support/browser-match.js';
import { describeInBrowsers } from '../support/browser.js';

const MARKUP = '<i>Bo</i>';

const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();
const sees = (page: Page, ...texts: string[]) =>
  texts.reduce((items, hasText) => items.filter({ hasText }), page.locator('li, tr, p, h2')).waitFor();

function hasLoadedSocial(page: Page) {
  return page.evaluate(`Promise.all(
    performance.getEntriesByType('resource')
      .filter(({ name }) => name.endsWith('.js'))
      .map(async ({ name }) => (await fetch(name)).text()),
  ).then((scripts) => scripts.some((script) => script.includes('accounts/signIn')))`);
}

async function signUp(page: Page, name: string) {
  await page.getByLabel('Name').fill(name);
  await page.getByLabel('Password').fill('correct horse');
  await page.evaluate(`window.redraws = 0;
    new MutationObserver(() => redraws++).observe(document.querySelector('.club').parentNode, { childList: true })`);
  await page.keyboard.press('Enter');
  await sees(page, `Signed in as ${name}`);
}

describeInBrowsers('the club', (lab) => {
  test('two sign up, befriend and play a ranked match; the winner buys a hat, and the quitter is banned', async () => {
    const { link, adminLink } = await lab().serve();
    const menu = link.split('?')[0];
    const both = await Promise.all([open(lab().profile(0), menu), open(lab().profile(0, PHONE), `${menu}?club`)]);
    const [ada, bo] = both;
    expect(await hasLoadedSocial(ada)).toBe(false);
    await ada.getByRole('link', { name: 'Club' }).click();
    await Promise.all([signUp(ada, 'Ada'), signUp(bo, MARKUP)]);
    expect(await hasLoadedSocial(ada)).toBe(true);
    // A second would come at any moment, and empty the field that is filled next.
    for (const page of both) expect(await page.evaluate('redraws')).toBe(1);

    await Promise.all(both.map((page) => press(page, 'Friends')));
    await ada.getByLabel("A friend's name").fill(MARKUP);
    await press(ada, 'Add');
    await press(bo, 'Accept');
    await sees(ada, MARKUP, 'Online');

    await Promise.all(both.map((page) => press(page, 'Ladder').then(() => press(page, 'Play a ranked match'))));
    await untilPlaying(...both);
    await press(bo, 'Leave');
    await Promise.all([sees(ada, 'You won'), sees(bo, 'You lost')]);
    await Promise.all([sees(ada, `2. ${MARKUP}`, '1 lost'), sees(bo, '1. Ada', '1 won')]);

    for (const name of ['Shop', 'Buy', 'Wear']) await press(ada, name);
    await sees(ada, 'You wear it');
    await sees(ada, 'You have 0 coins');

    const admin = await open(lab().profile(0), adminLink);
    await admin.getByRole('link', { name: 'Players' }).click();
    expect(admin.url()).not.toContain('token');
    await admin.reload();
    await press(admin, `Ban ${MARKUP}`);
    await admin.getByLabel('Reason').fill('Quitting');
    await admin.keyboard.press('Enter');
    await sees(admin, MARKUP, 'Banned until', 'Quitting');
    await bo.reload();
    await bo
      .getByRole('alert')
      .getByText(/banned|revoked/)
      .waitFor();
  });
});
