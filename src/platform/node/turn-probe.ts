// Asks a TURN server for a relay, by UDP, TCP or TLS, to learn whether it would give a browser one.
import { randomBytes } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { connect as connectTcp, isIP, isIPv6 } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect as connectTls } from 'node:tls';
import type { TurnResult, TurnServer } from '../../doctor/types.js';
import { STUN_TRANSACTION_BYTES } from '../../wire/stun.js';
import {
  ALLOCATE,
  HEADER_BYTES,
  type Login,
  readTurnAnswer,
  REFRESH,
  type TurnAnswer,
  writeTurnRequest,
} from './turn-messages.js';

const TURN_URL = /^turn(s?):(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?(?:\?transport=(udp|tcp))?$/i;
/** How long each try waits. */
const WAITS_MS = [500, 1000, 2000];
const UNAUTHORIZED = 401;

interface Wire {
  /** `isRepeat` is for a message that may have been lost, which on a stream it was not. */
  send(message: Buffer, isRepeat: boolean): void;
  close(): void;
}

export async function probeTurn(server: TurnServer, signal: AbortSignal): Promise<TurnResult> {
  let hear: ((answer: TurnAnswer) => void) | undefined;
  const wire = openWire(server.urls, (message) => {
    const answer = readTurnAnswer(message);
    if (answer) hear?.(answer);
  });

  async function ask(method: number, login?: Login): Promise<TurnAnswer | undefined> {
    const transaction = randomBytes(STUN_TRANSACTION_BYTES);
    const answered = new Promise<TurnAnswer>((done) => {
      hear = (answer) => (answer.transaction.equals(transaction) ? done(answer) : undefined);
    });
    for (const [tries, waitMs] of WAITS_MS.entries()) {
      if (!wire || signal.aborted) break;
      wire.send(writeTurnRequest(method, transaction, login), tries > 0);
      const answer = await Promise.race([answered, sleep(waitMs, undefined, { signal }).catch(() => undefined)]);
      if (answer) return answer;
    }
    return undefined;
  }

  try {
    // The first refusal is expected: it brings what the credentials must be combined with.
    let answer = await ask(ALLOCATE);
    const { realm, nonce } = answer ?? {};
    const login = realm &&
      nonce && { username: server.username ?? '', credential: server.credential ?? '', realm, nonce };
    if (login) answer = await ask(ALLOCATE, login);
    if (!answer) return 'unreachable';
    if (answer.errorCode !== 0) return answer.errorCode === UNAUTHORIZED ? 'refused' : 'exhausted';
    await ask(REFRESH, login);
    return 'ok';
  } finally {
    wire?.close();
  }
}

/** Undefined for an address that makes no sense. Any other failure is silence. */
function openWire(url: string, receive: (message: Buffer) => void): Wire | undefined {
  const [, secure, ipv6, name, digits, transport = 'udp'] = TURN_URL.exec(url) ?? [];
  const host = ipv6 ?? name;
  const port = Number(digits ?? (secure ? 5349 : 3478));
  if (host === undefined || port < 1 || port > 65_535) return undefined;
  if (!secure && transport.toLowerCase() === 'udp') {
    const socket = createSocket(isIPv6(host) ? 'udp6' : 'udp4', receive).on('error', () => undefined);
    return { send: (message) => socket.send(message, port, host), close: () => socket.close() };
  }
  const stream = secure
    ? connectTls({ host, port, servername: isIP(host) ? undefined : host })
    : connectTcp(port, host);
  let unread = Buffer.alloc(0);
  const nextBytes = (): number => (unread.length < HEADER_BYTES ? Infinity : HEADER_BYTES + unread.readUInt16BE(2));
  stream.on('error', () => undefined);
  stream.on('data', (data: Buffer) => {
    unread = Buffer.concat([unread, data]);
    for (; unread.length >= nextBytes(); unread = unread.subarray(nextBytes()))
      receive(unread.subarray(0, nextBytes()));
  });
  return { send: (message, isRepeat) => isRepeat || stream.write(message), close: () => stream.destroy() };
}
