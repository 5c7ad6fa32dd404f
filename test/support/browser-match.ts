// Questions about the match in an example's page, which exposes it as `window.playmesh`.
import type { BrowserContext, Page } from 'playwright-core';
import { expect } from 'vitest';
import type { Lab } from './browser.js';

const AGREED_TICKS = 30;
const MAX_SPLITS = 2;
/** A desync becomes a fault of the page, so that its repair cannot pass for the end of a split. */
const WATCH_FOR_RESYNC = `{
  window.hasResynced = false;
  playmesh.match.on('resync', () => (hasResynced = true));
  void playmesh.match.on('desync', ({ paths }) => reportError(new Error('Desync in ' + paths)));
}`;

export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

export const withCode = (link: string, code: string) => link.replace('PLAY', code);
export const seatOf = (page: Page) => page.evaluate<number>('playmesh.match.seat');

/** Waits for an expression in the page to be true. */
export async function until(page: Page, expression: string) {
  await page.waitForFunction(expression, undefined, { polling: 25 });
}

export async function open(profile: BrowserContext | Promise<BrowserContext>, link: string) {
  const page = await (await profile).newPage();
  await page.goto(link);
  return page;
}

export function openInTwoBrowsers(lab: Lab, link: string) {
  return Promise.all([0, 1].map((browser) => open(lab.profile(browser), link)));
}

export async function untilPlaying(...pages: Page[]) {
  const expression = `window.playmesh?.match?.confirmedTicks > 0 && playmesh.match.roster.length === ${pages.length}`;
  await Promise.all(pages.map((page) => until(page, expression)));
}

export async function untilPath(path: 'direct' | 'hub-relay', ...pages: Page[]) {
  const expression = `playmesh.peer.links().length > 0 && playmesh.peer.links().every(({ path }) => path === '${path}')`;
  await Promise.all(pages.map((page) => until(page, expression)));
}

export async function peerId(page: Page) {
  await until(page, 'window.playmesh?.peer');
  return page.evaluate<string>('playmesh.peer.id');
}

/**
 * A page that stalls for a second is dropped, and then takes over the others' timeline. It never sees the ticks between,
 * and its own are void. So a check that fails is made again if there was such a split, and only then.
 */
export async function despiteSplits(pages: Page[], check: () => Promise<void>) {
  for (let splits = 0; ; splits++) {
    await Promise.all(pages.map((page) => page.evaluate(WATCH_FOR_RESYNC)));
    try {
      return await check();
    } catch (failure) {
      if (splits === MAX_SPLITS) throw failure;
      await Promise.any(pages.map((page) => until(page, 'hasResynced'))).catch(() => Promise.reject(failure));
    }
  }
}

export const expectAgreement = (...pages: Page[]) => despiteSplits(pages, () => expectSameHashes(pages));

/** Compares the pages' hashes over some ticks yet to come. Each hash covers the whole match up to its tick. */
async function expectSameHashes(pages: Page[]) {
  const record = `(() => {
    const { match } = playmesh;
    const hashes = (window.hashes = []);
    match.on('confirmed', ({ tick }) => (hashes[tick] = match.stats.confirmedHash));
    return match.confirmedTicks;
  })()`;
  const from = Math.max(...(await Promise.all(pages.map((page) => page.evaluate<number>(record)))));
  const [first, ...others] = await Promise.all(
    pages.map(async (page) => {
      await until(page, `hashes.length >= ${from + AGREED_TICKS}`);
      return page.evaluate<number[]>(`hashes.slice(${from}, ${from + AGREED_TICKS})`);
    }),
  );
  expect(new Set(first).size).toBe(AGREED_TICKS);
  for (const hashes of others) expect(hashes).toEqual(first);
}
