// The service that gives this hub's peers their sessions, and passes them their accounts' news.
import type { News } from '../../social/events.js';
import type { PeerId } from '../../wire/certificate.js';
import type { Caller, HubService, ServiceHost } from '../../wire/hub-service.js';
import { spreadPresence } from './areas/friends.js';
import { accountOfDevice, mayPlay } from './areas/people.js';
import type { Backend } from './context.js';
import { SESSION_LIFETIME_MS, type Tokens } from './tokens.js';
import { accountTopic, presenceTopic } from './topics.js';

interface Listener extends Caller {
  account: string | undefined;
  /** Sessions are looked up one after another, so the last is the newest. */
  turn: Promise<void>;
  isWaiting: boolean;
}

export class Live implements HubService {
  readonly #backend: () => Backend;
  readonly #tokens: Tokens;
  readonly #host: ServiceHost;
  readonly #listeners = new Map<PeerId, Listener>();
  readonly #audiences = new Map<string, Set<Listener>>();

  constructor(backend: () => Backend, tokens: Tokens, host: ServiceHost) {
    this.#backend = backend;
    this.#tokens = tokens;
    this.#host = host;
  }

  receive(from: Caller, body: Uint8Array): void {
    if (body.length > 0) return this.disconnected(from.peer);
    const listener = this.#listeners.get(from.peer) ?? {
      ...from,
      account: undefined,
      turn: Promise.resolve(),
      isWaiting: false,
    };
    this.#listeners.set(from.peer, listener);
    this.#refresh(listener);
  }

  disconnected(peer: PeerId): void {
    const listener = this.#listeners.get(peer);
    if (!listener) return;
    this.#listeners.delete(peer);
    this.#backend().bus.unsubscribe(presenceTopic(peer));
    this.#leave(listener);
  }

  close(): void {
    for (const peer of this.#listeners.keys()) this.disconnected(peer);
  }

  #refresh(listener: Listener): void {
    if (listener.isWaiting) return;
    listener.isWaiting = true;
    listener.turn = listener.turn.then(() => this.#greet(listener)).catch((error: unknown) => this.#report(error));
  }

  async #greet(listener: Listener): Promise<void> {
    const backend = this.#backend();
    const { peer, player } = listener;
    listener.isWaiting = false;
    const token = await this.#tokens.issue(listener);
    const account = await backend.transact((work) => accountOfDevice(work, player));
    if (this.#listeners.get(peer) !== listener) return;
    if (backend.settings.requireProductKey) backend.core.admit(player, mayPlay(backend, account));
    await Promise.all([backend.bus.subscribe(presenceTopic(peer), () => undefined), this.#enter(listener, account.id)]);
    const session = { name: 'session', event: { token, lifetimeMs: SESSION_LIFETIME_MS } };
    this.#host.send(peer, Buffer.from(JSON.stringify(session)));
  }

  async #enter(listener: Listener, account: string): Promise<void> {
    if (listener.account === account) return;
    this.#leave(listener);
    listener.account = account;
    const audience = this.#audiences.get(account) ?? new Set<Listener>();
    this.#audiences.set(account, audience.add(listener));
    const isFirst = audience.size === 1;
    await this.#backend().bus.subscribe(accountTopic(account), (message) => this.#deliver(account, message));
    if (isFirst) this.#announce(account);
  }

  #leave(listener: Listener): void {
    const { account = '' } = listener;
    const audience = this.#audiences.get(account);
    if (!audience?.delete(listener) || audience.size > 0) return;
    this.#audiences.delete(account);
    this.#backend().bus.unsubscribe(accountTopic(account));
    this.#announce(account);
  }

  #deliver(account: string, message: Uint8Array): void {
    const { name } = JSON.parse(Buffer.from(message).toString()) as News;
    for (const listener of this.#audiences.get(account) ?? []) {
      this.#host.send(listener.peer, message);
      // A device that was signed out must hear no more, whether or not it asks.
      if (name === 'account') this.#refresh(listener);
    }
  }

  #announce(account: string): void {
    this.#backend()
      .transact((work) => spreadPresence(work, account))
      .catch((error: unknown) => this.#report(error));
  }

  #report(error: unknown): void {
    this.#backend().log.error({ err: error }, 'a session or its presence could not be updated');
  }
}
