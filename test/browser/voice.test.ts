// Push-to-talk in the platformer, with Chromium's fake microphone, which beeps.
import { expect, test } from 'vitest';
import { open, PHONE, untilPlaying, withCode } from '../support/browser-match.js';
import { describeInBrowsers, sharedServer } from '../support/browser.js';
import { until } from '../support/loopback.js';

/** Counts requests for the microphone, and measures the sound that has come in by any connection. */
function spy() {
  const connections = [];
  window.RTCPeerConnection = class extends RTCPeerConnection {
    constructor(configuration) {
      super(configuration);
      connections.push(this);
    }
  };
  window.energy = async () => {
    const reports = await Promise.all(connections.map((connection) => connection.getStats()));
    const inbound = reports.flatMap((report) => [...report.values()]).filter(({ type }) => type === 'inbound-rtp');
    return inbound.reduce((sum, { totalAudioEnergy = 0 }) => sum + totalAudioEnergy, 0);
  };
  window.asked = 0;
  const devices = navigator.mediaDevices;
  const ask = devices?.getUserMedia.bind(devices);
  if (ask) devices.getUserMedia = (wanted) => (window.asked++, ask(wanted));
}

/** Over this long, the fake microphone beeps several times. */
async function energyGained(page, ms = 1500) {
  const before = await page.evaluate('energy()');
  await page.waitForTimeout(ms);
  return (await page.evaluate('energy()')) - before;
}

describeInBrowsers('push-to-talk', (lab) => {
  const server = sharedServer();

  async function join(processNumber, link, options) {
    // The shell cannot grant or refuse a microphone.
    const profile = await lab().profile(`whole${processNumber}`, options);
    await profile.addInitScript(spy);
    return open(profile, link);
  }

  test('sound arrives only while the key or the button is held', async () => {
    const [link, permissions] = [withCode(server.link, 'TALK'), ['microphone']];
    const [desk, phone] = await Promise.all([join(0, link, { permissions }), join(1, link, { ...PHONE, permissions })]);
    await untilPlaying(desk, phone);
    await phone.touchscreen.tap(180, 300);
    expect([await energyGained(phone), await desk.evaluate('asked')]).toEqual([0, 0]);

    await desk.keyboard.down('v');
    await Promise.all([desk.getByText('You are talking').waitFor(), phone.getByText('is talking').waitFor()]);
    await until(async () => expect(await energyGained(phone, 500)).toBeGreaterThan(0.001));
    await desk.keyboard.up('v');
    await phone.getByText('is talking').waitFor({ state: 'detached' });
    await until(async () => expect(await energyGained(phone)).toBeLessThan(1e-6));
    expect([await desk.evaluate('energy()'), await phone.evaluate('asked')]).toEqual([0, 0]);

    const { x, y } = await phone.getByRole('button', { name: 'to talk' }).boundingBox();
    const touch = await phone.context().newCDPSession(phone);
    await touch.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [{ x: x + 30, y: y + 20 }] });
    await until(async () => expect(await energyGained(desk, 500)).toBeGreaterThan(0.001));
    await touch.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    await desk.getByText('is talking').waitFor({ state: 'detached' });

    await phone.reload();
    await untilPlaying(desk, phone);
    await phone.touchscreen.tap(180, 300);
    await desk.keyboard.down('v');
    await until(async () => expect(await energyGained(phone, 500)).toBeGreaterThan(0.001));
    expect(await desk.evaluate('asked')).toBe(1);
  });

  test('a refused microphone, and a page on plain HTTP, are explained', async () => {
    const links = [server.link, server.lanLink].map((link) => withCode(link, 'MUTE'));
    const [refused, plain] = await Promise.all(links.map((link, number) => join(number, link, { permissions: [] })));
    await untilPlaying(refused, plain);
    for (const page of [refused, plain]) await page.keyboard.press('v');
    await refused.getByText('The microphone is blocked').waitFor();
    await plain.getByText('only on HTTPS or localhost').waitFor();
  });
});
