// A player's line to the hub's backend: a session and news by the peer's socket, and requests by HTTP.
import { onAbort } from '../base/abort.js';
import type { Cancel } from '../base/env.js';
import { PlaymeshError } from '../base/errors.js';
import type { PeerCore } from '../peer/peer.js';
import type { FromHub } from '../wire/hub-protocol.js';
import type { Caller, Web } from './client.js';
import { type FromSocial, type News, SOCIAL_SERVICE } from './events.js';

const SESSION_PATIENCE_MS = 10_000;

export interface LineOwner {
  news(news: News): void;
  /** News may have been missed. */
  reconnected(): void;
}

export class SocialLine {
  readonly peer: PeerCore;
  readonly web: Web;
  readonly #owner: LineOwner;
  readonly #stopWatching: Cancel;
  readonly #closing = new AbortController();
  readonly #awaiting = new Set<() => void>();
  #token = '';
  #renewAtMs = -Infinity;
  #wasAway = false;

  constructor(peer: PeerCore, web: Web, owner: LineOwner) {
    this.peer = peer;
    this.web = web;
    this.#owner = owner;
    this.#stopWatching = peer.hub.watch({
      message: (message) => this.#receive(message),
      offline: () => (this.#wasAway = true),
      online: () => this.#say(),
    });
  }

  /** Fires when the line is closed. */
  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  readonly call: Caller = async (route, input) => {
    for (let isFirst = true; ; isFirst = false) {
      if (this.peer.env.nowMs() >= this.#renewAtMs || this.signal.aborted) await this.renew();
      try {
        return await this.web.post(this.peer.env.hubAddress, route, this.#token, input);
      } catch (error) {
        if (!isFirst || !(error instanceof PlaymeshError) || error.code !== 'bad-token') throw error;
        this.#renewAtMs = -Infinity;
      }
    }
  };

  /** Gets a new session, after which news is for the account that this device now has. */
  renew(signal?: AbortSignal): Promise<void> {
    const cleanUps: Cancel[] = [];
    return new Promise<void>((resolve, reject) => {
      this.#awaiting.add(resolve);
      cleanUps.push(
        () => this.#awaiting.delete(resolve),
        this.peer.env.after(SESSION_PATIENCE_MS, () => reject(this.#unanswered())),
        onAbort(signal, 'Opening', reject),
        onAbort(this.signal, 'It', () => reject(closed())),
      );
      if (!this.signal.aborted) this.#say();
    }).finally(() => cleanUps.forEach((cleanUp) => cleanUp()));
  }

  /** Rejects when the line closes. `wake` is given a function that ends it early. */
  sleep(ms: number, wake?: (end: () => void) => void): Promise<void> {
    const cleanUps: Cancel[] = [];
    return new Promise<void>((resolve, reject) => {
      cleanUps.push(
        this.peer.env.after(ms, resolve),
        onAbort(this.signal, 'It', () => reject(closed())),
      );
      wake?.(resolve);
    }).finally(() => cleanUps.forEach((cleanUp) => cleanUp()));
  }

  close(): void {
    if (!this.signal.aborted) this.#say(0);
    this.#stopWatching();
    this.#closing.abort();
  }

  #say(...bytes: number[]): void {
    this.peer.hub.send({ type: 'service', name: SOCIAL_SERVICE, body: Uint8Array.from(bytes) });
  }

  #receive(message: FromHub): void {
    if (message.type !== 'service' || message.name !== SOCIAL_SERVICE) return;
    const said = parse(message.body);
    if (!said) return this.peer.drops.count('malformed');
    if (said.name !== 'session') return this.#owner.news(said);
    this.#token = said.event.token;
    this.#renewAtMs = this.peer.env.nowMs() + said.event.lifetimeMs / 2;
    for (const resolve of this.#awaiting) resolve();
    if (this.#wasAway) this.#owner.reconnected();
    this.#wasAway = false;
  }

  #unanswered(): PlaymeshError {
    if (!this.peer.hub.online) return this.peer.hub.unreachable();
    const advice = 'The simulated hub has no backend; test against `startHub({ port: 0 })`.';
    return new PlaymeshError('no-backend', `The hub's backend does not answer. ${advice}`);
  }
}

function parse(body: Uint8Array): FromSocial | undefined {
  try {
    const said = JSON.parse(new TextDecoder().decode(body)) as Partial<FromSocial>;
    return typeof said.name === 'string' && (said.event || said.name !== 'session') ? (said as FromSocial) : undefined;
  } catch {
    return undefined;
  }
}

function closed(): PlaymeshError {
  return new PlaymeshError('closed', 'This `social` is closed. Open another with openSocial.');
}
