// The sending half of a lane: it cuts messages into fragments, and keeps reliable ones until they are acknowledged.
import { Queue } from '../base/queue.js';
import { Slab } from '../base/slab.js';
import { copyOf } from '../wire/bytes.js';
import { appendToBatch, batchedBytes } from './batch.js';
import {
  BACKLOG_BYTES,
  FRAGMENT_BYTES,
  FRAGMENT_OVERHEAD_BYTES,
  LANE_WINDOW_BYTES,
  LINK_WINDOW_BYTES,
  MAX_UNRELIABLE_BYTES,
  NAMED_FRAGMENT_BYTES,
} from './limits.js';
import { book } from './pacing.js';
import { type Binding, type Frame, frameHeaderBytes, isReliable } from './packet.js';

/** A lane with no more than this to send is urgent, and is not paced, as long as it keeps to a modest rate. */
const LIGHT_BYTES = 512;
const URGENT_BYTES_PER_MS = 24;
const URGENT_BURST_MS = 100;
/** Beyond this the oldest waiting unreliable messages are dropped. A sender that heeds backpressure never gets here. */
const MAX_UNRELIABLE_PENDING_BYTES = 4 * MAX_UNRELIABLE_BYTES;
const BUSY_BYTES = 16 * 1024;

interface Message {
  data: Uint8Array;
  /** A batch has room beyond this. */
  length: number;
  batched: boolean;
  /** These three are set when the first fragment is cut. */
  sequence: number;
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
  /** The sums over all lanes. */
  pendingBytes: number;
  windowBytes: number;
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
  /** What has never been sent. A sender that bounds this, and not `pendingBytes`, can fill a long, fast path. */
  unsentBytes = 0;
  /** Called when `pendingBytes` has fallen. */
  onProgress: (() => void) | undefined;
  closed = false;
  readonly #sender: Sender;
  /** Messages that have not been begun, and the last of them. */
  readonly #waiting = new Queue<Message>();
  #newest: Message | undefined;
  /** The message that has been begun, and not cut to its end. */
  #cutting: Message | undefined;
  /** Reliable messages that have been begun, from the oldest that is not wholly acknowledged. */
  #begun: Queue<Message> | undefined;
  #resends: Queue<Fragment> | undefined;
  /** Only while a reliable lane is busy, so that an idle one holds no buffer. */
  #slab: Slab | undefined;
  #nextSequence = 0;
  #windowBytes = 0;
  #backlogBytes = 0;
  #urgentAtMs = -Infinity;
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
    if (this.pendingBytes === 0) return true;
    const oldest = this.#begun?.at(0);
    const isAllAcked = oldest === undefined || (oldest === this.#cutting && oldest.acked === oldest.cut);
    return !this.#opened && isAllAcked && this.nextFrameBytes() === undefined;
  }

  /** Keeps `data` until it is sent, so the caller must leave it alone. */
  push(data: Uint8Array): void {
    if (!this.#coalesce(data)) this.#enqueue(data);
  }

  /** For data that is only lent. */
  pushCopy(data: Uint8Array): void {
    if (!this.#coalesce(data)) this.#enqueue(this.#slab?.copyOf(data) ?? copyOf(data));
  }

  /** What was pushed is still delivered, unless the other end never opens the name. */
  close(): void {
    this.closed = true;
  }

  /** Its number goes to another lane, and what it still holds is given up. */
  discard(): void {
    while (this.#waiting.shift());
    this.#newest = this.#cutting = this.#begun = this.#resends = this.#slab = undefined;
    this.unsentBytes = 0;
    this.#addPending(-this.pendingBytes);
    this.#addWindow(-this.#windowBytes);
  }

  /** The other end has opened the name. */
  open(): void {
    this.#opened = true;
    this.#sender.wake(this);
  }

  /** The most room that the fragment from `take` needs. Undefined if there is none to take. */
  nextFrameBytes(): number | undefined {
    while (this.#resends?.at(0)?.acked) this.#resends.shift();
    const lost = this.#resends?.at(0);
    const message = lost?.message ?? this.#cutting ?? this.#waiting.at(0);
    if (message === undefined || (!lost && !this.#mayCut(message))) return undefined;
    const dataBytes =
      message.cut > 0 ? pieceBytes(message, lost?.index ?? message.cut) : Math.min(message.length, this.#fragmentBytes);
    return frameHeaderBytes(this.#opened ? undefined : this.binding) + dataBytes;
  }

  /** Whether all that the lane has to send would leave a packet half empty. */
  get isLight(): boolean {
    return this.unsentBytes <= LIGHT_BYTES && (this.#resends?.at(0)?.message.length ?? 0) <= LIGHT_BYTES;
  }

  /** Whether a frame of this size may skip pacing. If so, it is counted as having done that. */
  claimUrgency(frameBytes: number, nowMs: number): boolean {
    if (!this.isLight || this.#urgentAtMs > nowMs) return false;
    this.#urgentAtMs = book(this.#urgentAtMs, frameBytes / URGENT_BYTES_PER_MS, nowMs, URGENT_BURST_MS);
    return true;
  }

  /** Only after `nextFrameBytes` has found a fragment. */
  take(): Fragment {
    const lost = this.#resends?.shift();
    if (lost) return lost;
    const message = (this.#cutting ??= this.#begin());
    const index = message.cut++;
    const bytes = pieceBytes(message, index);
    const isLast = message.cut === message.count;
    if (isLast) this.#cutting = undefined;
    this.unsentBytes -= bytes + (isLast ? FRAGMENT_OVERHEAD_BYTES : 0);
    if (this.reliable) {
      this.#addWindow(bytes + FRAGMENT_OVERHEAD_BYTES);
      if (!this.#opened) this.#backlogBytes += bytes + FRAGMENT_OVERHEAD_BYTES;
    } else {
      this.#addPending(this.unsentBytes - this.pendingBytes);
      this.onProgress?.();
    }
    return { outbox: this, message, index, acked: false };
  }

  frameOf({ message, index }: Fragment): Frame {
    const { sequence, count, data, batched } = message;
    const start = index * message.fragmentBytes;
    return {
      lane: this.lane,
      // Every frame names the lane until the other end answers, so that the first message needs no round trip.
      binding: this.#opened ? undefined : this.binding,
      sequence: this.reliable || count > 1 ? sequence : undefined,
      batched: batched || undefined,
      index,
      count,
      data: count === 1 && !batched ? data : data.subarray(start, start + pieceBytes(message, index)),
    };
  }

  resend(fragment: Fragment): void {
    if (fragment.acked) return;
    (this.#resends ??= new Queue()).push(fragment);
    this.#sender.wake(this);
  }

  acknowledge(fragment: Fragment): void {
    if (fragment.acked) return;
    fragment.acked = true;
    fragment.message.acked++;
    this.#addPending(-pieceBytes(fragment.message, fragment.index));
    const begun = this.#begun!;
    for (let oldest = begun.at(0); oldest && oldest.acked === oldest.count; oldest = begun.at(0)) {
      begun.shift();
      this.#addPending(-FRAGMENT_OVERHEAD_BYTES);
      this.#addWindow(-oldest.length - oldest.count * FRAGMENT_OVERHEAD_BYTES);
      if (this.#sender.bulkLane === this) this.#sender.bulkLane = undefined;
    }
    if (this.pendingBytes > 0) this.#sender.wake(this);
    else this.#begun = this.#resends = this.#slab = undefined;
    this.onProgress?.();
  }

  get #fragmentBytes(): number {
    return this.#opened ? FRAGMENT_BYTES : NAMED_FRAGMENT_BYTES;
  }

  #enqueue(data: Uint8Array): void {
    const { length } = data;
    if (!this.reliable) {
      // One that has been begun is finished, or under a flood of large messages none would ever be.
      const roomBytes = this.binding.delivery === 'latest' ? 0 : MAX_UNRELIABLE_PENDING_BYTES - length;
      while (this.#waiting.length > 0 && this.pendingBytes > roomBytes) {
        this.#addUnsent(-this.#waiting.shift()!.length - FRAGMENT_OVERHEAD_BYTES);
      }
    } else if (this.pendingBytes > BUSY_BYTES) this.#slab ??= new Slab();
    this.#newest = { data, length, batched: false, sequence: 0, fragmentBytes: 0, count: 0, cut: 0, acked: 0 };
    this.#waiting.push(this.#newest);
    this.#addUnsent(length + FRAGMENT_OVERHEAD_BYTES);
    // Behind another reliable message, this one changes nothing about what may go now.
    if (!this.reliable || this.#waiting.length === 1) this.#sender.wake(this);
  }

  /** Adds `data` to the newest message, if that still waits and both fit in a fragment. */
  #coalesce(data: Uint8Array): boolean {
    const message = this.#newest;
    if (message === undefined || !this.reliable) return false;
    const { length, batched } = message;
    if ((batched ? length : batchedBytes(length)) + batchedBytes(data.length) > this.#fragmentBytes) return false;
    if (!batched) {
      const first = message.data;
      message.data = this.#slab?.cut(FRAGMENT_BYTES) ?? new Uint8Array(FRAGMENT_BYTES);
      message.length = appendToBatch(message.data, 0, first);
      message.batched = true;
    }
    message.length = appendToBatch(message.data, message.length, data);
    this.#addUnsent(message.length - length);
    return true;
  }

  #begin(): Message {
    const message = this.#waiting.shift()!;
    if (message === this.#newest) this.#newest = undefined;
    message.sequence = this.#nextSequence++;
    message.fragmentBytes = this.#fragmentBytes;
    message.count = Math.max(1, Math.ceil(message.length / message.fragmentBytes));
    if (this.reliable) (this.#begun ??= new Queue()).push(message);
    return message;
  }

  #mayCut(message: Message): boolean {
    if (!this.reliable) return true;
    const mostBytes = Math.min(message.length, FRAGMENT_BYTES) + FRAGMENT_OVERHEAD_BYTES;
    if (!this.#opened) return this.#backlogBytes + mostBytes <= BACKLOG_BYTES;
    if (this.#windowBytes + mostBytes <= LANE_WINDOW_BYTES) return true;
    if (this.#sender.windowBytes + mostBytes <= LINK_WINDOW_BYTES) return true;
    return message === this.#begun?.at(0) && (this.#sender.bulkLane ??= this) === this;
  }

  #addUnsent(bytes: number): void {
    this.unsentBytes += bytes;
    this.#addPending(bytes);
  }

  #addPending(bytes: number): void {
    this.pendingBytes += bytes;
    this.#sender.pendingBytes += bytes;
  }

  #addWindow(bytes: number): void {
    this.#windowBytes += bytes;
    this.#sender.windowBytes += bytes;
  }
}

function pieceBytes({ length, fragmentBytes }: Message, index: number): number {
  return Math.min(fragmentBytes, length - index * fragmentBytes);
}
