// What a link remembers of the packets that came in: which ones it has seen, and which it owes an ack.
import { type Ack, MAX_ACKED_PACKETS } from './packet.js';
import { ReplayWindow } from './replay-window.js';

const WINDOW_PACKETS = 1024;

/** Long enough for an ack to ride on the next tick's packet. */
export const ACK_DELAY_MS = 20;
/** Nothing is resent for want of a ping's ack, so it can wait for a ride in a slower game too. */
export const PING_ACK_DELAY_MS = 60;

export class ReceivedPackets extends ReplayWindow {
  ackDueMs = Infinity;
  #owed: number[] = [];
  /** Those of the owed that carried reliable data, and those of the last ack that did. */
  #toRepeat: number[] = [];
  #repeats: number[] = [];
  #newestOwed = -1;
  #newestOwedAtMs = 0;

  constructor() {
    super(WINDOW_PACKETS);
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
