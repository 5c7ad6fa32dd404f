// Asking STUN servers how they see a socket, which may carry other traffic too.
import { randomBytes } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { toHex } from '../../base/hex.js';
import { type Endpoint, readStun, STUN_TRANSACTION_BYTES, writeStun } from '../../wire/stun.js';
import { endpointOf, type Remote, type UdpSocket } from './udp-socket.js';

/** How long each try waits. Sooner than RFC 8489 advises at first, since a player is waiting too. */
const WAITS_MS = [250, 500, 1000, 2000];

export class StunClient {
  /** By transaction, whose 96 random bits are what makes an answer believable. */
  readonly #waiting = new Map<string, (seenAs: Endpoint) => void>();

  /** Takes a datagram that the socket received. */
  receive(datagram: Uint8Array): void {
    const message = readStun(datagram);
    if (message?.type === 'response') this.#waiting.get(toHex(message.transaction))?.(message.seenAs);
  }

  /** Undefined if the server has no address that the socket can reach, or is silent, or `signal` aborts. */
  async ask(
    socket: UdpSocket,
    server: { readonly host: string; readonly port: number },
    signal?: AbortSignal,
  ): Promise<Endpoint | undefined> {
    const to = await resolve(socket, server.host, server.port);
    if (!to) return undefined;
    const transaction = randomBytes(STUN_TRANSACTION_BYTES);
    const answer = new Promise<Endpoint>((done) => this.#waiting.set(toHex(transaction), done));
    let seenAs: Endpoint | undefined;
    for (const waitMs of WAITS_MS) {
      if (seenAs || signal?.aborted) break;
      socket.send(to, writeStun({ type: 'request', transaction }));
      // The socket holds the process open for as long as an answer can come, so the timer need not.
      const silence = sleep(waitMs, undefined, { ref: false, signal }).catch(() => undefined);
      seenAs = await Promise.race([answer, silence]);
    }
    this.#waiting.delete(toHex(transaction));
    return seenAs;
  }
}

/** IPv4 first, since that is where routers translate. */
async function resolve(socket: UdpSocket, host: string, port: number): Promise<Remote | undefined> {
  const found = await lookup(host, { all: true }).catch(() => []);
  return found
    .sort((a, b) => a.family - b.family)
    .flatMap(({ address }) => endpointOf({ address, port }) ?? [])
    .flatMap((endpoint) => socket.remoteOf(endpoint) ?? [])[0];
}
