// What a link remembers of the packets that came in: which ones it has seen, and which it owes an ack.
import { type Ack, MAX_ACKED_PACKETS } from './packet.js';
import { ReplayWindow } from './replay-window.js';

const WINDOW_PACKETS = 1024;

/** Long enough for an ack to ride on the next tick's packet. */
export const ACK_DELAY_MS = 20;
/** Nothing is resent for want of a ping's ack, so it can wait for a ride in a slower game too. */
export const PING_ACK_DELAY_MS = 60;

/** The acks of large packets steer the sender's rate, so they hardly wait. */
const LARGE_ACK_DELAY_MS = 4;
const LARGE_PACKET_BYTES = 600;
/** The counts behind `loss` are halved this often, as long as that leaves enough packets. */
const LOSS_HALF_LIFE_MS = 1000;
const MIN_LOSS_PACKETS = 64;

export class ReceivedPackets extends ReplayWindow {
  ackDueMs = Infinity;
  #owed: number[] = [];
  /** Those of the owed that were large or carried reliable data, and those of the last ack that did. */
  #toRepeat: number[] = [];
  #repeats: number[] = [];
  #newestOwed = -1;
  #newestOwedAtMs = 0;
  #expected = 0;
  #arrived = 0;
  #halveAtMs = 0;

  constructor() {
    super(WINDOW_PACKETS);
  }

  /** Every packet has a number, so the gaps show loss without a byte being spent on it. */
  get loss(): number {
    return this.#expected > this.#arrived ? 1 - this.#arrived / this.#expected : 0;
  }

  arrive(number: number, nowMs: number): void {
    if (nowMs >= this.#halveAtMs && this.#expected >= 2 * MIN_LOSS_PACKETS) {
      this.#expected /= 2;
      this.#arrived /= 2;
      this.#halveAtMs = nowMs + LOSS_HALF_LIFE_MS;
    }
    this.#expected += this.newest < 0 ? 1 : Math.min(WINDOW_PACKETS, Math.max(0, number - this.newest));
    this.#arrived++;
    this.add(number);
  }

  owe(number: number, bytes: number, carriedReliable: boolean, nowMs: number): void {
    this.#owed.push(number);
    const isLarge = bytes >= LARGE_PACKET_BYTES;
    if (carriedReliable || isLarge) this.#toRepeat.push(number);
    if (number > this.#newestOwed) {
      this.#newestOwed = number;
      this.#newestOwedAtMs = nowMs;
    }
    const delayMs = isLarge ? LARGE_ACK_DELAY_MS : carriedReliable ? ACK_DELAY_MS : PING_ACK_DELAY_MS;
    this.ackDueMs = Math.min(this.ackDueMs, nowMs + delayMs);
  }

  /** Whether an ack must go out before another packet is taken in. */
  get ackIsFull(): boolean {
    return this.#owed.length >= MAX_ACKED_PACKETS / 4;
  }

  /** Reliable data is acknowledged twice, so that one lost ack does not cause a burst of resends. */
  owedAck(nowMs: number): Ack | undefined {
    if (this.#owed.length === 0) return undefined;
    const numbers = this.#repeats.concat(this.#owed).reverse();
    if (numbers.some((number, place) => number < numbers[place + 1]!)) numbers.sort((a, b) => b - a);
    const delayMs = numbers[0] === this.#newestOwed ? nowMs - this.#newestOwedAtMs : 0;
    return { numbers, delayMs };
  }

  ackSent(): void {
    this.#repeats = this.#toRepeat;
    this.#toRepeat = [];
    this.#owed = [];
    this.#newestOwed = -1;
    this.ackDueMs = Infinity;
  }
}
