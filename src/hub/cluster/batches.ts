// One direction of a circuit: what one event produces leaves as one numbered batch, so that a loss shows as a gap.
import type { Clock } from '../../base/env.js';

export class Batches<Item> {
  readonly #clock: Clock;
  readonly #send: (number: number, items: Item[]) => void;
  #items: Item[] = [];
  #nextNumber = 0;

  constructor(clock: Clock, send: (number: number, items: Item[]) => void) {
    this.#clock = clock;
    this.#send = send;
  }

  add(item: Item): void {
    if (this.#items.push(item) === 1) this.#clock.soon(() => this.#items.length > 0 && this.flush());
  }

  /** With nothing waiting, this is a heartbeat. */
  flush(): void {
    this.#send(this.#nextNumber++, this.#items.splice(0));
  }
}
