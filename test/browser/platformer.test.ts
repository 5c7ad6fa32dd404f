// The platformer in real browsers, served by `npm start`.
import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { Phase } from '../../examples/platformer/rules/schema.js';
import { expectAgreement, open, peerId, until, untilPath, untilPlaying } from '../support/browser-match.js';
import { describeInBrowsers } from '../support/browser.js';

const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

const jelly = (seat: number | string) => `playmesh.match.state.jellies.row(${seat})`;
const seatOf = (page: Page) => page.evaluate<number>('playmesh.match.seat');
const untilRacing = (page: Page) => until(page, `playmesh.match.state.phase === ${Phase.race}`);
const withCode = (link: string, code: string) => link.replace('PLAY', code);

/** Holds a key in one page until the other page has seen that player go that way. */
async function run(player: Page, watcher: Page, key: 'ArrowLeft' | 'ArrowRight') {
  await untilRacing(player);
  const x = `${jelly(await seatOf(player))}.x`;
  const from = await watcher.evaluate<number>(x);
  await player.keyboard.down(key);
  await until(watcher, key === 'ArrowRight' ? `${x} > ${from + 0.5}` : `${x} < ${from - 0.5}`);
  await player.keyboard.up(key);
}

/** The two start side by side, and run apart so that neither is moved by a shove. */
async function runApart(pages: Page[]) {
  const [left, right] = (await seatOf(pages[0])) === 0 ? pages : pages.toReversed();
  await Promise.all([run(left, right, 'ArrowLeft'), run(right, left, 'ArrowRight')]);
}

async function expectJump(player: Page, watcher: Page, press: () => Promise<void>) {
  const seat = await seatOf(player);
  await until(player, `${jelly(seat)}.grounded && ${jelly(seat)}.respawnTicks === 0`);
  await watcher.evaluate(`window.jumped = false;
    playmesh.match.on('confirmed', ({ inputs }) => (window.jumped ||= inputs[${seat}].jump));`);
  await press();
  await until(watcher, 'jumped');
}

describeInBrowsers('the platformer', (lab) => {
  let link: string;
  let lanLink: string;
  beforeAll(async () => {
    ({ link, lanLink } = await lab().serve());
  });

  test('two browsers play over a direct link, agree, and go on when the hub is killed', async () => {
    const server = await lab().serve();
    const pages = await Promise.all([0, 1].map((browser) => open(lab().profile(browser), server.link)));
    const [a, b] = pages;
    await untilPlaying(a, b);
    await untilPath('direct', a, b);
    await a.getByText(/^direct \d+ ms · delay \d+ · rollback \d+$/).click();
    await runApart(pages);
    await expectAgreement(a, b);

    await server.stop('SIGKILL');
    await a.getByLabel('Add latency').fill('120');
    await a.getByLabel('Add loss').fill('5');
    await a.keyboard.press('Escape');
    await until(b, 'playmesh.peer.links()[0].rttMs > 90');
    await expectJump(a, b, () => a.keyboard.press('Space'));
    await expectJump(b, a, () => b.keyboard.press('Space'));
    await expectAgreement(a, b);
    await untilPath('direct', a, b);
  });

  test('without WebRTC they play over the relay', async () => {
    const pages = await Promise.all(
      [0, 1].map(async (browser) => {
        const profile = await lab().profile(browser);
        await profile.addInitScript('delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;');
        return open(profile, withCode(link, 'RELAY'));
      }),
    );
    await untilPlaying(...pages);
    await runApart(pages);
    await expectAgreement(...pages);
    await untilPath('relay', ...pages);
  });

  test('a page on plain HTTP shares its link, and a friend joins by a sloppily typed code', async () => {
    const host = await open(lab().profile(0), withCode(lanLink, '%20ab%20Cd'));
    expect(await host.evaluate('[isSecureContext, typeof crypto.subtle]')).toEqual([false, 'undefined']);
    await host.getByRole('button', { name: 'Copy link' }).click();
    await host.getByRole('button', { name: 'Copied' }).waitFor();
    expect(await host.getByLabel('Link to share').inputValue()).toBe(withCode(lanLink, 'ABCD'));

    const friend = await open(lab().profile(1), new URL('/', lanLink).href);
    await friend.getByRole('link', { name: 'Jelly Dash' }).click();
    await friend.getByLabel('Your name').fill('<b>Pip</b>');
    await friend.getByLabel('Code').fill(' a bcD ');
    await friend.keyboard.press('Enter');
    await untilPlaying(host, friend);
    expect(await host.getByLabel('Scores').textContent()).toContain('<b>Pip</b>');
    await expectJump(friend, host, () => friend.keyboard.press('Space'));
    await expectAgreement(host, friend);
  });

  test('tabs of one browser are separate peers, also a duplicate, and a reloaded tab is the same one', async () => {
    const profile = await lab().profile(0);
    const first = await open(profile, `${withCode(link, 'TABS')}&players=3`);
    const firstId = await peerId(first);
    await first.reload();
    expect(await peerId(first)).toBe(firstId);

    const second = await open(profile, first.url());
    await first.getByText('Waiting for 1 more').waitFor();
    // Like "Duplicate tab", this copies the session storage.
    const [duplicate] = await Promise.all([profile.waitForEvent('page'), first.evaluate('void open(location.href)')]);
    const tabs = [first, second, duplicate];
    await untilPlaying(...tabs);
    const ids = await Promise.all(tabs.map(peerId));
    expect(ids[0]).toBe(firstId);
    expect(new Set(ids).size).toBe(3);
    await expectAgreement(...tabs);

    await duplicate.close();
    await untilPlaying(first, second);
    await expectAgreement(first, second);
  });

  test('the link still works after a reload, and for a second pair beside a match in progress', async () => {
    const again = withCode(link, 'AGAIN');
    const [a, b] = await Promise.all([0, 1].map((browser) => open(lab().profile(browser), again)));
    await untilPlaying(a, b);
    await b.evaluate('void (window.oldMatch = playmesh.match)');
    await a.reload();
    await until(b, 'playmesh.match !== oldMatch');
    await untilPlaying(a, b);
    await expectAgreement(a, b);

    const [c, d] = await Promise.all([0, 1].map((browser) => open(lab().profile(browser), again)));
    await untilPlaying(c, d);
    await expectAgreement(c, d);
  });

  test('a phone plays against the bot by touch, until a friend opens the link', async () => {
    const phone = await open(lab().profile(0, PHONE), withCode(lanLink, 'PHONE'));
    await phone.getByRole('button', { name: 'Play against a bot' }).tap();
    await until(phone, 'playmesh.match?.confirmedTicks > 0');
    await expectJump(phone, phone, () => phone.locator('[data-button=jump]').tap());

    const seat = await seatOf(phone);
    await untilRacing(phone);
    await until(phone, `${jelly(1 - seat)}.x > 5`);
    const touch = await phone.context().newCDPSession(phone);
    const { x, y } = (await phone.locator('[data-button=right]').boundingBox())!;
    await touch.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [{ x: x + 40, y: y + 40 }] });
    await until(phone, `${jelly(seat)}.x > 4`);
    await touch.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    await until(phone, `${jelly(seat)}.vx === 0`);

    const friend = await open(lab().profile(1), withCode(link, 'PHONE'));
    await untilPlaying(friend, phone);
    await until(phone, `playmesh.match.roster.some(({ peer }) => peer === '${await peerId(friend)}')`);
    await expectAgreement(phone, friend);
  });

  test('a gamepad plays', async () => {
    const profile = await lab().profile(0);
    await profile.addInitScript(`window.pad = { axes: [0, 0], buttons: [{ pressed: false }] };
      navigator.getGamepads = () => [null, pad];`);
    const page = await open(profile, withCode(link, 'PAD'));
    await page.getByRole('button', { name: 'Play against a bot' }).press('Enter');
    await until(page, 'playmesh.match?.confirmedTicks > 0');
    await page.evaluate(`playmesh.match.on('confirmed', ({ inputs }) => (window.own = { ...inputs[playmesh.match.seat] }));
      pad.axes[0] = -1;
      pad.buttons[0].pressed = true;`);
    await until(page, 'window.own?.jump');
    expect(await page.evaluate('own')).toEqual({ move: -1, jump: true });
  });

  test('a hub that cannot be reached is reported in the page, with a way on', async () => {
    const profile = await lab().profile(0);
    await profile.addInitScript(`if (location.search && !sessionStorage.wasCut) {
      sessionStorage.wasCut = 'yes';
      window.WebSocket = class extends WebSocket { constructor(url) { super(url); this.close(); } };
    }`);
    const page = await open(profile, withCode(link, 'CUT'));
    expect(await page.getByRole('alert').textContent()).toMatch(/hub/);
    await page.getByRole('button', { name: 'Try again' }).click();
    await page.getByText('Waiting for 1 more').waitFor();
  });
});
