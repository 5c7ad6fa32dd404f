// What a link remembers of the packets that await an ack: when each left, and what must be resent without one.
import { Queue } from '../base/queue.js';
import type { Fragment } from './outbox.js';
import type { Ack } from './packet.js';
import { RoundTrip } from './round-trip.js';

/** A fixed window: 1.6 MB a second at 100 ms. */
const MAX_BYTES_IN_FLIGHT = 160 * 1024;
/** So that the window bounds the number of packets too. */
const MIN_CHARGE_BYTES = 256;
/** A packet that was given up is remembered this long, since its ack may show that the round trip has grown. */
const REMEMBER_MS = 5000;

interface Sent {
  readonly atMs: number;
  readonly fragments: readonly Fragment[];
  /** Zero once acknowledged or given up. */
  chargeBytes: number;
}

export class SentPackets {
  readonly roundTrip = new RoundTrip();
  newestAcked = -1;
  loss = 0;
  readonly #byNumber = new Map<number, Sent>();
  readonly #inFlight = new Queue<Sent>();
  #bytesInFlight = 0;
  #firstTimed = 0;

  get windowIsOpen(): boolean {
    return this.#bytesInFlight < MAX_BYTES_IN_FLIGHT;
  }

  add(number: number, fragments: readonly Fragment[], bytes: number, nowMs: number): void {
    for (const [oldest, { atMs }] of this.#byNumber) {
      if (nowMs - atMs < REMEMBER_MS) break;
      this.#byNumber.delete(oldest);
      this.loss += (1 - this.loss) / 64;
    }
    const sent = { atMs: nowMs, fragments, chargeBytes: fragments.length > 0 ? Math.max(bytes, MIN_CHARGE_BYTES) : 0 };
    this.#byNumber.set(number, sent);
    this.#bytesInFlight += sent.chargeBytes;
    if (fragments.length > 0) this.#inFlight.push(sent);
  }

  acknowledge({ numbers, delayMs }: Ack, nowMs: number): void {
    for (const number of numbers) {
      const sent = this.#byNumber.get(number);
      if (sent === undefined) continue;
      this.#byNumber.delete(number);
      this.loss -= this.loss / 64;
      this.newestAcked = Math.max(this.newestAcked, number);
      if (number === numbers[0] && number >= this.#firstTimed)
        this.roundTrip.add(Math.max(0, nowMs - sent.atMs - delayMs));
      this.#release(sent);
      for (const fragment of sent.fragments) fragment.outbox.acknowledge(fragment);
    }
  }

  /** Hands overdue fragments back to their lanes. */
  expire(timeoutMs: number, nowMs: number): void {
    while (this.nextExpiryMs(timeoutMs) <= nowMs) {
      const sent = this.#inFlight.shift()!;
      this.#release(sent);
      for (const fragment of sent.fragments) fragment.outbox.resend(fragment);
    }
  }

  nextExpiryMs(timeoutMs: number): number {
    while (this.#inFlight.at(0)?.chargeBytes === 0) this.#inFlight.shift();
    return (this.#inFlight.at(0)?.atMs ?? Infinity) + timeoutMs;
  }

  /** Measures afresh from packet `number` on, because the path has changed. */
  retimeFrom(number: number): void {
    this.#firstTimed = number;
    this.roundTrip.restart();
  }

  #release(sent: Sent): void {
    this.#bytesInFlight -= sent.chargeBytes;
    sent.chargeBytes = 0;
  }
}
