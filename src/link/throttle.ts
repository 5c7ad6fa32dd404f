// When a link may send its next paced packet: once both its congestion controller and the peer's budget allow it.
import { Congestion, type Flight } from './congestion.js';
import type { Leave } from './outboxes.js';
import type { RoundTrip } from './round-trip.js';
import type { Uplink } from './uplink.js';

/** A controller that has been idle this long knows little, and is dropped so that the link is small again. */
const FORGET_MS = 10_000;
/** At high rates, packets leave a few at a time and not each by a timer of its own. */
const TIMER_SLACK_MS = 1;

export class Throttle {
  /** When packets that were held back may go. Infinity if there are none, or only an ack can free them. */
  dueMs = Infinity;
  #congestion: Congestion | undefined;
  #provenRate: number | undefined;
  #budgetAtMs = -Infinity;

  leave(uplink: Uplink, nowMs: number): Leave {
    return {
      mayHurry: uplink.hasRoomForUrgent(nowMs),
      mayPace: this.#readyAtMs <= nowMs,
      mayGather: nowMs < (this.#congestion?.lastSentMs ?? -Infinity) + TIMER_SLACK_MS,
    };
  }

  send(bytes: number, roundTrip: RoundTrip, uplink: Uplink, nowMs: number): Flight {
    this.#budgetAtMs = uplink.spendPaced(bytes, nowMs);
    this.#congestion ??= new Congestion(roundTrip, this.#provenRate, nowMs);
    return this.#congestion.send(bytes, nowMs);
  }

  /** The link has sent what it could. */
  stopped(hasMore: boolean, nowMs: number): void {
    this.#congestion?.stopped(hasMore && this.#budgetAtMs <= nowMs, nowMs);
    if (this.#congestion && nowMs - this.#congestion.lastSentMs > FORGET_MS) this.restart();
    this.dueMs = hasMore ? Math.max(this.#readyAtMs, nowMs) + TIMER_SLACK_MS : Infinity;
  }

  restart(): void {
    this.#provenRate = this.#congestion?.provenRate ?? this.#provenRate;
    this.#congestion = undefined;
  }

  get #readyAtMs(): number {
    return Math.max(this.#budgetAtMs, this.#congestion?.readyAtMs ?? -Infinity);
  }
}
