// A peer's entry in the hub's list of a network that peers keep up among themselves, such as a world.
import type { PeerId } from '../wire/hub-protocol.js';
import type { HubClient } from './hub-client.js';

export class FirstContacts {
  readonly #hub: HubClient;
  readonly #name: string;
  readonly #request: number;
  readonly #stopWatching: () => void;

  /**
   * Lists this peer under `name`, now and whenever the hub is back. Each time, `met` is given a few others at random, or
   * none if it is the first. They may have crashed, or be joining still.
   */
  constructor(hub: HubClient, name: string, met: (peers: readonly PeerId[]) => void) {
    this.#hub = hub;
    this.#name = name;
    this.#request = hub.newRequest();
    this.#stopWatching = hub.watch({
      online: () => this.ask(),
      message: (message) => {
        if (message.type === 'met' && message.request === this.#request) met(message.peers);
      },
    });
    this.ask();
  }

  /**
   * Does nothing while the hub is away. An anchor is given only the others who have asked as anchors within
   * `ANCHOR_LIFETIME_MS`. If each connected part of a network has one, any answer shows a split.
   */
  ask(isAnchor = false): void {
    this.#hub.send({ type: 'meet', request: this.#request, name: this.#name, isAnchor });
  }

  close(): void {
    this.#stopWatching();
    this.#hub.send({ type: 'part', name: this.#name });
  }
}
