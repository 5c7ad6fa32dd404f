// Media tracks between real browsers behind real NATs.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openMedia } from 'playmesh/media';
import { build } from 'vite';
import { beforeAll, expect, test } from 'vitest';
import { MediaMessage } from '../../src/platform/browser/media-types.js';
import { until } from '../support/loopback.js';
import { describeBehindNats } from '../support/nat-suite.js';
import { withPair } from '../support/peer-pair.js';
import { testVectors, vectorOf } from '../support/vectors.js';

testVectors('media', {
  presence: vectorOf(MediaMessage, { type: 'presence', session: 7, audio: 1, video: 2 }),
  signal: vectorOf(MediaMessage, { type: 'signal', toSession: 7, text: 'o' }),
  leave: vectorOf(MediaMessage, { type: 'leave', session: 7, failed: false }),
});

test('in Node it says that it needs a browser', () =>
  withPair({}, (sim, a) => expect(openMedia(a, 'voice')).rejects.toMatchObject({ code: 'browser-only' })));

describeBehindNats('media', (suite) => {
  let homes, hubWithTurn, hubWithout;

  beforeAll(async () => {
    const { files, lab } = suite;
    const entry = fileURLToPath(new URL('../support/media-page.ts', import.meta.url));
    const lib = { entry, name: 'page', formats: ['iife'], fileName: () => 'page.js' };
    await build({ configFile: false, logLevel: 'error', build: { outDir: files, lib } });
    writeFileSync(join(files, 'index.html'), '<!doctype html><meta charset="utf-8"><script src="page.js"></script>');
    homes = [lab.internet.addHome(), lab.internet.addHome()];
    [hubWithTurn, hubWithout] = await Promise.all([lab.addHub(8081, { files, turn: {} }), lab.addHub(8082, { files })]);
  });

  async function visit(home, hub, options = {}) {
    const page = await suite.page(home);
    await page.goto(hub);
    const run = (expression) => page.evaluate(`page.${expression}`);
    return {
      run,
      id: await run(`join(${JSON.stringify(options)})`),
      list: (...others) => run(`media.setPeers(${JSON.stringify(others.map(({ id }) => id))})`),
      sees: (expression, expected) => until(async () => expect(await run(expression)).toEqual(expected)),
    };
  }

  const pair = (hub, options?) => Promise.all([visit(homes[0], hub, options), visit(homes[1], hub)]);
  const both = (ends, act) => Promise.all(ends.map(act));

  test('tracks are added at both ends at once, removed and added again, all on one connection', async () => {
    const ends = await pair(hubWithout);
    await both(ends, (end) => end.list(...ends));
    await both(ends, (end) => end.run('add("audio")'));
    await both(ends, (end) => end.sees('arriving()', ['audio']));
    await both(ends, (end) => end.run('add("video")'));
    await both(ends, (end) => end.sees('arriving()', ['audio', 'video']));
    // The end that never offers needs a slot made for it.
    const [offering, answering] = ends.toSorted((a, b) => (a.id < b.id ? -1 : 1));
    await answering.run('add("audio")');
    await offering.sees('arriving()', ['audio', 'audio', 'video']);
    await answering.run('remove(0)');
    await offering.sees('arriving()', ['audio', 'video']);
    await answering.run('add("audio")');
    await offering.sees('arriving()', ['audio', 'audio', 'video']);
    await both(ends, (end) => end.sees('states()', ['connected']));

    await answering.run('media.close()');
    await both(ends, (end) => end.sees('states()', ['closed']));
    await both(ends, (end) => end.sees('arriving()', []));
    await answering.run('open()');
    await answering.list(offering);
    await answering.sees('arriving()', ['audio', 'video']);

    await offering.run('peer.close()');
    await both(ends, (end) => end.sees('states()', ['closed', 'closed']));
    await answering.sees('seen.events[0]', 'link-lost');
  });

  test('both ends hear of a connection that fails, and the next try works', async () => {
    const ends = await pair(hubWithout);
    await ends[0].run('spoilNextSignal()');
    await both(ends, (end) => end.list(...ends).then(() => end.run('add("audio")')));
    await both(ends, (end) => end.sees('arriving()', ['audio']));
    await both(ends, (end) => end.sees('seen.events', ['media-failed']));
    await both(ends, (end) => end.sees('states()', ['closed', 'connected']));
  });

  test('a peer that is not listed gets no connection and no signal', async () => {
    const [first, second] = await pair(hubWithout);
    for (const [stranger, shy] of [
      [first, second],
      [second, first],
    ]) {
      await shy.list();
      await both([stranger, shy], (end) => end.run('add("audio")'));
      await stranger.list(shy);
      await shy.sees('peer.links()[0]?.path', 'direct');
      await new Promise((resolve) => setTimeout(resolve, 500));
      await both([stranger, shy], (end) => end.sees('seen.connections.length + page.seen.signals.length', 0));
    }
    await first.list(second);
    await first.sees('arriving()', ['audio', 'audio']);
  });

  test('with relayOnly it goes through TURN, and no signal has an own address', async () => {
    const [hidden, other] = await pair(hubWithTurn, { relayOnly: true });
    await both([hidden, other], (end) => end.list(hidden, other).then(() => end.run('add("audio")')));
    await both([hidden, other], (end) => end.sees('arriving()', ['audio']));
    const told = (await other.run('seen.signals')).join('\n');
    expect(told).toContain('typ relay');
    for (const secret of [homes[0].innerAddress, homes[0].outerAddress, '.local']) expect(told).not.toContain(secret);
    expect((await hidden.run('seen.signals')).join()).toContain(homes[1].outerAddress);
  });

  test('remote play keeps to relayOnly too', async () => {
    const [hidden, guest] = await pair(hubWithTurn, { relayOnly: true });
    await hidden.run('stream("TV")');
    await guest.run('watch("TV")');
    await guest.sees('arriving()', ['video']);
    const told = (await guest.run('seen.signals')).join('\n');
    expect(told).toContain('typ relay');
    for (const secret of [homes[0].innerAddress, homes[0].outerAddress, '.local']) expect(told).not.toContain(secret);
  });

  test('with relayOnly and no TURN it says so', async () => {
    await expect(visit(homes[0], hubWithout, { relayOnly: true })).rejects.toThrow(/Give the hub a TURN server/);
  });
});
