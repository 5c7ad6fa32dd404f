// The hub's budgets and deadlines, in virtual time and on sockets that the test holds.
import { setImmediate } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { Random } from '../../src/base/random.js';
import { HubCore } from '../../src/hub/hub.js';
import { DEFAULT_LIMITS } from '../../src/hub/limits.js';
import { nodeEd25519 } from '../../src/platform/node/crypto.js';
import { Machine } from '../../src/sim/machine.js';
import { Scheduler } from '../../src/sim/scheduler.js';
import { decode, encode } from '../../src/wire/codec.js';
import { FromHub, ToHub } from '../../src/wire/hub-protocol.js';
import { helloFor } from '../support/hello.js';
import { range } from '../support/messages.js';

function setUp(limits = {}) {
  const scheduler = new Scheduler();
  const machine = new Machine(scheduler, 0, new Random().seed(1), 0, Infinity);
  const env = Object.assign(machine, {
    randomBytes: (length) => machine.random.bytes(length),
    dateMs: () => Math.floor(scheduler.nowMs),
    ed25519: nodeEd25519,
    shelf: new Map(),
  });
  const hub = new HubCore(env, { ...DEFAULT_LIMITS, ...limits });
  async function join(address?, earlier?) {
    const client = {
      bufferedBytes: 0,
      closed: false,
      messages: [],
      send: (bytes) => client.messages.push(decode(FromHub, bytes)),
      close: () => (client.closed = true),
    };
    const events = hub.accept(client, address);
    const say = (message) => events.message(encode(ToHub, message));
    if (!client.closed) say({ ...(await helloFor(client.messages.shift().nonce)), earlier });
    await setImmediate();
    const { certificate } = client.messages[0];
    const relay = (to) => say({ type: 'relay', peer: to.id, envelope: new Uint8Array(936) });
    return Object.assign(client, { say, relay, events, certificate, id: certificate?.id });
  }
  function run(ms) {
    let over = false;
    scheduler.after(ms, () => (over = true));
    while (!over) scheduler.runNext();
  }
  return { hub, join, run };
}

const relayed = ({ messages }) => messages.splice(0).filter(({ type }) => type === 'relay');

test.each([
  [{ relayBytesPerSecondPerPeer: 50_000 }, 100],
  [{ relayBytesPerSecond: 50_000 }, 50],
])('the relay keeps to %j', async (limits, packetsPerSecond) => {
  const { join, run } = setUp(limits);
  const [a, b] = [await join(), await join()];
  for (const step of range(1200)) {
    // The first seconds spend what was saved up.
    if (step === 200) [a, b].forEach(relayed);
    a.relay(b);
    b.relay(a);
    run(10);
  }
  const perSecond = [a, b].flatMap(relayed).length / 10;
  expect(perSecond / packetsPerSecond).toBeCloseTo(1, 1);
});

test('a relayed packet names its true sender, and is dropped for a receiver that is behind', async () => {
  const { hub, join } = setUp();
  const [a, b] = [await join(), await join()];
  a.relay(b);
  b.bufferedBytes = 300_000;
  a.relay(b);
  expect([relayed(b), hub.stats.dropped.overLimit]).toMatchObject([[{ peer: a.id }], 1]);
});

test('a peer that answers pings stays, and a silent one goes', async () => {
  const { join, run } = setUp();
  const [lively, silent] = [await join(), await join()];
  for (let second = 0; second < 26; second++) {
    run(1000);
    for (const { type, token } of lively.messages.splice(0)) if (type === 'ping') lively.say({ type: 'pong', token });
  }
  expect([lively.closed, silent.closed]).toEqual([false, true]);
});

test('a peer that missed a message because it was not reading is cut off, even if it then catches up', async () => {
  const { join, run } = setUp();
  const client = await join();
  client.bufferedBytes = 3_000_000;
  client.relay({ id: '00'.repeat(16) });
  client.bufferedBytes = 0;
  run(6000);
  expect(client.closed).toBe(true);
});

test('a flood of requests closes the socket, and a flood of pongs, which others can cause, does not', async () => {
  const { join } = setUp();
  const [asking, answering] = [await join(), await join()];
  for (const request of range(1000)) {
    asking.say({ type: 'release', request, ended: false });
    answering.say({ type: 'pong', token: request });
  }
  expect([asking.closed, answering.closed]).toEqual([true, false]);
});

test('a thousand peers come and go through ten places, and leave them all free', async () => {
  const { hub, join } = setUp({ peers: 10 });
  for (let round = 0; round < 100; round++) {
    const clients = await Promise.all(range(11).map(() => join()));
    expect(clients.map(({ closed }) => closed)).toEqual([...Array(10).fill(false), true]);
    for (const { events } of clients) events.close();
  }
  expect(hub.stats.peers).toBe(0);
});

describe('new ids are rationed', () => {
  const admitted = async (count, joinOne) =>
    (await Promise.all(range(count).map(joinOne))).filter(({ closed }) => !closed).length;

  test("by address, the hub's own machine aside, and the ration grows back", async () => {
    const { join, run } = setUp({ newIdsPerHourPerAddress: 4 });
    const counts = [];
    for (const address of ['one', 'another', undefined]) counts.push(await admitted(6, () => join(address)));
    run(1_801_000);
    expect([...counts, await admitted(6, () => join('one'))]).toEqual([4, 4, 6, 2]);
  });

  test('in all, and a peer that comes back needs none', async () => {
    const { join } = setUp({ newIdsPerHour: 3 });
    const first = await join('one');
    expect(await admitted(6, (number) => join(`address ${number}`))).toBe(2);
    expect((await join('late')).messages).toEqual([{ type: 'dismissed', reason: 'rationed' }]);
    expect((await join('one', first.certificate)).id).toBe(first.id);
  });
});
