// The arena in real browsers, served by `npm start`: on its dedicated server, and in a tab that reloads and closes.
import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { open, PHONE, until } from '../support/browser-match.js';
import { describeInBrowsers } from '../support/browser.js';

const OWN = 'playmesh.room.state.fighters.row(playmesh.room.seat)';

const seatOf = (page: Page) => page.evaluate<number>('playmesh.room.seat');
const hosts = (page: Page) => page.evaluate<boolean>('playmesh.room.host === playmesh.peer.id');
const untilSeated = (count: number, ...pages: Page[]) =>
  Promise.all(pages.map((page) => until(page, `window.playmesh?.room?.roster.length === ${count}`)));

/** Waits for the host to confirm that this page's player did something, while `act` keeps trying. */
async function expectConfirmed(page: Page, name: string, act: () => Promise<unknown>) {
  await page.evaluate(`window.done = false; playmesh.room.on('effectConfirmed', ({ name, data }) => {
    done ||= name === '${name}' && data.id === playmesh.room.seat;
  })`);
  await expect.poll(() => act().then(() => page.evaluate('done')), { timeout: 20_000, interval: 200 }).toBe(true);
}

const expectToShoot = (page: Page) => expectConfirmed(page, 'shot', () => page.mouse.click(400, 200));

async function invitationOf(page: Page) {
  await page.getByRole('button', { name: 'Invite' }).click();
  const link = await page.getByLabel('Link to share').inputValue();
  await page.getByRole('button', { name: 'Back to the game' }).click();
  return link;
}

describeInBrowsers('the arena', (lab) => {
  let origin: string;
  let server: Awaited<ReturnType<ReturnType<typeof lab>['serve']>>;
  beforeAll(async () => {
    server = await lab().serve();
    ({ origin } = new URL(server.link));
  });

  test('a hosting tab reloads into its seat, and when the host is closed the others play on', async () => {
    const first = await open(lab().profile(0), `${origin}/arena/`);
    await first.getByRole('button', { name: 'Host in this tab' }).click();
    await first.getByText('You host').waitFor();
    // With nobody to take over, it hosts anew rather than have the server do so.
    await first.reload();
    await first.getByText('You host').waitFor();
    const link = await invitationOf(first);
    const pages = [first, await open(lab().profile(0), link), await open(lab().profile(0), link)];
    await untilSeated(3, ...pages);
    await pages[1].getByText('Cherry hosts').waitFor();
    for (const page of pages) await until(page, 'playmesh.room.standby');

    await first.reload();
    await untilSeated(3, first);
    expect([await seatOf(first), await hosts(first)]).toEqual([0, false]);
    const [heir, other] = (await hosts(pages[1])) ? [pages[1], pages[2]] : [pages[2], pages[1]];
    const heirSeat = await seatOf(heir);
    await expectToShoot(first);
    for (const page of [first, other]) {
      await until(page, 'playmesh.room.standby && playmesh.room.standby !== playmesh.room.host');
      // The news of the reload would pass for that of the closing.
      await page.getByText('The host has gone.').waitFor({ state: 'hidden' });
    }

    await heir.close();
    await Promise.all([first, other].map((page) => page.getByText('The host has gone.').waitFor()));
    expect([await hosts(first), await hosts(other)].sort()).toEqual([false, true]);
    for (const page of [first, other]) {
      await until(page, `playmesh.room.state.scores.isAway[${heirSeat}]`);
      await expectToShoot(page);
    }
  });

  test('a desktop and a phone play on the dedicated server, and are told when it stops', async () => {
    const desktop = await open(lab().profile(0), origin);
    await desktop.getByRole('link', { name: 'Jelly Zap' }).click();
    await desktop.getByRole('button', { name: 'On the server' }).click();
    const phone = await open(lab().profile(0, PHONE), await invitationOf(desktop));
    await untilSeated(2, desktop, phone);
    for (const page of [desktop, phone]) await page.getByText('The server hosts').waitFor();

    await desktop.keyboard.down('KeyD');
    await until(desktop, `${OWN}.vx > 0.05`);
    await expectToShoot(desktop);
    await expectConfirmed(desktop, 'sensor', () => desktop.keyboard.press('KeyE'));

    await expectConfirmed(phone, 'cloak', () => phone.getByText('Cloak').tap());
    const touch = await phone.context().newCDPSession(phone);
    const thumbs = (type, y) =>
      touch.send('Input.dispatchTouchEvent', { type, touchPoints: [80, 280].map((x, id) => ({ id, x, y })) });
    await thumbs('touchStart', 560);
    await expectConfirmed(phone, 'shot', () => thumbs('touchMove', 510));
    await until(phone, `${OWN}.vy < -0.05 && Math.abs(${OWN}.aim + Math.PI / 2) < 0.05`);

    await phone.reload();
    await untilSeated(2, phone);
    expect(await seatOf(phone)).toBe(1);

    expect(await server.stop()).toBe(0);
    expect(server.output.stderr).toBe('');
    for (const page of [desktop, phone]) await page.getByText('The room is lost').waitFor();
  });
});
