// The sending half of a lane: it cuts messages into fragments, and keeps reliable ones until they are acknowledged.
import { Queue } from '../base/queue.js';
import {
  BACKLOG_BYTES,
  FRAGMENT_BYTES,
  FRAGMENT_OVERHEAD_BYTES,
  LANE_WINDOW_BYTES,
  NAMED_FRAGMENT_BYTES,
} from './limits.js';
import { type Binding, type Frame, isReliable } from './packet.js';

interface Message {
  readonly data: Uint8Array;
  sequence: number;
  /** These two are set when the first fragment is cut. */
  fragmentBytes: number;
  count: number;
  cut: number;
  acked: number;
}

export interface Fragment {
  readonly outbox: Outbox;
  readonly message: Message;
  readonly index: number;
  acked: boolean;
}

/** What the lanes of one link share. */
export interface Sender {
  /** The one lane that may exceed its window, to finish a large message. Were it all, they could jam the receiver. */
  bulkLane: Outbox | undefined;
  /** Told that a lane has something to send. */
  wake(outbox: Outbox): void;
}

export class Outbox {
  readonly lane: number;
  readonly binding: Binding;
  readonly priority: number;
  readonly reliable: boolean;
  /** What has been pushed and is neither acknowledged nor, if unreliable, sent. */
  pendingBytes = 0;
  /** Called when `pendingBytes` has fallen. */
  onProgress: (() => void) | undefined;
  closed = false;
  readonly #sender: Sender;
  readonly #messages = new Queue<Message>();
  readonly #resends = new Queue<Fragment>();
  /** How many of `#messages` have been cut to their end. */
  #cutMessages = 0;
  #nextSequence = 0;
  #windowBytes = 0;
  #backlogBytes = 0;
  #opened: boolean;

  constructor(lane: number, binding: Binding, priority: number, sender: Sender) {
    this.lane = lane;
    this.binding = binding;
    this.priority = priority;
    this.reliable = isReliable(binding.delivery);
    this.#sender = sender;
    this.#opened = lane === 0;
  }

  /** Whether nothing is left that could be sent or acknowledged as things stand. */
  get settled(): boolean {
    if (this.#messages.length === 0) return true;
    const head = this.#messages.at(0)!;
    return !this.#opened && this.#cutMessages === 0 && head.acked === head.cut && !this.#mayCut(head);
  }

  /** Keeps `data` until it is sent, so the caller must leave it alone. */
  push(data: Uint8Array): void {
    if (this.binding.delivery === 'latest' && this.#messages.length > 0) this.#retire();
    this.#messages.push({ data, sequence: 0, fragmentBytes: 0, count: 0, cut: 0, acked: 0 });
    this.pendingBytes += data.length + FRAGMENT_OVERHEAD_BYTES;
    this.#sender.wake(this);
  }

  /** What was pushed is still delivered, unless the other end never opens the name. */
  close(): void {
    this.closed = true;
  }

  /** The other end has opened the name. */
  open(): void {
    this.#opened = true;
    this.#sender.wake(this);
  }

  next(): Fragment | undefined {
    for (let lost = this.#resends.shift(); lost; lost = this.#resends.shift()) if (!lost.acked) return lost;
    const message = this.#messages.at(this.#cutMessages);
    if (message === undefined || !this.#mayCut(message)) return undefined;
    if (message.cut === 0) {
      message.sequence = this.#nextSequence++;
      message.fragmentBytes = this.#opened ? FRAGMENT_BYTES : NAMED_FRAGMENT_BYTES;
      message.count = Math.max(1, Math.ceil(message.data.length / message.fragmentBytes));
    }
    const index = message.cut++;
    if (this.reliable) {
      const chargeBytes = pieceOf(message, index).length + FRAGMENT_OVERHEAD_BYTES;
      this.#windowBytes += chargeBytes;
      if (!this.#opened) this.#backlogBytes += chargeBytes;
      if (message.cut === message.count) this.#cutMessages++;
    } else if (message.cut === message.count) {
      this.#retire();
      this.onProgress?.();
    }
    return { outbox: this, message, index, acked: false };
  }

  frameOf({ message, index }: Fragment): Frame {
    const { sequence, count } = message;
    return {
      lane: this.lane,
      // Every frame names the lane until the other end answers, so that the first message needs no round trip.
      binding: this.#opened ? undefined : this.binding,
      sequence: this.reliable || count > 1 ? sequence : undefined,
      index,
      count,
      data: pieceOf(message, index),
    };
  }

  resend(fragment: Fragment): void {
    if (fragment.acked) return;
    this.#resends.push(fragment);
    this.#sender.wake(this);
  }

  acknowledge(fragment: Fragment): void {
    if (fragment.acked) return;
    fragment.acked = true;
    fragment.message.acked++;
    this.pendingBytes -= pieceOf(fragment.message, fragment.index).length;
    for (
      let head = this.#messages.at(0);
      head && head.acked > 0 && head.acked === head.count;
      head = this.#messages.at(0)
    ) {
      this.#retire();
      this.#cutMessages--;
      this.#windowBytes -= head.data.length + head.count * FRAGMENT_OVERHEAD_BYTES;
      if (this.#sender.bulkLane === this) this.#sender.bulkLane = undefined;
    }
    if (this.#messages.length > 0) this.#sender.wake(this);
    this.onProgress?.();
  }

  #mayCut(message: Message): boolean {
    if (!this.reliable) return true;
    const mostBytes = Math.min(message.data.length, FRAGMENT_BYTES) + FRAGMENT_OVERHEAD_BYTES;
    if (!this.#opened) return this.#backlogBytes + mostBytes <= BACKLOG_BYTES;
    if (this.#windowBytes + mostBytes <= LANE_WINDOW_BYTES) return true;
    return this.#cutMessages === 0 && (this.#sender.bulkLane ??= this) === this;
  }

  #retire(): void {
    const { data } = this.#messages.shift()!;
    this.pendingBytes -= FRAGMENT_OVERHEAD_BYTES + (this.reliable ? 0 : data.length);
  }
}

function pieceOf({ data, fragmentBytes, count }: Message, index: number): Uint8Array {
  return count === 1 ? data : data.subarray(index * fragmentBytes, (index + 1) * fragmentBytes);
}
