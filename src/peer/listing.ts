// A host's entry in the hub's directory. It is kept up to date, and made again whenever the hub or the entry comes back.
import type { Cancel } from '../base/env.js';
import type { PeerCore } from './peer.js';
import type { FromHub, Message, ToHub } from '../wire/hub-protocol.js';

const RETRY_MS = 2000;

export type Offer = Omit<Message<ToHub, 'list'>, 'type' | 'request'>;

export class Listing {
  /** Whether the hub sends players here, as far as is known. */
  isGranted = false;
  /** Hears each answer. A refusal after a grant means that another host has taken the entry over. */
  onAnswer: ((granted: boolean) => void) | undefined;
  readonly #peer: PeerCore;
  readonly #stopWatching: () => void;
  #offer: Offer;
  #request: number | undefined;
  #cancelRetry: Cancel | undefined;

  constructor(peer: PeerCore, offer: Offer) {
    this.#peer = peer;
    this.#offer = offer;
    this.#stopWatching = peer.hub.watch({
      online: () => this.#apply(),
      offline: () => (this.#request = undefined),
      message: (message) => this.#receive(message),
    });
    this.#apply();
  }

  update(changes: Partial<Pick<Offer, 'heir' | 'rank'>>): void {
    const { heir, rank } = this.#offer;
    this.#offer = { ...this.#offer, ...changes };
    if (this.isGranted && (heir !== this.#offer.heir || rank !== this.#offer.rank)) this.#send();
  }

  /** With `lingers`, the hub keeps the code for the heir. */
  close(lingers: boolean): void {
    this.#stopWatching();
    this.#cancelRetry?.();
    if (this.#request !== undefined) this.#peer.hub.send({ type: 'unlist', request: this.#request, lingers });
    this.#request = undefined;
  }

  #apply(): void {
    this.#cancelRetry?.();
    if (!this.#peer.hub.online) return;
    this.isGranted = false;
    this.#request = this.#peer.hub.newRequest();
    this.#send();
  }

  #send(): void {
    if (this.#request !== undefined) this.#peer.hub.send({ type: 'list', request: this.#request, ...this.#offer });
  }

  #receive(message: FromHub): void {
    if (message.type !== 'listed' || message.request !== this.#request) return;
    this.isGranted = message.granted;
    // What changed while the answer was on its way.
    if (message.granted) this.#send();
    else {
      this.#request = undefined;
      this.#cancelRetry = this.#peer.env.after(RETRY_MS, () => this.#apply());
    }
    this.onAnswer?.(message.granted);
  }
}
