// Limits by address, applied before a request costs anything. A flooder is slowed down as well as refused.
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Recent } from '../../../base/recent.js';
import { TokenBucket } from '../../../base/token-bucket.js';
import type { HubLimits } from '../../../hub/limits.js';

const MAX_ADDRESSES = 65_536;
/** A burst holds everyone else up while it is served, so it is no more than a page load or a hiccup needs. */
const BURST_SECONDS = { requests: 4, messages: 0.25 };
/** The largest message must fit. */
const LEAST_MESSAGE_BURST = 256;
/** An address that has overdone it waits this long at each new connection, until it has been good for `SULK_MS`. */
const HOLD_MS = 1000;
const SULK_MS = 3000;
const MAX_HELD = 1024;
/** Beyond a few at once, one address's requests start this far apart, so that others get their turns between them. */
const PACE = { atOnce: 4, apartMs: 15 };
/** After a flood of messages, an address gets no new socket for this long. */
const BAR_MS = 10_000;

interface Conduct {
  readonly requests: TokenBucket;
  readonly connections: TokenBucket;
  readonly messages: TokenBucket;
  /** When its requests so far would all have started, at their pace. */
  pacedUntilMs: number;
  slowedUntilMs: number;
  barredUntilMs: number;
}

/** Takes the size of one socket's next message. Once it has said no, the socket is to be cut. */
export type Meter = (bytes: number) => boolean;

export class Doorman {
  readonly #limits: HubLimits;
  readonly #conducts = new Recent<string, Conduct>(MAX_ADDRESSES);
  readonly #held = new Set<Socket>();

  constructor(limits: HubLimits) {
    this.#limits = limits;
  }

  /** A connection is held unread rather than closed, since a closed one is back at once. */
  connected(socket: Socket, address: string | undefined, admit: () => void): void {
    if (address === undefined) return admit();
    const [conduct, nowMs] = [this.#conductOf(address), performance.now()];
    if (conduct.connections.take(1, nowMs) && nowMs >= conduct.slowedUntilMs) return admit();
    if (this.#held.size >= MAX_HELD) return void socket.destroy();
    this.#held.add(socket);
    setTimeout(() => this.#held.delete(socket) && admit(), HOLD_MS).unref();
  }

  /** Ends the connections that are held. */
  close(): void {
    for (const socket of this.#held) socket.destroy();
    this.#held.clear();
  }

  mayRequest(address: string | undefined): boolean {
    if (address === undefined) return true;
    const [conduct, nowMs] = [this.#conductOf(address), performance.now()];
    if (nowMs >= conduct.barredUntilMs && conduct.requests.take(1, nowMs)) return true;
    conduct.slowedUntilMs = nowMs + SULK_MS;
    return false;
  }

  /** For a request that `mayRequest` has let in, which bounds how many wait. */
  async turnOf(address: string | undefined): Promise<void> {
    if (address === undefined) return;
    const [conduct, nowMs] = [this.#conductOf(address), performance.now()];
    const apartMs = Math.min(PACE.apartMs, 750 / this.#limits.requestsPerSecondPerAddress);
    conduct.pacedUntilMs = Math.max(nowMs, conduct.pacedUntilMs) + apartMs;
    const waitMs = conduct.pacedUntilMs - nowMs - PACE.atOnce * apartMs;
    if (waitMs >= 1) await sleep(waitMs);
  }

  meterFor(address: string | undefined): Meter | undefined {
    if (address === undefined) return undefined;
    const conduct = this.#conductOf(address);
    let isCut = false;
    return (bytes) => {
      const nowMs = performance.now();
      if (!isCut && conduct.messages.take(1 + (bytes >> 10), nowMs)) return true;
      isCut = true;
      conduct.slowedUntilMs = conduct.barredUntilMs = nowMs + BAR_MS;
      return false;
    };
  }

  #conductOf(address: string): Conduct {
    const { requestsPerSecondPerAddress: requests, messagesPerSecondPerAddress: messages } = this.#limits;
    const conduct = this.#conducts.get(address) ?? {
      requests: new TokenBucket(requests, BURST_SECONDS.requests * requests),
      connections: new TokenBucket(requests, BURST_SECONDS.requests * requests),
      messages: new TokenBucket(messages, Math.max(LEAST_MESSAGE_BURST, BURST_SECONDS.messages * messages)),
      pacedUntilMs: 0,
      slowedUntilMs: 0,
      barredUntilMs: 0,
    };
    this.#conducts.set(address, conduct);
    return conduct;
  }
}
