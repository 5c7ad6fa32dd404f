// startHub on real sockets: starting, ids, bad messages and closing.
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PlaymeshError } from 'playmesh';
import { startHub } from 'playmesh/hub';
import { Random } from '../../src/base/random.js';
import { MAX_HUB_MESSAGE_BYTES, WIRE_VERSION } from '../../src/wire/hub-protocol.js';
import { helloFor } from '../support/hello.js';
import { rawClient, temporaryFolder, testHub, testPeer, until } from '../support/loopback.js';
import { collect, numbered, range, record, sumOf } from '../support/messages.js';

const portOf = ({ url }) => Number(new URL(url).port);

describe('starting', () => {
  test('binds loopback, and says what it is', async () => {
    const { url } = await testHub();
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    expect(await (await fetch(url)).text()).toContain('playmesh hub');
  });

  test('on a port in use says what to do', async () => {
    const error = await startHub({ port: portOf(await testHub()) }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(PlaymeshError);
    expect(error).toMatchObject({ code: 'port-in-use', message: expect.stringContaining('choose another port') });
  });

  test.each([
    null,
    { port: 65_536 },
    { port: '80' },
    { prot: 0 },
    { port: 0, host: '' },
    { port: 0, dataDir: 7 },
    { port: 0, files: 'no such folder' },
    { port: 0, files: 'package.json/below' },
    { port: 0, limits: { peers: -1 } },
    { port: 0, limits: { players: 1 } },
  ])('with %j is refused', (options) => expect(startHub(options)).rejects.toMatchObject({ code: 'bad-option' }));

  test('with a data folder that is a file, or holds a damaged key, is refused', async () => {
    const dataDir = temporaryFolder();
    const key = join(dataDir, 'hub-key-1');
    writeFileSync(key, 'damaged');
    await expect(startHub({ port: 0, dataDir })).rejects.toMatchObject({ code: 'bad-data-folder' });
    await expect(startHub({ port: 0, dataDir: key })).rejects.toMatchObject({ code: 'bad-data-folder' });
  });
});

describe('ids', () => {
  test('a certificate gets its id back and replaces the older socket', async () => {
    const hub = await testHub();
    const [first, second] = await Promise.all(range(2).map(() => rawClient(hub)));
    const certificate = await first.hello();
    expect((await second.hello(certificate)).id).toBe(certificate.id);
    await first.closed;
    expect(first.messages.at(-1)).toEqual({ type: 'dismissed', reason: 'replaced' });
    expect(hub.stats.peers).toBe(1);
  });

  test("cannot be chosen: an altered certificate, another player's or another hub's gets a new one", async () => {
    const [hub, otherHub] = [await testHub(), await testHub()];
    const own = await (await rawClient(hub)).hello();
    const foreign = await (await rawClient(otherHub)).hello();
    const claims = [[{ ...own, id: 'ab'.repeat(16) }], [own, { playerNumber: 2 }], [foreign]];
    for (const [earlier, changes] of claims) {
      expect((await (await rawClient(hub)).hello(earlier, changes)).id).not.toBe(earlier.id);
    }
    expect(hub.stats.peers).toBe(4);
  });

  test("go only to one who holds the player's key: a hello from another socket is of no use", async () => {
    const hub = await testHub();
    const [honest, copier] = await Promise.all(range(2).map(() => rawClient(hub)));
    copier.send(await helloFor((await honest.next('challenge')).nonce));
    await copier.closed;
    expect(copier.messages.at(-1)).toEqual({ type: 'dismissed', reason: 'unproven' });
  });

  test('a late hello from a socket that its peer has given up does not replace the current one', async () => {
    const hub = await testHub();
    const [first, stale, current] = await Promise.all(range(3).map(() => rawClient(hub)));
    const certificate = await first.hello();
    await current.hello(certificate, { attempt: 2 });
    stale.sayHello(certificate, { attempt: 1 });
    await stale.closed;
    current.send({ type: 'relay', peer: certificate.id, envelope: new Uint8Array() });
    expect(await current.next('relay')).toMatchObject({ peer: certificate.id });
  });

  test('outlast a restart with a data folder, and so do links', async () => {
    const dataDir = join(temporaryFolder(), 'new', 'folder');
    const hub = await testHub({ dataDir });
    expect(statSync(join(dataDir, 'hub-key-1')).mode & 0o077).toBe(0);
    const [a, b] = [await testPeer(hub.url), await testPeer(hub.url)];
    const numbers = collect(b);
    a.channel('data').send(b.id, numbered(0));
    await until(() => expect(a.links()).toHaveLength(1));
    await hub.close();
    a.channel('data').send(b.id, numbered(1));
    await testHub({ dataDir, port: portOf(hub) });
    await until(() => expect(numbers).toEqual([0, 1]));
  });

  test('are lost in a restart without one, and the peer says so', async () => {
    const hub = await testHub();
    const errors = record(await testPeer(hub.url), 'error');
    await hub.close();
    await testHub({ port: portOf(hub) });
    await until(() => expect(errors).toMatchObject([{ code: 'hub-restarted' }]));
  });
});

describe('a client', () => {
  test('with another version is told so, whatever follows in its hello', async () => {
    const client = await rawClient(await testHub());
    client.socket.send(Uint8Array.of(0, WIRE_VERSION + 1, 0xff, 0xff));
    await client.closed;
    expect(client.messages.at(-1)).toEqual({ type: 'wrongVersion', version: WIRE_VERSION });
  });

  test('that sends garbage has it dropped and counted', async () => {
    const hub = await testHub();
    const client = await rawClient(hub);
    client.send({ type: 'pong', token: 0 });
    const { id } = await client.hello();
    const random = new Random().seed(1);
    for (const length of range(200)) client.socket.send(random.bytes(length));
    client.socket.send('text');
    client.socket.send(new Uint8Array(MAX_HUB_MESSAGE_BYTES + 1));
    client.send({ type: 'relay', peer: id, envelope: new Uint8Array(2000) });
    client.send({ type: 'relay', peer: id, envelope: Uint8Array.of(7) });
    expect([...(await client.next('relay')).envelope]).toEqual([7]);
    expect(hub.stats.dropped).toMatchObject({ malformed: 202, oversized: 1, unexpected: 1 });
  });

  test('that sends a huge message is counted and cut off', async () => {
    const hub = await testHub();
    const client = await rawClient(hub);
    await client.hello();
    client.socket.send(new Uint8Array(1_000_000));
    await client.closed;
    expect(hub.stats).toMatchObject({ peers: 0, dropped: { oversized: 1 } });
  });

  test('that relays garbage to a peer has it dropped and counted there', async () => {
    const hub = await testHub();
    const [client, peer] = [await rawClient(hub), await testPeer(hub.url)];
    await client.hello();
    const random = new Random().seed(1);
    for (const length of range(200)) client.send({ type: 'relay', peer: peer.id, envelope: random.bytes(length) });
    await until(() => expect(sumOf(peer.dropped)).toBe(200));
  });
});

describe('limits', () => {
  test('a full hub turns a peer away, and has room again when one leaves', async () => {
    const hub = await testHub({ limits: { peers: 1 } });
    const first = await testPeer(hub.url);
    await expect(testPeer(hub.url)).rejects.toMatchObject({ code: 'hub-full' });
    await first.close();
    await until(() => expect(hub.stats.peers).toBe(0));
    expect((await testPeer(hub.url)).id).not.toBe(first.id);
  });

  test('a hub with no budget for relaying passes on little more than an introduction', async () => {
    const hub = await testHub({ limits: { relayBytesPerSecond: 0 } });
    const client = await rawClient(hub);
    const { id } = await client.hello();
    for (let count = 0; count < 500; count++) client.send({ type: 'relay', peer: id, envelope: new Uint8Array(1000) });
    await until(() => expect(hub.stats.relayedBytes / 1000 + hub.stats.dropped.overLimit).toBe(500));
    expect(hub.stats.relayedBytes).toBeGreaterThan(50_000);
    expect(hub.stats.relayedBytes).toBeLessThan(100_000);
  });
});

test('close ends every socket, frees the port, and may be called twice', async () => {
  const hub = await testHub();
  const [greeted, silent] = [await rawClient(hub), await rawClient(hub)];
  await greeted.hello();
  await Promise.all([hub.close(), hub.close(), greeted.closed, silent.closed]);
  expect(hub.stats.peers).toBe(0);
  expect((await testHub({ port: portOf(hub) })).url).toBe(hub.url);
});
