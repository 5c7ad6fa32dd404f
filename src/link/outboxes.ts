// The sending lanes of one link: who has which number, and whose fragment goes next.
import { LANE_WINDOW_BYTES, MAX_LANES } from './limits.js';
import { type Fragment, Outbox, type Sender } from './outbox.js';
import type { Binding, Delivery, Frame } from './packet.js';

/** Lane 0 is always open, and carries the link's own messages. */
export const CONTROL: Binding = { serial: 0, delivery: 'ordered', name: '' };

/** The body of one packet. */
export interface Load {
  readonly frames: Frame[];
  readonly reliable: Fragment[];
  /** Whether any frame was not urgent. */
  paced: boolean;
}

/** What may go at this moment. */
export interface Leave {
  readonly mayHurry: boolean;
  readonly mayPace: boolean;
  /** A packet has only just left, so a few bytes that are not urgent may wait for more to join them. */
  readonly mayGather: boolean;
}

export class Outboxes implements Sender {
  pendingBytes = 0;
  windowBytes = 0;
  /** Whether the last `load` left a fragment behind. */
  hasMore = false;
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

  /** Takes the lowest free number, since low numbers are cheapest on the wire. Undefined if none is free. */
  add(name: string, delivery: Delivery, priority: number): Outbox | undefined {
    let lane = this.#byLane.findIndex((outbox) => outbox.closed && outbox.pendingBytes === 0);
    if (lane < 0) lane = this.#byLane.length;
    // A lane that waits for its name to be opened may have the answer on its way, so it is given up last.
    if (lane === MAX_LANES) lane = this.#byLane.findIndex((outbox) => outbox.closed && outbox.settled);
    if (lane < 0) return undefined;
    this.#byLane[lane]?.discard();
    return (this.#byLane[lane] = new Outbox(lane, { serial: this.#nextSerial++, delivery, name }, priority, this));
  }

  at(lane: number): Outbox | undefined {
    return this.#byLane[lane];
  }

  opened(serial: number): void {
    this.#byLane.find((outbox) => outbox.binding.serial === serial)?.open();
  }

  wake(outbox: Outbox): void {
    if (!this.#awake.includes(outbox)) this.#enqueue(outbox);
    this.#onWake();
  }

  /** Fills one packet, by priority. Lanes of equal priority take turns. Undefined if nothing may go. */
  load(roomBytes: number, { mayHurry, mayPace, mayGather }: Leave, nowMs: number): Load | undefined {
    let load: Load | undefined;
    this.hasMore = false;
    for (let place = 0; place < this.#awake.length;) {
      const outbox = this.#awake[place]!;
      const bytes = outbox.nextFrameBytes();
      if (bytes === undefined) {
        // A lane that waits for room in the window that all share hears of no change, so it stays awake.
        if (outbox.unsentBytes > 0 && this.windowBytes > LANE_WINDOW_BYTES) place++;
        else this.#awake.splice(place, 1);
        continue;
      }
      const isUrgent = bytes <= roomBytes && mayHurry && outbox.claimUrgency(bytes, nowMs);
      const gathers = mayGather && load === undefined && outbox.isLight;
      if (!isUrgent && (!mayPace || gathers || bytes > roomBytes)) {
        this.hasMore = true;
        // What does not fit begins the next packet, and only what is urgent may pass it.
        mayPace &&= gathers;
        place++;
        continue;
      }
      const fragment = outbox.take();
      load ??= { frames: [], reliable: [], paced: false };
      load.frames.push(outbox.frameOf(fragment));
      if (outbox.reliable) load.reliable.push(fragment);
      load.paced ||= !isUrgent;
      roomBytes -= bytes;
      // Taking a fragment calls a listener, which may have woken other lanes.
      this.#awake.splice(this.#awake.indexOf(outbox), 1);
      this.#enqueue(outbox);
    }
    return load;
  }

  #enqueue(outbox: Outbox): void {
    let place = this.#awake.length;
    while (place > 0 && this.#awake[place - 1]!.priority < outbox.priority) place--;
    this.#awake.splice(place, 0, outbox);
  }
}
