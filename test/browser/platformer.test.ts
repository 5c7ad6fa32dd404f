// The platformer in real browsers, served by `npm start`.
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { Phase } from '../../examples/platformer/rules/schema.js';
import {
  despiteSplits,
  expectAgreement,
  open,
  openInTwoBrowsers,
  peerId,
  PHONE,
  seatOf,
  until,
  untilPath,
  untilPlaying,
  withCode,
} from '../support/browser-match.js';
import { openPlainTab } from '../support/browser-tab.js';
import { describeInBrowsers, sharedServer } from '../support/browser.js';

/** How long the second of two immediate timers takes. */
const TIMER_WAIT_MS = `new Promise((resolve) => setTimeout(() => {
  const from = performance.now();
  setTimeout(() => resolve(performance.now() - from), 10);
}, 10))`;
/** At how many separate moments the next 60 ticks are confirmed. On throttled timers they would come in bursts. */
const TICKING_MOMENTS = `new Promise((resolve) => {
  const times = [];
  const stop = playmesh.match.on('confirmed', () => {
    if (times.push(performance.now()) < 60) return;
    stop();
    resolve(times.filter((time, index) => time - times[index - 1] > 5).length);
  });
})`;

const jelly = (seat: number | string) => `playmesh.match.state.jellies.row(${seat})`;
const untilRacing = (page: Page) => until(page, `playmesh.match.state.phase === ${Phase.race}`);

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
  await despiteSplits([player, watcher], async () => {
    await until(player, `${jelly(seat)}.grounded && ${jelly(seat)}.respawnTicks === 0`);
    await watcher.evaluate(`window.jumped = false;
    playmesh.match.on('confirmed', ({ inputs }) => (window.jumped ||= inputs[${seat}].jump));`);
    await press();
    await until(watcher, 'jumped || hasResynced');
    expect(await watcher.evaluate('jumped')).toBe(true);
  });
}

describeInBrowsers('the platformer', (lab) => {
  const { link, lanLink } = sharedServer();

  test('two browsers play over a direct link, agree, and go on when the hub is killed', async () => {
    const server = await lab().serve();
    const pages = await openInTwoBrowsers(lab(), server.link);
    const [a, b] = pages;
    await untilPlaying(a, b);
    await untilPath('direct', a, b);
    await a.getByRole('button', { name: /^Devtools direct \d+ ms$/ }).click();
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
    await untilPath('hub-relay', ...pages);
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
    await host.getByLabel('Scores').getByText('<b>Pip</b>').waitFor();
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

    await duplicate.getByRole('button', { name: 'Leave' }).click();
    await untilPlaying(first, second);
    await expectAgreement(first, second);
  });

  test('a reloaded page returns to its seat, which shows as away meanwhile', async () => {
    const [a, b] = await openInTwoBrowsers(lab(), withCode(link, 'AGAIN'));
    await untilPlaying(a, b);
    const [seat, id] = [await seatOf(a), await peerId(a)];
    const expectBack = async () => {
      await untilPlaying(a, b);
      await until(b, `!${jelly(seat)}.isAway`);
      expect(await seatOf(a)).toBe(seat);
      for (const page of [a, b]) {
        const seats = `playmesh.match.roster.filter(({ peer }) => peer === '${id}').map(({ seat }) => seat)`;
        expect(await page.evaluate(seats)).toEqual([seat]);
      }
      await expectJump(a, b, () => a.keyboard.press('Space'));
      await expectAgreement(a, b);
    };
    await b.evaluate(
      `window.firstMatch = playmesh.match; playmesh.match.on('leave', () => (window.hasLeft = true)); 0`,
    );
    await a.reload();
    await expectBack();

    await a.goto(new URL('/', link).href);
    await b.getByLabel('Scores').getByText('away').waitFor();
    await a.goto(withCode(link, 'AGAIN'));
    await expectBack();
    expect(await b.evaluate('[playmesh.match === firstMatch, window.hasLeft]')).toEqual([true, undefined]);
  });

  test('latecomers take the free seats, and one too many is offered to watch', async () => {
    const full = withCode(link, 'FULL');
    const players = await openInTwoBrowsers(lab(), full);
    await untilPlaying(...players);
    players.push(...(await openInTwoBrowsers(lab(), full)));
    await untilPlaying(...players);

    const spectator = await open(lab().profile(0), full);
    await spectator.getByRole('button', { name: 'Watch' }).click();
    await until(spectator, 'window.playmesh?.match?.confirmedTicks > 0');
    expect([await seatOf(spectator), spectator.url()]).toEqual([-1, `${full}&watch`]);
    await expectAgreement(...players, spectator);
    await players[0].getByRole('button', { name: 'Invite' }).click();
    expect(await players[0].getByLabel('Link to watch').inputValue()).toContain('?code=FULL&watch');
  });

  test('a hidden tab keeps ticking, though its own timers are throttled', async () => {
    const visible = await open(lab().profile(0), withCode(link, 'HIDE'));
    const tab = await openPlainTab(await lab().browser('whole'), withCode(link, 'HIDE'));
    try {
      const eventually = (expression: string) => expect.poll(() => tab.evaluate(expression), { timeout: 30_000 });
      await eventually('playmesh.match.confirmedTicks > 0').toBe(true);
      await tab.hide();
      await eventually('document.hidden').toBe(true);
      await eventually(`(${TIMER_WAIT_MS}).then((ms) => ms > 500)`).toBe(true);

      const seat = await tab.evaluate<number>('playmesh.match.seat');
      const ticks = await visible.evaluate<number>('playmesh.match.confirmedTicks');
      await until(visible, `playmesh.match.confirmedTicks > ${ticks + 90} && !${jelly(seat!)}.isAway`);

      // Alone, the tab gets no packets that could wake it, so only a timer can.
      await visible.getByRole('button', { name: 'Leave' }).click();
      await eventually('playmesh.match.roster.length').toBe(1);
      await eventually(`(${TICKING_MOMENTS}).then((moments) => moments > 30)`).toBe(true);
      expect(await tab.evaluate('document.hidden')).toBe(true);
    } finally {
      await tab.close();
    }
  });

  test('two play on one keyboard, with no hub', async () => {
    const page = await open(lab().profile(0), new URL('./', link).href);
    await page.getByRole('link', { name: 'Two on a keyboard' }).click();
    await until(page, 'window.playmesh?.match?.confirmedTicks > 0');
    await page.evaluate(
      `void playmesh.match.on('confirmed', ({ inputs }) => (window.moves = [inputs[0].move, inputs[1].move]))`,
    );
    await page.keyboard.down('KeyA');
    await page.keyboard.down('ArrowRight');
    await until(page, `String(window.moves) === '-1,1'`);
    expect(await page.evaluate('[playmesh.peer, playmesh.match.seats]')).toEqual([undefined, [0, 1]]);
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
