// What all the links of one peer share: the budget for what it sends. Urgent packets take what they need of it, and
// paced ones take turns at the rest.
import { MAX_PACKET_BYTES } from './limits.js';
import { book } from './pacing.js';

/** How far urgent packets may run ahead of the budget, so that one tick's packets to all players leave together. */
const BURST_MS = 50;
/** Acks cannot wait, and a long download must not silence this peer long after it has ended. */
const MAX_DEBT_MS = 5000;

export class Uplink {
  readonly #msPerByte: number;
  readonly #burstMs: number;
  #freeAtMs = -Infinity;
  /** The same clock, had only urgent packets been sent. */
  #urgentFreeAtMs = -Infinity;

  /** Infinity for no budget. */
  constructor(bytesPerSecond: number) {
    this.#msPerByte = 1000 / bytesPerSecond;
    this.#burstMs = Math.max(BURST_MS, 2 * MAX_PACKET_BYTES * this.#msPerByte);
  }

  hasRoomForUrgent(nowMs: number): boolean {
    return this.#urgentFreeAtMs <= nowMs + this.#burstMs;
  }

  /** For what is sent on behalf of others. False if the budget has no room, which it keeps first for this peer's own. */
  admits(bytes: number, nowMs: number): boolean {
    if (this.#urgentFreeAtMs > nowMs + this.#burstMs / 2) return false;
    this.spendUrgent(bytes, nowMs);
    return true;
  }

  spendUrgent(bytes: number, nowMs: number): void {
    this.#urgentFreeAtMs = book(this.#urgentFreeAtMs, bytes * this.#msPerByte, nowMs);
    this.spendOnAck(bytes, nowMs);
  }

  spendOnAck(bytes: number, nowMs: number): void {
    if (this.#freeAtMs < nowMs + MAX_DEBT_MS) this.spendPaced(bytes, nowMs);
  }

  /** Returns when the same link may send again, which is after the links that are waiting now. */
  spendPaced(bytes: number, nowMs: number): number {
    return (this.#freeAtMs = book(this.#freeAtMs, bytes * this.#msPerByte, nowMs));
  }
}
