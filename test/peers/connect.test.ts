// `connect` in Node, against real hubs and against servers that are none.
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { connect, PlaymeshError } from 'playmesh';
import { socketUrlOf } from '../../src/entry/connect-options.js';
import { encode } from '../../src/wire/codec.js';
import { FromHub } from '../../src/wire/hub-protocol.js';
import { temporaryFolder, testHub, testPeer, until } from '../support/loopback.js';
import { collect, numbered, range } from '../support/messages.js';

afterEach(() => vi.useRealTimers());

async function listening(server) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => undefined)));
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

async function webSocketServer() {
  const server = createHttpServer();
  const sockets = new WebSocketServer({ server });
  return { url: await listening(server), accepted: once(sockets, 'connection').then(([socket]) => socket) };
}

const failureOf = (...args) => connect(...args).catch((error) => error);
const fakeTime = () => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });

test.each(['direct', 'hub-relay'])('Node peers exchange messages (%s), and all arrive before a close', async (path) => {
  const { url } = await testHub();
  const a = await testPeer(url, { relayOnly: path === 'hub-relay' });
  const b = await testPeer(`${url.replace('http', 'ws')}/behind/a/proxy/`);
  const [atA, atB] = [collect(a), collect(b)];
  await b.channel('data').send(a.id, numbered(7, 600_000));
  await until(() => expect(atA).toEqual([7]));
  await until(() => expect(a.links()).toMatchObject([{ peer: b.id, path }]));
  for (const number of range(5000)) a.channel('data').send(b.id, numbered(number));
  await a.close();
  expect(atB).toEqual(range(5000));
});

test('peers that share a data folder are one player and two peers', async () => {
  const { url } = await testHub();
  const dataDir = temporaryFolder();
  const peers = [await testPeer(url, { dataDir }), await testPeer(url, { dataDir }), await testPeer(url)];
  expect(peers.map(({ player }) => player === peers[0].player)).toEqual([true, true, false]);
  expect(new Set(peers.map(({ id }) => id)).size).toBe(3);
});

describe('no hub is found', () => {
  test('at a closed port, and the error says what to do', async () => {
    const hub = await testHub();
    await hub.close();
    const error = await failureOf(hub.url);
    expect(error).toBeInstanceOf(PlaymeshError);
    expect(error.code).toBe('hub-unreachable');
    expect(error.message).toContain(new URL(hub.url).host);
    expect(error.message).toContain('npx playmesh hub');
  });

  test.each([
    ['a web server', () => createHttpServer((request, response) => response.end('hello'))],
    ['a server of another protocol', () => createServer((socket) => socket.write('220 ready\r\n'))],
  ])('at %s', async (_, create) => {
    expect(await failureOf(await listening(create()))).toMatchObject({ code: 'hub-unreachable' });
  });

  test('at a server that never answers', async () => {
    const server = createServer();
    const url = await listening(server);
    fakeTime();
    const failure = failureOf(url);
    await once(server, 'connection');
    await vi.advanceTimersByTimeAsync(8001);
    expect(await failure).toMatchObject({ code: 'hub-unreachable' });
  });

  test('at a WebSocket server that talks and never welcomes', async () => {
    const { url, accepted } = await webSocketServer();
    fakeTime();
    const failure = failureOf(url);
    const socket = await accepted;
    for (const message of ['text', Uint8Array.of(200), encode(FromHub, { type: 'ping', token: 1, dateMs: 0 })])
      socket.send(message);
    // The answer to this shows that the peer has read the rest.
    socket.ping();
    await once(socket, 'pong');
    await vi.advanceTimersByTimeAsync(8001);
    expect(await failure).toMatchObject({ code: 'hub-unreachable' });
  });
});

test('a hub of another version is named as such', async () => {
  const { url, accepted } = await webSocketServer();
  const failure = failureOf(url);
  (await accepted).send(encode(FromHub, { type: 'wrongVersion', version: 99 }));
  expect(await failure).toMatchObject({ code: 'hub-version', message: expect.stringContaining('99') });
});

test('a signal aborts connecting, before or during, and means nothing afterwards', async () => {
  const { url, accepted } = await webSocketServer();
  expect(await failureOf(url, { signal: AbortSignal.abort('why') })).toMatchObject({ code: 'aborted', cause: 'why' });
  const [during, after] = [new AbortController(), new AbortController()];
  const failure = failureOf(url, { signal: during.signal });
  const closed = once(await accepted, 'close');
  during.abort();
  expect(await failure).toMatchObject({ code: 'aborted' });
  await closed;
  const peer = await testPeer((await testHub()).url, { signal: after.signal });
  after.abort();
  expect(peer.hub.online).toBe(true);
});

test.each([undefined, '', 'localhost:8080', 'ftp://localhost', 'http://', 8080])(
  'the address %j is refused',
  async (hub) => {
    expect(await failureOf(hub)).toMatchObject({ code: 'bad-option', message: expect.stringContaining('such as') });
  },
);

test.each([
  null,
  { signal: true },
  { timeout: 1 },
  { udpPort: 80 },
  { iceServers: {} },
  { iceServers: [{ urls: 'localhost' }] },
])('the options %j are refused', async (options) =>
  expect(await failureOf((await testHub()).url, options)).toMatchObject({ code: 'bad-option' }),
);

test.each([
  ['http://localhost:80', 'ws://localhost/playmesh'],
  [' HTTPS://localhost/game/?code=A#b ', 'wss://localhost/game/playmesh'],
  ['wss://[::1]:9/game', 'wss://[::1]:9/game/playmesh'],
])('the socket of %s is at %s', (hub, socket) => expect(socketUrlOf(hub)).toBe(socket));
