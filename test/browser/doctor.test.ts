// The doctor's page, served by `npm start`.
import { expect, test } from 'vitest';
import { open } from '../support/browser-match.js';
import { describeInBrowsers, sharedServer } from '../support/browser.js';

describeInBrowsers("the doctor's page", (lab) => {
  test('finds nothing broken on this machine, copies its report, and notices a browser without WebRTC', async () => {
    const { link, lanLink } = sharedServer();
    const profile = await lab().profile(0, { permissions: ['clipboard-read', 'clipboard-write'] });
    const page = await open(profile, new URL('/', link).href);
    await page.getByText('Trouble connecting?').click();
    await page.getByText('Copy the report').click();
    await page.getByText('Copied').waitFor();
    expect(await page.evaluate('navigator.clipboard.readText()')).toMatch(/STUN answers.*no TURN server.*Play works/s);

    await profile.addInitScript('delete window.RTCPeerConnection');
    await page.goto(new URL('/playmesh/doctor', lanLink).href);
    await page.getByText('WebRTC is off here').waitFor();
  });
});
