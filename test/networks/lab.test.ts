// Chromium, Firefox and Node peers behind real NATs, with a real hub and coturn.
import { afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { HUB_URL } from '../support/nat-lab.js';
import { TURN_ADDRESS } from '../support/nat-network.js';
import { carrierOf, startStreams } from '../support/nat-paths.js';
import { describeBehindNats } from '../support/nat-suite.js';

const AGREED_TICKS = 30;

const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 50 });
const askAll = (sides, name) => Promise.all(sides.map(({ actor }) => actor.call(name)));
const play = (sides, code) => Promise.all(sides.map(({ actor }, script) => actor.call('play', script, { code })));

describeBehindNats('peers behind NATs', (suite) => {
  let lab;
  const all = {};

  async function side(runtime, home = lab.internet.addHome()) {
    return { home, actor: await (runtime === 'bare node' ? lab.startBareNode(home) : lab.start(runtime, home)) };
  }

  /** Both by what the routers count, and by what the peers say. */
  async function untilPath(sides, path) {
    await until(async () => expect(await carrierOf(lab, sides)).toBe(path));
    await until(async () => expect(await askAll(sides, 'links')).toMatchObject([[{ path }], [{ path }]]));
  }

  /** Over some ticks yet to come. Each sum depends on the whole match up to its tick. */
  async function expectAgreement(sides) {
    const ticks = AGREED_TICKS + Math.max(...(await askAll(sides, 'match')).map(({ sums }) => sums.length));
    const [first, second] = await until(async () => {
      const matches = await askAll(sides, 'match');
      for (const { sums } of matches) expect(sums.length).toBeGreaterThanOrEqual(ticks);
      return matches;
    });
    const latest = ({ sums }) => sums.slice(ticks - AGREED_TICKS, ticks);
    expect(new Set(latest(first)).size).toBe(AGREED_TICKS);
    expect(latest(second)).toEqual(latest(first));
    expect([...first.mishaps, ...second.mishaps]).toEqual([]);
  }

  async function expectExit({ actor }) {
    expect(await actor.stop(), 'It failed, or lingered').toBe(0);
  }

  beforeAll(async () => {
    ({ lab } = suite);
    await Promise.all(['chromium', 'firefox', 'node'].map(async (runtime) => (all[runtime] = await side(runtime))));
  });
  afterEach(async () => {
    await askAll(Object.values(all), 'leave');
    for (const { home } of Object.values(all)) home.setNat('ordinary');
    expect(Object.values(all).map(({ actor }) => actor.complaints)).toEqual(['', '', '']);
  });

  test.each([
    ['chromium', 'firefox'],
    ['chromium', 'node'],
    ['firefox', 'node'],
  ])('%s plays %s over a direct path', async (one, other) => {
    const sides = [all[one], all[other]];
    await startStreams(sides);
    await play(sides, `${one} ${other}`);
    await untilPath(sides, 'direct');
    await expectAgreement(sides);
  });

  test.each(['chromium', 'firefox'])(
    "behind symmetric NATs, %s reaches Node through coturn, with the hub's credentials",
    async (browser) => {
      const sides = [all[browser], all.node];
      for (const { home } of sides) home.setNat('symmetric');
      await startStreams(sides);
      await untilPath(sides, 'turn');
    },
  );

  test.each([
    ['chromium', 'firefox'],
    ['firefox', 'chromium'],
  ])('a relay-only %s shows %s no address of its own', async (hidden, other) => {
    const sides = [{ ...all[hidden], options: { relayOnly: true } }, all[other]];
    await startStreams(sides);
    await untilPath(sides, 'turn');
    const told = (await all[other].actor.call('signals')).join('\n');
    expect(new Set(told.match(/\d+\.\d+\.\d+\.\d+|\S+\.local/g))).toEqual(new Set([TURN_ADDRESS, '0.0.0.0']));
    expect(all[hidden].home.sentBytes().direct).toBe(0);
  });

  test('a Node peer with a udpPort open in its firewall is reached directly from behind a symmetric NAT', async () => {
    const server = { ...(await side('node')), options: { udpPort: 4000 } };
    onTestFinished(() => server.actor.stop());
    server.home.setNat('ordinary', [4000, 4001]);
    for (const client of [all.node, all.chromium]) {
      client.home.setNat('symmetric');
      await startStreams([server, client]);
      await untilPath([server, client], 'direct');
    }
  });

  test('two Node peers take the nearer of two addresses, which here is IPv6', async () => {
    const place = lab.internet.addServer('fd00:1::1');
    const sides = await Promise.all([side('node', place), side('node', place)]);
    onTestFinished(() => Promise.all(sides.map(({ actor }) => actor.stop())));
    await startStreams(sides);
    await until(async () =>
      expect(await askAll(sides, 'links')).toMatchObject([[{ path: 'direct' }], [{ path: 'direct' }]]),
    );
    const received = async () => (await askAll(sides, 'traffic')).reduce((sum, each) => sum + each.received, 0);
    const [before, receivedBefore] = [place.udpDatagrams(), await received()];
    await until(async () => expect(await received()).toBeGreaterThan(receivedBefore + 50));
    const after = place.udpDatagrams();
    expect(after.ipv6 - before.ipv6).toBeGreaterThan(5 * (1 + after.ipv4 - before.ipv4));
  });

  test('a peer whose address changes in mid-match keeps its seat, and messages arrive once and in order', async () => {
    const sides = [await side('node'), all.node];
    onTestFinished(() => sides[0].actor.stop());
    await startStreams(sides);
    await play(sides, 'move');
    await untilPath(sides, 'direct');
    const seats = async () => (await askAll(sides, 'match')).map(({ seat }) => seat);
    const before = await seats();

    sides[0].home.move();
    await untilPath(sides, 'direct');
    await expectAgreement(sides);
    expect(await seats()).toEqual(before);
    await askAll(sides, 'stopStream');
    await until(async () => {
      const [moved, other] = await askAll(sides, 'traffic');
      expect([moved.received, other.received]).toEqual([other.sent, moved.sent]);
      expect([moved.misplaced, other.misplaced]).toEqual([0, 0]);
    });
  });

  test('without node-datachannel, Node peers use UDP and browsers the relay, and one warning says so', async () => {
    const bare = await side('bare node');
    await startStreams([bare, all.node]);
    await untilPath([bare, all.node], 'direct');
    expect(bare.actor.complaints).toBe('');
    for (const browser of [all.chromium, all.firefox]) {
      await startStreams([bare, browser]);
      await untilPath([bare, browser], 'hub-relay');
    }
    expect(bare.actor.complaints.match(/npm install node-datachannel/g)).toHaveLength(1);
    await expectExit(bare);
  });

  test('a Node peer that closes with pipes of both kinds open exits by itself', async () => {
    const closing = await side('node');
    const id = await closing.actor.call('join', HUB_URL);
    for (const { actor } of [all.node, all.chromium]) {
      await actor.call('join', HUB_URL);
      await actor.call('stream', id);
    }
    await until(async () =>
      expect(await closing.actor.call('links')).toMatchObject([{ path: 'direct' }, { path: 'direct' }]),
    );
    await expectExit(closing);
  });

  test.each(['node', 'chromium'])('a Node peer that closes in mid-dial to %s exits by itself', async (other) => {
    const closing = await side('node');
    // Its STUN queries and its probes all go unanswered, so the dial is still under way.
    closing.home.setNat('udp-blocked');
    await startStreams([closing, all[other]]);
    await until(() => expect(closing.home.sentBytes().blocked).toBeGreaterThan(0));
    await expectExit(closing);
  });
});
