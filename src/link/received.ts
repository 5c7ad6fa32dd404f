// What a link remembers of the packets that came in: which ones it has seen, and which it owes an ack.
import { type Ack, MAX_ACKED_PACKETS } from './packet.js';

const WINDOW_PACKETS = 1024;

/** Long enough for an ack to ride on the next tick's packet. */
export const ACK_DELAY_MS = 20;
/** Nothing is resent for want of a ping's ack, so it can wait for a ride in a slower game too. */
const PING_ACK_DELAY_MS = 60;

export class ReceivedPackets {
  newest = -1;
  ackDueMs = Infinity;
  readonly #seen = new Int32Array(WINDOW_PACKETS / 32);
  #owed: number[] = [];
  /** Those of the owed that carried reliable data, and those of the last ack that did. */
  #toRepeat: number[] = [];
  #repeats: number[] = [];
  #newestOwed = -1;
  #newestOwedAtMs = 0;

  isNew(number: number): boolean {
    if (number > this.newest) return true;
    return number > this.newest - WINDOW_PACKETS && (this.#seen[wordOf(number)]! & (1 << number)) === 0;
  }

  add(number: number): void {
    for (let skipped = Math.max(this.newest + 1, number - WINDOW_PACKETS); skipped < number; skipped++) {
      this.#seen[wordOf(skipped)]! &= ~(1 << skipped);
    }
    this.#seen[wordOf(number)]! |= 1 << number;
    this.newest = Math.max(this.newest, number);
  }

  owe(number: number, carriedReliable: boolean, nowMs: number): void {
    this.#owed.push(number);
    if (carriedReliable) this.#toRepeat.push(number);
    if (number > this.#newestOwed) {
      this.#newestOwed = number;
      this.#newestOwedAtMs = nowMs;
    }
    this.ackDueMs = Math.min(this.ackDueMs, nowMs + (carriedReliable ? ACK_DELAY_MS : PING_ACK_DELAY_MS));
  }

  /** Whether an ack must go out before another packet is taken in. */
  get ackIsFull(): boolean {
    return this.#owed.length >= MAX_ACKED_PACKETS / 4;
  }

  /** Reliable data is acknowledged twice, so that one lost ack does not cause a burst of resends. */
  takeAck(nowMs: number): Ack | undefined {
    if (this.#owed.length === 0) return undefined;
    const numbers = [...this.#owed, ...this.#repeats].sort((a, b) => b - a);
    const delayMs = numbers[0] === this.#newestOwed ? nowMs - this.#newestOwedAtMs : 0;
    this.#repeats = this.#toRepeat;
    this.#toRepeat = [];
    this.#owed = [];
    this.#newestOwed = -1;
    this.ackDueMs = Infinity;
    return { numbers, delayMs };
  }
}

function wordOf(number: number): number {
  return (number % WINDOW_PACKETS) >>> 5;
}
