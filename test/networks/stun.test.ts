// The hub's STUN server, on loopback.
import { networkInterfaces } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { startHub } from 'playmesh/hub';
import { parseIp } from '../../src/platform/node/addresses.js';
import { StunClient } from '../../src/platform/node/stun-client.js';
import { UdpSocket } from '../../src/platform/node/udp-socket.js';
import { readStun, writeStun } from '../../src/wire/stun.js';
import { testHub, until } from '../support/loopback.js';
import { bareSocket } from './support.js';

const transaction = new Uint8Array(12).fill(7);
const request = writeStun({ type: 'request', transaction });
const portOf = (hub) => Number(new URL(hub.url).port);
const LOOPBACKS = Object.values(networkInterfaces())
  .flat()
  .map(({ address }) => address)
  .filter((address) => ['127.0.0.1', '::1'].includes(address));

test.each(LOOPBACKS)('on %s, it answers on the port of HTTP, within three times the bytes', async (host) => {
  const [hub, client] = [await testHub({ host }), await bareSocket(host)];
  await client.send(request, portOf(hub));
  await until(() => expect(client.received).toHaveLength(1));
  const seenAs = { ip: parseIp(host), port: client.port };
  expect(readStun(new Uint8Array(client.received[0]))).toEqual({ type: 'response', transaction, seenAs });
  expect(client.receivedBytes()).toBeLessThanOrEqual(3 * request.length);
});

test('it counts whatever is no request, and answers none of it', async () => {
  const [hub, client] = [await testHub(), await bareSocket()];
  const response = writeStun({
    type: 'response',
    transaction,
    seenAs: { ip: parseIp('127.0.0.1'), port: client.port },
  });
  const others = [
    new Uint8Array(),
    request.subarray(0, 19),
    Uint8Array.of(...request, 0),
    new Uint8Array(1400),
    response,
  ];
  for (const datagram of [...others, request]) await client.send(datagram, portOf(hub));
  await until(() => expect(hub.stats.dropped.malformed).toBe(others.length));
  await until(() => expect(client.received).toHaveLength(1));
  expect(hub.stats.peers).toBe(0);
});

test('it takes another port or none, and frees its port when it closes', async () => {
  const first = await testHub();
  const port = portOf(first);
  const refusal = { code: 'port-in-use', message: expect.stringContaining('stun') };
  await expect(startHub({ port: 0, stun: { port } })).rejects.toMatchObject(refusal);
  await first.close();

  await testHub({ port, stun: false });
  await testHub({ stun: { port } });
  const client = new StunClient();
  const socket = await UdpSocket.bind('127.0.0.1', 0, (datagram) => client.receive(datagram));
  onTestFinished(() => socket.close());
  expect(await client.ask(socket, { host: 'localhost', port })).toEqual({
    ip: parseIp('127.0.0.1'),
    port: socket.port,
  });
});

test.each([true, null, { port: -1 }, { prot: 3478 }])('stun: %j is refused', async (stun) => {
  await expect(startHub({ port: 0, stun })).rejects.toMatchObject({ code: 'bad-option' });
});

test('a query is repeated, believes only its own transaction, and ends when it is aborted', async () => {
  const server = await bareSocket();
  const client = new StunClient();
  const socket = await UdpSocket.bind('127.0.0.1', 0, (datagram) => client.receive(datagram));
  onTestFinished(() => socket.close());
  const stop = new AbortController();
  const answer = client.ask(socket, { host: '127.0.0.1', port: server.port }, stop.signal);
  await until(() => expect(server.received).not.toEqual([]));
  await server.send(
    writeStun({ type: 'response', transaction, seenAs: { ip: parseIp('127.0.0.1'), port: 1 } }),
    socket.port,
  );
  await until(() => expect(server.received.length).toBeGreaterThan(1));
  stop.abort();
  expect(await answer).toBeUndefined();
});
