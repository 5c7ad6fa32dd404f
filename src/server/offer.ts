// A server's offer to open rooms. It is made again whenever the hub comes back.
import { PlaymeshError } from '../base/errors.js';
import type { PeerCore } from '../peer/peer.js';
import type { Excuse, FromHub } from '../wire/hub-protocol.js';

const HUB_PATIENCE_MS = 10_000;

export interface OfferTerms {
  readonly game: string;
  readonly key: string;
  readonly copies: number;
}

export interface OfferOwner {
  readonly load: number;
  /** With a `room`, only a save of that room is wanted. */
  asked(code: string, room: string | undefined): void;
  dismissed(): void;
}

export class Offer {
  /** Settles with the hub's first answer. */
  readonly granted: Promise<void>;
  readonly #peer: PeerCore;
  readonly #terms: OfferTerms;
  readonly #owner: OfferOwner;
  readonly #stopWatching: () => void;
  #request: number | undefined;
  #settle: ((error?: PlaymeshError) => void) | undefined;

  constructor(peer: PeerCore, terms: OfferTerms, owner: OfferOwner) {
    this.#peer = peer;
    this.#terms = terms;
    this.#owner = owner;
    this.granted = new Promise((resolve, reject) => {
      const cancel = peer.env.after(HUB_PATIENCE_MS, () => this.#settle?.(peer.hub.unreachable()));
      this.#settle = (error) => {
        this.#settle = undefined;
        cancel();
        if (error) reject(error);
        else resolve();
      };
    });
    this.#stopWatching = peer.hub.watch({
      online: () => this.#make(),
      offline: () => (this.#request = undefined),
      message: (message) => this.#receive(message),
      rejected: () => owner.dismissed(),
    });
    this.#make();
  }

  tellLoad(): void {
    if (this.#request === undefined) return;
    this.#peer.hub.send({ type: 'serve', request: this.#request, load: this.#owner.load, ...this.#terms });
  }

  decline(code: string, excuse: Excuse): void {
    if (this.#request !== undefined) this.#peer.hub.send({ type: 'decline', request: this.#request, code, excuse });
    this.tellLoad();
  }

  withdraw(): void {
    this.#stopWatching();
    if (this.#request !== undefined) this.#peer.hub.send({ type: 'unlist', request: this.#request, lingers: false });
    this.#request = undefined;
  }

  #make(): void {
    this.#request = this.#peer.hub.newRequest();
    this.tellLoad();
  }

  #receive(message: FromHub): void {
    if (!('request' in message) || message.request !== this.#request) return;
    if (message.type === 'open') this.#owner.asked(message.code, message.room);
    else if (message.type === 'listed' && message.granted) this.#settle?.();
    else if (message.type === 'listed') {
      const advice = "Give the hub's own, as `serverKey` or with --server-key.";
      const error = new PlaymeshError('wrong-server-key', `The hub did not accept this server's key. ${advice}`);
      if (this.#settle) return this.#settle(error);
      this.#peer.report(error);
      this.#owner.dismissed();
    }
  }
}
