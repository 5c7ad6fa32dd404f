// The congestion controller of one path. It paces at a rate that it keeps just below the bottleneck's, so that the queue
// there is empty most of the time.
//
//   Start    A short, fast flight. If it meets no queue, its rate is kept, and grows by half each round trip.
//   Retreat  When a queue stands, measure the rate at which it is served, go a little below that, and pause for as long
//            as packets queued. That empties it, so every sender sees the true base again, however late it came.
//   Probe    Grow by a fixed step each second, which evens out the shares of senders whatever their round trips, and by
//            a factor that rises with the time since the last retreat, which finds new room soon.
import { MAX_PACKET_BYTES } from './limits.js';
import { LossGauge } from './loss-gauge.js';
import { book, CATCH_UP_MS } from './pacing.js';
import { arrivalOf, QueueGauge, type Sample } from './queue-gauge.js';
import type { RoundTrip } from './round-trip.js';

// Rates are in bytes a millisecond.
const FIRST_RATE = 1000;
/** The start would take too long from less. */
const LEAST_FIRST_RATE = 16;
const MIN_RATE = 2;
const MAX_RATE = 1_000_000;
const FIRST_FLIGHT_BYTES = 16 * MAX_PACKET_BYTES;
/** For a rate that has some evidence, and no proof. */
const KNOWN_FLIGHT_BYTES = 4 * FIRST_FLIGHT_BYTES;
/** What may be in flight when even a first flight has had no answer in time. */
const LEAST_FLIGHT_BYTES = 3 * MAX_PACKET_BYTES;
/** Growth in each round trip of the start; less where an earlier controller has found the link to be slow. */
const START_GAIN = 0.5;
const WARY_START_GAIN = 0.15;
/** The share of the measured rate that a retreat keeps. */
const RETREAT_TO = 0.85;
/** Trebled on a shared path, where coming to even shares matters more than the last milliseconds. */
const STEP_PER_SECOND = 3;
/** After t seconds of probing, the rate grows by this times t² of itself each second, up to `MAX_GROWTH`. */
const GROWTH = 0.02;
const MAX_GROWTH = 1.5;
/** On a path shorter than this, a mistake is seen so soon that probing may run faster. */
const NEARBY_MS = 10;
/** On a path shorter than this, most delay is a stall of one of the two processes, which leaves no queue behind. */
const LOCAL_MS = 1;
/** One stall must not collapse the rate of such a path. If it has really slowed, the next retreat follows at once. */
const LOCAL_LEAST_SHARE = 0.75;
const LEAST_BASE_MS = 0.2;
/** For this long after a cut, the rate is still below the one that was borne. */
const SAFE_SECONDS = 1;
/** An ack covers no more than this of sending, unless the packets arrived in a bunch. */
const BUNCH_MS = 12;
const MAX_PAUSE_MS = 1000;
/** A delay that outlasts this many retreats and this long is not of this sender's making: the path has grown longer. */
const STUBBORN_RETREATS = 3;
const STUBBORN_MS = 1500;
/** After this long without use, the rate has to prove itself with a short flight again. */
const STALE_MS = 1000;

/** A paced packet on its way. */
export interface Flight {
  readonly controller: Congestion;
  readonly sentAtMs: number;
  readonly bytes: number;
  readonly position: number;
  readonly rate: number;
  readonly bytesInFlight: number;
  /** How much had gone, without a break, as fast as the rate allowed. 0 if the rate was not what held the sender. */
  readonly runBytes: number;
}

interface Retreat {
  readonly onset: Sample;
  readonly fromRate: number;
  /** Packets up to here left before the retreat, and tell of the queue that caused it. */
  readonly position: number;
  pausedMs: number;
}

export class Congestion {
  rate: number;
  lastSentMs: number;
  readonly #queue: QueueGauge;
  readonly #loss = new LossGauge();
  /** 0 once the start is over. */
  #startGain: number;
  #probedSeconds = 0;
  #freeAtMs = -Infinity;
  #position = 0;
  #sampledPosition = 0;
  #heldUpPosition = 0;
  #bytesInFlight = 0;
  /** Bounds what is in flight until the rate has been proved. */
  #trustedBytes: number;
  #runBytes = 0;
  #heldByRate = false;
  #retreat: Retreat | undefined;
  /** The retreats since the path was last calm, and the rate that the first of them chose. */
  #unrest: { readonly sinceMs: number; readonly rate: number; retreats: number } | undefined;
  /** What stood before the last cut for loss, and where that cut took effect. */
  #beforeLoss = { rate: 0, startGain: 0, probedSeconds: 0, position: 0 };

  /** `provenRate` is what an earlier controller of the link had shown. The bottleneck is often the same on a new path. */
  constructor(roundTrip: RoundTrip, provenRate: number | undefined, nowMs: number) {
    this.rate = Math.min(FIRST_RATE, Math.max(provenRate ?? FIRST_RATE, LEAST_FIRST_RATE));
    this.#startGain = this.rate < FIRST_RATE / 2 ? WARY_START_GAIN : START_GAIN;
    this.#trustedBytes = provenRate === undefined ? FIRST_FLIGHT_BYTES : KNOWN_FLIGHT_BYTES;
    this.#queue = new QueueGauge(roundTrip, nowMs);
    this.lastSentMs = nowMs;
  }

  get provenRate(): number | undefined {
    return this.#trustedBytes >= KNOWN_FLIGHT_BYTES || this.rate < FIRST_RATE / 2 ? this.rate : undefined;
  }

  /** When the next packet may go. Infinity while too much is in flight, which guards against a path that has stalled. */
  get readyAtMs(): number {
    const { baseMs, toleratedMs } = this.#queue;
    const windowBytes = 1.5 * this.rate * (baseMs + toleratedMs + CATCH_UP_MS) + 4 * MAX_PACKET_BYTES;
    return this.#bytesInFlight < Math.min(windowBytes, this.#trustedBytes) ? this.#freeAtMs : Infinity;
  }

  send(bytes: number, nowMs: number): Flight {
    const isStale = nowMs - this.lastSentMs > STALE_MS + 2 * this.#queue.baseMs;
    if (isStale) this.#trustedBytes = Math.min(this.#trustedBytes, FIRST_FLIGHT_BYTES);
    this.lastSentMs = nowMs;
    this.#freeAtMs = book(this.#freeAtMs, bytes / this.rate, nowMs);
    this.#runBytes += bytes;
    return {
      controller: this,
      sentAtMs: nowMs,
      bytes,
      position: (this.#position += bytes),
      rate: this.rate,
      bytesInFlight: (this.#bytesInFlight += bytes),
      runBytes: this.#heldByRate ? this.#runBytes : 0,
    };
  }

  /** The sender has stopped for now. A rate that is not what stops it is not being tested, and must not grow. */
  stopped(hasMore: boolean, nowMs: number): void {
    this.#heldByRate = hasMore && this.readyAtMs > nowMs && this.readyAtMs < Infinity;
    if (!this.#heldByRate) this.#runBytes = 0;
  }

  /** The packet was acknowledged or, if `isOverdue`, given up. */
  landed({ bytes, position }: Flight, isOverdue: boolean): void {
    this.#bytesInFlight -= bytes;
    if (this.#isDrained) this.#freeAtMs = Math.min(this.#freeAtMs, this.lastSentMs + bytes / this.rate);
    // A flight that has vanished whole may only be held up, and another must not be piled on it.
    const isUnanswered = position - this.#sampledPosition > LEAST_FLIGHT_BYTES;
    if (isOverdue && isUnanswered)
      this.#trustedBytes = this.#sampledPosition > 0 ? FIRST_FLIGHT_BYTES : LEAST_FLIGHT_BYTES;
  }

  /** `flight` is the newest packet of an ack that covered `ackedBytes`. */
  timed(flight: Flight, rttMs: number, ackedBytes: number, nowMs: number): void {
    const { sentAtMs, bytes, position } = flight;
    const sample = { sentAtMs, bytes, bytesPerMs: flight.rate, position, rttMs };
    const queue = this.#queue;
    const newBytes = Math.max(0, position - this.#sampledPosition);
    this.#sampledPosition += newBytes;
    // What is acknowledged all at once may have been held up somewhere, which hides how it queued.
    const isBunched = ackedBytes > BUNCH_MS * Math.max(FIRST_RATE, this.rate);
    if (isBunched && this.#trustedBytes < Infinity) this.#heldUpPosition = this.#position;
    if (this.#retreat && position > this.#retreat.position) this.#endRetreat(this.#retreat, nowMs);
    queue.add(sample, this.rate);
    // A first flight is too short for its queue to stand.
    const isOvershot = this.#trustedBytes < Infinity && queue.seesQueue && queue.queueMs > 2 * CATCH_UP_MS;
    if (!this.#retreat && (isOvershot || queue.seesStandingQueue)) {
      this.#retreat = { onset: queue.onset!, fromRate: this.rate, position: this.#position, pausedMs: 0 };
    }
    if (this.#retreat) return this.#retreatFurther(this.#retreat, sample, flight.runBytes, nowMs);
    if (queue.onset) return;
    this.#unrest = undefined;
    const provedBytes = position > this.#heldUpPosition ? Infinity : KNOWN_FLIGHT_BYTES;
    const isProved = flight.runBytes >= (3 / 4) * FIRST_FLIGHT_BYTES;
    this.#trustedBytes = Math.max(this.#trustedBytes, isProved ? provedBytes : 2 * flight.bytesInFlight);
    if (flight.runBytes > 0) this.#grow(Math.min(newBytes, flight.runBytes) / this.rate);
  }

  /** Told the fate of each packet in the order sent, once a late ack is unlikely. */
  judged({ position, sentAtMs, rate }: Flight, lost: boolean): void {
    if (position <= this.#beforeLoss.position) return;
    const isSafe = this.#startGain === 0 && this.#probedSeconds < SAFE_SECONDS;
    const verdict = this.#loss.add(lost, sentAtMs, Math.max(NEARBY_MS, this.#queue.baseMs / 2), isSafe);
    if (verdict === 'excess') {
      this.#beforeLoss = {
        rate: this.rate,
        startGain: this.#startGain,
        probedSeconds: this.#probedSeconds,
        position: this.#position,
      };
      this.#setRate(Math.min(rate, this.rate) * RETREAT_TO * Math.max(1 / 4, this.#loss.carriedShare));
      this.#stopGrowing();
    } else if (verdict === 'mistaken' && this.#beforeLoss.rate > this.rate) {
      this.rate = this.#beforeLoss.rate;
      this.#startGain = this.#beforeLoss.startGain;
      this.#probedSeconds = this.#beforeLoss.probedSeconds;
    }
  }

  /** Whether a pause has nothing left to empty. */
  get #isDrained(): boolean {
    return this.#bytesInFlight === 0 && this.#queue.baseMs < LOCAL_MS;
  }

  /** `usedMs` is for how long the rate has been used in full, and borne. */
  #grow(usedMs: number): void {
    const { baseMs } = this.#queue;
    const roundTrips = usedMs / Math.max(NEARBY_MS, baseMs, usedMs);
    if (this.#startGain > 0) return this.#setRate(this.rate * (1 + this.#startGain * roundTrips));
    const seconds = (usedMs / 1000) * Math.max(1, NEARBY_MS / Math.max(LEAST_BASE_MS, baseMs));
    this.#probedSeconds += seconds;
    const growth = Math.min(MAX_GROWTH, GROWTH * this.#probedSeconds * this.#probedSeconds);
    const step = Math.min(STEP_PER_SECOND * (this.#queue.isShared ? 3 : 1), this.rate / 4);
    this.#setRate(this.rate + (step + growth * this.rate) * seconds);
  }

  #stopGrowing(): void {
    this.#startGain = 0;
    this.#probedSeconds = 0;
  }

  /** Each packet that was already on its way refines the measure of the bottleneck, and of the queue. */
  #retreatFurther(retreat: Retreat, sample: Sample, runBytes: number, nowMs: number): void {
    const { onset, fromRate } = retreat;
    const { queueMs, jitterMs, toleratedMs } = this.#queue;
    const spanMs = arrivalOf(sample) - arrivalOf(onset);
    // A queue that does not grow needs only the pause, if the rate was not in full use or has been cut for it already.
    // Nor does it end the start, whose overshoot would make it grow.
    const isGrowing = sample.rttMs - onset.rttMs > Math.max(toleratedMs, spanMs / 16);
    const wasInFullUse = runBytes > sample.position - onset.position;
    const needsCut = isGrowing || (wasInFullUse && !this.#unrest && this.#startGain === 0);
    if (needsCut && this.#queue.onset === onset) {
      const isMeasured = spanMs > toleratedMs && sample.position > onset.position;
      const servedRate = isMeasured ? (sample.position - onset.position) / (spanMs - jitterMs) : Infinity;
      const leastRate = this.#queue.baseMs < LOCAL_MS ? LOCAL_LEAST_SHARE * fromRate : 0;
      this.#setRate(RETREAT_TO * Math.min(fromRate, Math.max(leastRate, servedRate)));
      this.#stopGrowing();
      this.#beforeLoss.rate = 0;
    }
    const pauseMs = Math.min(MAX_PAUSE_MS, queueMs - jitterMs) - retreat.pausedMs;
    if (pauseMs <= 0 || this.#isDrained) return;
    retreat.pausedMs += pauseMs;
    this.#freeAtMs = book(this.#freeAtMs, pauseMs, nowMs, 0);
  }

  #endRetreat({ fromRate }: Retreat, nowMs: number): void {
    this.#retreat = undefined;
    if (this.rate < RETREAT_TO * RETREAT_TO * fromRate) {
      this.#queue.slowed(fromRate, this.rate);
      this.#trustedBytes = Infinity;
    }
    this.#queue.forgetOnset();
    const unrest = (this.#unrest ??= { sinceMs: nowMs, rate: this.rate, retreats: 0 });
    if (++unrest.retreats < STUBBORN_RETREATS || nowMs - unrest.sinceMs < STUBBORN_MS) return;
    this.#queue.rebase();
    this.rate = unrest.rate;
  }

  #setRate(rate: number): void {
    this.rate = Math.min(MAX_RATE, Math.max(MIN_RATE, rate));
  }
}
