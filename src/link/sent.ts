// What a link remembers of the packets that await an ack: when each left, and what must be resent without one.
import { Numbered } from '../base/numbered.js';
import { Queue } from '../base/queue.js';
import type { Flight } from './congestion.js';
import type { Fragment } from './outbox.js';
import type { Ack } from './packet.js';
import { RoundTrip } from './round-trip.js';

/** A packet that was given up is remembered this long, since its ack may show that the round trip has grown. */
const REMEMBER_MS = 5000;
const SWEEP_EVERY_MS = 1000;

interface Sent {
  readonly number: number;
  readonly atMs: number;
  readonly fragments: readonly Fragment[];
  readonly flight: Flight | undefined;
  state: 'awaited' | 'acked' | 'givenUp';
  /** The part of its wait that was the plain timeout, once it has been given up. */
  timeoutMs: number;
}

export class SentPackets {
  readonly roundTrip = new RoundTrip();
  newestAcked = -1;
  readonly #byNumber = new Numbered<Sent>();
  /** Those that are paced or carry reliable data, oldest first. */
  readonly #inFlight = new Queue<Sent>();
  /** Paced packets whose fate their controller has not been told. */
  readonly #unjudged = new Queue<Sent>();
  #lastAckMs = -Infinity;
  #sweepAtMs = -Infinity;
  #firstTimed = 0;
  /** Added to the timeout once packets that were given up prove to have been overtaken, as in RFC 8985. */
  #reorderingMs = 0;

  add(number: number, fragments: readonly Fragment[], flight: Flight | undefined, nowMs: number): void {
    if (nowMs >= this.#sweepAtMs) this.#sweep(nowMs);
    const sent: Sent = { number, atMs: nowMs, fragments, flight, state: 'awaited', timeoutMs: Infinity };
    this.#byNumber.add(number, sent);
    if (flight || fragments.length > 0) this.#inFlight.push(sent);
    if (flight) this.#unjudged.push(sent);
  }

  acknowledge({ numbers, delayMs }: Ack, nowMs: number): void {
    const isAfterOutage = nowMs - this.#lastAckMs > 2 * this.roundTrip.timeoutMs;
    const newest = this.#byNumber.get(numbers[0]!);
    let ackedBytes = 0;
    for (const number of numbers) {
      const sent = this.#byNumber.get(number);
      if (sent === undefined) continue;
      this.#byNumber.delete(number);
      this.#lastAckMs = nowMs;
      this.newestAcked = Math.max(this.newestAcked, number);
      const lateMs = sent.flight ? nowMs - sent.atMs - sent.timeoutMs : 0;
      this.#reorderingMs = Math.max(this.#reorderingMs, Math.min(1.25 * lateMs, this.roundTrip.meanMs / 2));
      this.#settle(sent, 'acked');
      ackedBytes += sent.flight?.bytes ?? 0;
      for (const fragment of sent.fragments) fragment.outbox.acknowledge(fragment);
    }
    if (newest && newest.number >= this.#firstTimed) {
      const rttMs = Math.max(0, nowMs - newest.atMs - delayMs);
      this.roundTrip.add(rttMs);
      newest.flight?.controller.timed(newest.flight, rttMs, ackedBytes, nowMs);
    }
    // What was lost while nothing at all got through says nothing about the rate.
    if (isAfterOutage) while ((this.#unjudged.at(0)?.number ?? Infinity) < this.newestAcked) this.#unjudged.shift();
  }

  /** Hands overdue fragments back to their lanes, and tells the controller which packets were lost. */
  expire(timeoutMs: number, nowMs: number): void {
    while (this.nextExpiryMs(timeoutMs) <= nowMs) {
      const sent = this.#inFlight.shift()!;
      this.#settle(sent, 'givenUp');
      sent.timeoutMs = timeoutMs;
      for (const fragment of sent.fragments) fragment.outbox.resend(fragment);
    }
    for (let sent = this.#unjudged.at(0); sent; sent = this.#unjudged.at(0)) {
      // A needless resend costs one packet, and a needless cut of the rate much more, so the verdict waits longer.
      const mayYetArrive = sent.state !== 'acked' && nowMs - sent.atMs < 1.5 * sent.timeoutMs;
      if (mayYetArrive || sent.number > this.newestAcked) break;
      this.#unjudged.shift();
      sent.flight!.controller.judged(sent.flight!, sent.state === 'givenUp');
    }
  }

  nextExpiryMs(timeoutMs: number): number {
    while (this.#inFlight.at(0)?.state === 'acked') this.#inFlight.shift();
    const oldest = this.#inFlight.at(0);
    if (oldest === undefined) return Infinity;
    // While acks keep coming and none has passed it, a packet is more likely queued than lost.
    const sinceMs = oldest.number < this.newestAcked ? oldest.atMs : Math.max(oldest.atMs, this.#lastAckMs);
    return sinceMs + timeoutMs + this.#reorderingMs;
  }

  /** Measures afresh from packet `number` on, because the path has changed. */
  retimeFrom(number: number): void {
    this.#firstTimed = number;
    this.roundTrip.restart();
  }

  #settle(sent: Sent, state: Sent['state']): void {
    if (sent.state === 'awaited') sent.flight?.controller.landed(sent.flight, state === 'givenUp');
    sent.state = state;
  }

  #sweep(nowMs: number): void {
    this.#sweepAtMs = nowMs + SWEEP_EVERY_MS;
    this.#reorderingMs *= 7 / 8;
    while (nowMs - (this.#byNumber.oldest?.atMs ?? nowMs) >= REMEMBER_MS)
      this.#byNumber.delete(this.#byNumber.oldest!.number);
    while (nowMs - (this.#unjudged.at(0)?.atMs ?? nowMs) > REMEMBER_MS) this.#unjudged.shift();
  }
}
