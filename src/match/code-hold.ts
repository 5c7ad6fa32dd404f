// A peer's hold on a code while it plays or watches, which lets the hub send others to it.
import type { Cancel } from '../base/env.js';
import { PlaymeshError, show } from '../base/errors.js';
import type { HubClient } from '../peer/hub-client.js';
import type { PeerCore } from '../peer/peer.js';
import type { FromHub, Message, PeerId, Start, ToHub } from '../wire/hub-protocol.js';

export type Application = Omit<Message<ToHub, 'join'>, 'type' | 'request' | 'playing'>;

/** Another match may have taken the code while this one was out of the hub's reach. */
const RETRY_MS = 3000;
const REFUSALS_TO_REPORT = 3;

export class CodeHold {
  /** Whether the hub says that another player has seen the match end. */
  isOver = false;
  readonly #peer: PeerCore;
  readonly #hub: HubClient;
  readonly #application: Application;
  readonly #start: Start;
  readonly #stopWatching: () => void;
  /** Undefined while the hub does not know of this peer. */
  #request: number | undefined;
  #keeps = false;
  #refusals = 0;
  #cancelRetry: Cancel | undefined;
  #directed: ((contacts: readonly PeerId[], rank: number) => void) | undefined;

  /** `application` has the match's own terms, so that a hub that has restarted learns them again. */
  constructor(peer: PeerCore, application: Application, start: Start, request: number | undefined) {
    this.#peer = peer;
    this.#hub = peer.hub;
    this.#application = application;
    this.#start = start;
    this.#request = request;
    this.#stopWatching = peer.hub.watch({
      offline: () => (this.#request = undefined),
      online: () => this.#keeps && this.#apply(),
      message: (message) => this.#receive(message),
    });
  }

  /** For a player: holds the code from now on, whatever becomes of the socket. */
  keep(): void {
    this.#keeps = true;
    if (this.#request === undefined) this.#apply();
  }

  /** For a spectator: takes a new place in the tree. */
  askAgain(directed: (contacts: readonly PeerId[], rank: number) => void): void {
    this.#directed = directed;
    this.#release(false);
    this.#apply();
  }

  /** With `ended`, the code is free for everyone. */
  release(ended: boolean): void {
    this.#stopWatching();
    this.#cancelRetry?.();
    this.#release(ended);
  }

  #release(ended: boolean): void {
    if (this.#request !== undefined) this.#hub.send({ type: 'release', request: this.#request, ended });
    this.#request = undefined;
  }

  #apply(): void {
    this.#cancelRetry?.();
    if (!this.#hub.online) return;
    this.#request = this.#hub.newRequest();
    this.#hub.send({ type: 'join', request: this.#request, ...this.#application, playing: this.#start });
  }

  #receive(message: FromHub): void {
    if (!('request' in message) || message.request !== this.#request) return;
    if (message.type === 'running' && message.start.id === this.#start.id)
      this.#directed?.(message.contacts, message.rank);
    if (message.type !== 'refused') return;
    this.#request = undefined;
    this.isOver ||= message.reason === 'over';
    if (this.isOver) return;
    if (message.reason !== 'silent' && ++this.#refusals === REFUSALS_TO_REPORT) {
      const what = `Another match took the code ${show(this.#application.code)} while this one was out of the hub's reach.`;
      this.#peer.report(new PlaymeshError('code-taken', `${what} Play on, or leave and join that one.`));
    }
    if (this.#keeps)
      this.#cancelRetry = this.#peer.env.after(message.reason === 'silent' ? 0 : RETRY_MS, () => this.#apply());
  }
}
