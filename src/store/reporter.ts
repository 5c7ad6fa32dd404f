// The events of a store. An error that nobody listens for goes on to the peer.
import { Listeners } from '../base/emitter.js';
import type { PlaymeshError } from '../base/errors.js';
import type { PeerCore } from '../peer/peer.js';
import type { StoreEvents } from './types.js';

export class Reporter extends Listeners<StoreEvents> {
  readonly #peer: PeerCore;

  constructor(peer: PeerCore) {
    super((error, name) => (name === 'error' ? peer.report(error) : this.report(error)));
    this.#peer = peer;
  }

  report(error: PlaymeshError): void {
    if (this.has('error')) this.emit('error', error);
    else this.#peer.report(error);
  }
}
