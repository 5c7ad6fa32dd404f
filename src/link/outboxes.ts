// The sending lanes of one link: who has which number, and whose fragment goes next.
import { MAX_LANES } from './limits.js';
import { type Fragment, Outbox, type Sender } from './outbox.js';
import type { Binding, Delivery } from './packet.js';

/** Lane 0 is always open, and carries the link's own messages. */
export const CONTROL: Binding = { serial: 0, delivery: 'ordered', name: '' };

export class Outboxes implements Sender {
  bulkLane: Outbox | undefined;
  readonly control: Outbox;
  readonly #byLane: Outbox[];
  /** The lanes that may have something to send, highest priority first. */
  readonly #awake: Outbox[] = [];
  readonly #onWake: () => void;
  #nextSerial = 1;

  constructor(onWake: () => void) {
    this.#onWake = onWake;
    this.control = new Outbox(0, CONTROL, Infinity, this);
    this.#byLane = [this.control];
  }

  get settled(): boolean {
    return this.#byLane.every((outbox) => outbox.settled);
  }

  get anyAwake(): boolean {
    return this.#awake.length > 0;
  }

  get pendingBytes(): number {
    return this.#byLane.reduce((bytes, outbox) => bytes + outbox.pendingBytes, 0);
  }

  /** Takes the lowest free number, since low numbers are cheapest on the wire. Undefined if none is free. */
  add(name: string, delivery: Delivery, priority: number): Outbox | undefined {
    let lane = this.#byLane.findIndex((outbox) => outbox.closed && outbox.pendingBytes === 0);
    if (lane < 0) lane = this.#byLane.length;
    // A lane that waits for its name to be opened may have the answer on its way, so it is given up last.
    if (lane === MAX_LANES) lane = this.#byLane.findIndex((outbox) => outbox.closed && outbox.settled);
    if (lane < 0) return undefined;
    return (this.#byLane[lane] = new Outbox(lane, { serial: this.#nextSerial++, delivery, name }, priority, this));
  }

  opened(serial: number): void {
    this.#byLane.find((outbox) => outbox.binding.serial === serial)?.open();
  }

  wake(outbox: Outbox): void {
    if (!this.#awake.includes(outbox)) this.#enqueue(outbox);
    this.#onWake();
  }

  /** Lanes of equal priority take turns. Unreliable ones are not held up by the window. */
  next(windowIsOpen: boolean): Fragment | undefined {
    for (let place = 0; place < this.#awake.length; place++) {
      const outbox = this.#awake[place]!;
      if (outbox.reliable && !windowIsOpen) continue;
      const fragment = outbox.next();
      // A lane that waits for another's large message hears of no change, so it stays awake.
      if (!fragment && outbox.pendingBytes > 0 && this.bulkLane) continue;
      this.#awake.splice(place--, 1);
      if (!fragment) continue;
      this.#enqueue(outbox);
      return fragment;
    }
    return undefined;
  }

  #enqueue(outbox: Outbox): void {
    let place = this.#awake.length;
    while (place > 0 && this.#awake[place - 1]!.priority < outbox.priority) place--;
    this.#awake.splice(place, 0, outbox);
  }
}
