// The platformer's "Quick match" in real browsers.
import { expect, test } from 'vitest';
import { expectAgreement, open, untilPlaying } from '../support/browser-match.js';
import { describeInBrowsers, sharedServer } from '../support/browser.js';

describeInBrowsers('quick match', (lab) => {
  test('four browsers press the button and end in two matches, which a reload returns to', async () => {
    const menu = sharedServer().link.split('?')[0];
    const pages = await Promise.all([0, 1, 2, 3].map((browser) => open(lab().profile(browser), menu)));
    const press = (page) => page.getByRole('button', { name: 'Quick match' }).click();
    await press(pages[0]);
    await pages[0].getByRole('status').getByText('Nobody else is waiting yet').waitFor();
    await Promise.all(pages.slice(1).map(press));
    await Promise.all(pages.map((page) => page.waitForURL(/code=/)));
    const pairs = [...new Set(pages.map((page) => page.url()))].map((url) =>
      pages.filter((page) => page.url() === url),
    );
    expect(pairs.map(({ length }) => length)).toEqual([2, 2]);
    await Promise.all(pairs.map((pair) => untilPlaying(...pair)));
    await Promise.all(pairs.map((pair) => expectAgreement(...pair)));
    await pairs[0][0].reload();
    await untilPlaying(...pairs[0]);
  });
});
