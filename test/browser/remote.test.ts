// Remote play in real browsers: one runs the platformer, and the other sees it, hears it and steers a jelly.
import { expect, test } from 'vitest';
import { open, PHONE, until } from '../support/browser-match.js';
import { describeInBrowsers, sharedServer } from '../support/browser.js';

/** Looks at what the video element has decoded, and keeps the page's connections. */
function spy() {
  window.connections = [];
  window.RTCPeerConnection = class extends RTCPeerConnection {
    constructor(configuration) {
      super(configuration);
      connections.push(this);
    }
  };
  const carryingMedia = () => connections.filter((connection) => connection.getTransceivers().length > 0);
  window.mediaStates = () => carryingMedia().map((connection) => connection.signalingState);
  window.senders = () => carryingMedia().flatMap((connection) => connection.getSenders());
  window.receivers = () => carryingMedia().flatMap((connection) => connection.getReceivers());
  window.energy = async () => {
    const reports = await Promise.all(receivers().map((receiver) => receiver.getStats()));
    const inbound = reports.flatMap((report) => [...report.values()]).filter(({ type }) => type === 'inbound-rtp');
    return inbound.reduce((sum, { totalAudioEnergy = 0 }) => sum + totalAudioEnergy, 0);
  };
  window.pictures = async (count) => {
    const video = document.querySelector('video');
    const brush = new OffscreenCanvas(160, 90).getContext('2d', { willReadFrequently: true });
    let last;
    for (let seen = 0; seen < count;) {
      await new Promise((shown) => video.requestVideoFrameCallback(shown));
      brush.drawImage(video, 0, 0, 160, 90);
      const { data } = brush.getImageData(0, 0, 160, 90);
      // A still picture changes a little too, as the encoder sharpens it.
      if (last && data.every((value, index) => Math.abs(value - last[index]) < 64)) continue;
      last = data;
      seen++;
    }
    return new Set(last).size;
  };
}

describeInBrowsers('remote play', (lab) => {
  const server = sharedServer();

  async function visit(processNumber, link, options) {
    const profile = await lab().profile(processNumber, options);
    await profile.addInitScript(spy);
    return open(profile, link);
  }

  test('the thin tab sees moving frames, hears sound, and moves its jelly in the running tab', async () => {
    const running = await visit(0, new URL('/remote/', server.link).href);
    // Sound needs a gesture.
    await running.getByLabel('Link to share').click();
    const link = await running.getByLabel('Link to share').inputValue();
    const thin = await visit(1, link);
    await thin.locator('video').waitFor();
    const shades = await thin.evaluate('pictures(5)');
    expect(shades).toBeGreaterThan(100);
    expect(await thin.evaluate('receivers().map((receiver) => receiver.jitterBufferTarget)')).toEqual([0, 0]);
    expect(await running.evaluate('senders().map(({ track }) => track.contentHint)')).toEqual(['music', 'motion']);

    await until(running, 'playmesh.match.state.phase === 1');
    const places = () => running.evaluate('[0, 1].map((seat) => playmesh.match.state.jellies.x[seat])');
    const before = await places();
    await thin.keyboard.down('ArrowLeft');
    await until(running, `playmesh.match.state.jellies.x[0] < ${before[0] - 0.5}`);
    await thin.keyboard.up('ArrowLeft');
    expect((await places())[1]).toBe(before[1]);

    await running.evaluate(`window.jumps = 0; playmesh.match.on('effect', ({ name }) => name === 'jump' && jumps++)`);
    const energy = await thin.evaluate('energy()');
    await thin.keyboard.press('Space');
    await until(running, 'jumps === 1');
    // One jump's sound is short enough to be lost in a stall.
    const jumpAndListen = () => thin.keyboard.press('Space').then(() => thin.evaluate('energy()'));
    await expect.poll(jumpAndListen, { timeout: 30_000, interval: 300 }).toBeGreaterThan(energy + 1e-5);
    await thin.evaluate('pictures(5)');

    const phone = await visit(1, link, PHONE);
    await phone.getByText('has no room for another guest').waitFor();
    await thin.evaluate('playmesh.play.close()');
    await running.getByLabel('Link to share').waitFor();
    for (const page of [running, thin]) expect(await page.evaluate('mediaStates()')).toEqual(['closed']);

    await phone.reload();
    await phone.locator('video').waitFor();
    await phone.evaluate('pictures(2)');
    await running.evaluate('window.tracks = senders().flatMap(({ track }) => track ?? []); playmesh.stream.close()');
    await phone.getByText('was ended by its streamer').waitFor();
    expect(await running.evaluate('[...new Set(tracks.map((track) => track.readyState))]')).toEqual(['ended']);
    await phone.reload();
    await phone.getByText('does not exist').waitFor();
  });

  test('no WebRTC, and no path for the media, are explained', async () => {
    const running = await visit(0, new URL('/remote/', server.link).href);
    const link = await running.getByLabel('Link to share').inputValue();
    const join = async (script, complaint) => {
      const profile = await lab().profile(1);
      await profile.addInitScript(script);
      const page = await open(profile, link);
      await page.getByText(complaint).waitFor();
      return page;
    };
    await join('delete window.RTCPeerConnection', 'needs a page with WebRTC');
    // A connection that fails at once stands in for the quarter of a minute that a blocked one takes.
    const failing = 'RTCPeerConnection.prototype.setRemoteDescription = () => Promise.reject(new Error())';
    await join(failing, 'playmesh doctor');
    await until(running, 'playmesh.stream.guests.length === 0');
  });
});
