// UDP pipes on loopback: that they open and carry datagrams, and what they do for an address that is not proven.
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { MAX_DATAGRAM_BYTES } from '../../src/base/env.js';
import { Probe, TAGS } from '../../src/platform/node/udp-format.js';
import { decode, encode } from '../../src/wire/codec.js';
import { until } from '../support/loopback.js';
import { testVectors } from '../support/vectors.js';
import { bareSocket, dialEnd, dialPair, testPipes } from './support.js';

const CHALLENGE = '1112131415161718';
const probeFrom = (role, probe) => Uint8Array.of(TAGS[role], ...encode(Probe, probe));
const readProbe = (datagram) => decode(Probe, datagram.subarray(1));
const naming = (token, port, address = '127.0.0.1') => JSON.stringify({ token, address, port });
const untilOpen = (...ends) => until(() => expect(ends.map(({ opens }) => opens)).toEqual(ends.map(() => 1)));

/** An offering end whose other end the test plays, with the pipe's timers in the test's hands. */
async function loneOffer() {
  const end = dialEnd(testPipes(), { role: 'offer' });
  await until(() => expect(end.signals).toHaveLength(1));
  const { token, port } = JSON.parse(end.signals[0]);
  const witness = await bareSocket();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });

  /** Lets every timer run out. Loopback keeps order, so once the witness is answered, all that was sent has come. */
  async function settle() {
    for (let round = 0; round < 2; round++) {
      const before = witness.received.filter((datagram) => readProbe(datagram).echo).length;
      await witness.send(probeFrom('answer', { token, challenge: CHALLENGE }), port);
      while (witness.received.filter((datagram) => readProbe(datagram).echo).length === before) {
        await new Promise(setImmediate);
      }
      await vi.runAllTimersAsync();
    }
    await new Promise(setImmediate);
  }
  await settle();
  return { end, token, port, settle };
}

afterEach(() => void vi.useRealTimers());

const probeVector = (role, probe) => ({
  value: { token: '0102030405060708', ...probe },
  write: (value) => probeFrom(role, value),
  read: readProbe,
});
testVectors('udp', {
  probe: probeVector('offer', { challenge: CHALLENGE }),
  echo: probeVector('answer', { echo: CHALLENGE }),
});

test('pipes share one socket, and each carries its own datagrams from a buffer that is reused', async () => {
  const shared = testPipes();
  const pairs = [dialPair(shared), dialPair(shared)];
  await untilOpen(...pairs.flat());
  const [first, second] = pairs.map(([offer]) => JSON.parse(offer.signals[0]));
  expect(second).toMatchObject({ address: '127.0.0.1', port: first.port });
  expect(second.token).not.toBe(first.token);

  const buffer = new Uint8Array(MAX_DATAGRAM_BYTES);
  pairs
    .flat()
    .forEach(({ pipe }, index) => [1, buffer.length].forEach((n) => pipe.send(buffer.fill(index).subarray(0, n))));
  const from = (index) => [[index], Array(buffer.length).fill(index)];
  await until(() => expect(pairs.flat().map(({ datagrams }) => datagrams)).toEqual([1, 0, 3, 2].map(from)));
});

test('a probe from an address that was never named opens the pipe, once that address has echoed', async () => {
  const { end, token, port, settle } = await loneOffer();
  const other = await bareSocket();
  await other.send(probeFrom('answer', { token, challenge: CHALLENGE }), port);
  await settle();
  expect(end.opens).toBe(0);
  expect(readProbe(other.received[0]).echo).toBe(CHALLENGE);

  await other.send(probeFrom('answer', { token, echo: readProbe(other.received[0]).challenge }), port);
  await settle();
  expect(end.opens).toBe(1);
  end.pipe.send(Uint8Array.of(7, 8));
  await settle();
  expect([...other.received.at(-1)]).toEqual([TAGS.packet, 7, 8]);
});

test('a datagram without the token gets no answer, and takes no room', async () => {
  const { end, token, port, settle } = await loneOffer();
  const strangers = await Promise.all(Array.from({ length: 20 }, () => bareSocket()));
  const noise = fc.sample(fc.tuple(fc.constantFrom(0, 1, ...Object.values(TAGS)), fc.uint8Array()), {
    seed: 1,
    numRuns: 5,
  });
  for (const stranger of strangers) {
    for (const [tag, rest] of noise) await stranger.send(Uint8Array.of(tag, ...rest), port);
    await stranger.send(new Uint8Array(), port);
    await stranger.send(probeFrom('answer', { token: '00'.repeat(8), challenge: CHALLENGE }), port);
    // Its own probe, come back.
    await stranger.send(probeFrom('offer', { token, challenge: CHALLENGE }), port);
  }
  const friend = await bareSocket();
  await friend.send(probeFrom('answer', { token, challenge: CHALLENGE }), port);
  await settle();
  expect(strangers.flatMap(({ received }) => received)).toEqual([]);
  expect(friend.received).not.toEqual([]);
  expect(end).toMatchObject({ opens: 0, datagrams: [] });
});

test.each([{}, { challenge: CHALLENGE }, { challenge: CHALLENGE, echo: CHALLENGE }])(
  'a source with the token that cannot echo gets at most three times its bytes, for %o',
  async (fields) => {
    const { end, token, port, settle } = await loneOffer();
    const source = await bareSocket();
    const probe = probeFrom('answer', { token, ...fields });
    await source.send(probe, port);
    await settle();
    end.pipe.send(new Uint8Array(1000));
    await settle();
    expect(source.receivedBytes()).toBeGreaterThan(0);
    expect(source.receivedBytes()).toBeLessThanOrEqual(3 * probe.length);
    expect(end.opens).toBe(0);
  },
);

test('a challenge proves only the address that it was sent to', async () => {
  const { end, token, port, settle } = await loneOffer();
  const [asker, other] = [await bareSocket(), await bareSocket()];
  await asker.send(probeFrom('answer', { token }), port);
  await settle();
  await other.send(probeFrom('answer', { token, echo: readProbe(asker.received[0]).challenge }), port);
  await settle();
  expect(end.opens).toBe(0);
});

test('eight named addresses are probed, each within three times its signal, and sixteen are kept in all', async () => {
  const { end, token, port, settle } = await loneOffer();
  const sockets = await Promise.all(Array.from({ length: 24 }, () => bareSocket()));
  const [named, sources] = [sockets.slice(0, 12), sockets.slice(12)];
  for (const each of named) end.pipe.signal(naming(token, each.port));
  await settle();
  for (const each of sources) await each.send(probeFrom('answer', { token }), port);
  await settle();
  expect(named.filter(({ received }) => received.length > 0)).toHaveLength(8);
  for (const each of named) expect(each.receivedBytes()).toBeLessThanOrEqual(3 * naming(token, each.port).length);
  // The witness has the sixteenth.
  expect(sources.filter(({ received }) => received.length > 0)).toHaveLength(7);
});

test('a signal that is malformed, of another dial or for a refused address sends nothing', async () => {
  const { end, token, settle } = await loneOffer();
  const target = await bareSocket();
  const texts = [
    ...fc.sample(fc.oneof(fc.string(), fc.json()), { seed: 1, numRuns: 200 }),
    naming('00'.repeat(8), target.port),
    naming(token, target.port, '0.0.0.0'),
    naming(token, target.port, 'localhost'),
    naming(token, target.port + 65_536),
    naming(token, String(target.port)),
  ];
  for (const text of texts) end.pipe.signal(text);
  await settle();
  expect(target.received).toEqual([]);
  end.pipe.signal(naming(token, target.port));
  await settle();
  expect(target.received).not.toEqual([]);
});

test('a port that is taken closes the pipe, and says so once', async () => {
  const pipes = testPipes({ udpPort: (await bareSocket()).port });
  for (let dial = 0; dial < 2; dial++) {
    const end = dialEnd(pipes, { role: 'offer' });
    await until(() => expect(end.closes).toBe(1));
  }
  expect(pipes.logged).toMatchObject([{ code: 'port-in-use', message: expect.stringContaining('udpPort') }]);
});

test.each(['udp', 'webrtc'])('a relay-only Node peer makes no %s pipe', (transport) => {
  expect(dialEnd(testPipes(), { transport, role: 'offer', relayOnly: true }).pipe).toBeUndefined();
});
