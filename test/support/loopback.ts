// Real hubs, peers, sockets and folders on this machine, each cleaned up when its test ends.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { connect } from 'playmesh';
import { startHub } from 'playmesh/hub';
import { decode, encode } from '../../src/wire/codec.js';
import { FromHub, ToHub } from '../../src/wire/hub-protocol.js';
import { helloFor } from './hello.js';

/** Patient, since the machine may be busy. */
export const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 5 });

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'playmesh-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function testHub(options = {}) {
  const hub = await startHub({ port: 0, databaseUrl: '', redisUrl: '', ...options });
  onTestFinished(() => hub.close());
  return hub;
}

export async function testPeer(url, options?) {
  const peer = await connect(url, options);
  onTestFinished(() => peer.close());
  return peer;
}

/** A socket that speaks to the hub with no peer behind it. */
export async function rawClient(hub, headers?) {
  const socket = new WebSocket(`${hub.url.replace('http', 'ws')}/playmesh`, { headers });
  onTestFinished(() => socket.terminate());
  const messages = [];
  socket.on('message', (bytes) => messages.push(decode(FromHub, bytes)));
  const closed = new Promise((resolve) => socket.on('close', resolve));
  await once(socket, 'open');
  socket.on('error', () => undefined);
  const send = (message) => socket.send(encode(ToHub, message));
  const next = (type) =>
    vi.waitUntil(() => messages.find((each) => each.type === type), { timeout: 30_000, interval: 5 });
  /** Gives the certificate. Clients are all one player, unless `changes` says otherwise. */
  async function hello(earlier?, changes = {}) {
    sayHello(earlier, changes);
    return (await next('welcome')).certificate;
  }
  async function sayHello(earlier?, changes = {}) {
    send({ ...(await helloFor((await next('challenge')).nonce, changes)), earlier });
  }
  return { socket, messages, closed, send, next, hello, sayHello };
}
