// The first sign of congestion: round trips that stay above the path's base by more than its noise explains.
import { MAX_PACKET_BYTES } from './limits.js';
import { CATCH_UP_MS } from './pacing.js';
import type { RoundTrip } from './round-trip.js';

/** The queue that is tolerated on a path without jitter. */
const TOLERATED_MS = 2;
/** The base lies about two jitters below the mean, so with this margin most samples of an empty path count as calm. */
const TOLERATED_JITTERS = 3;
/**
 * Where other senders' packets show as jitter, this share of the time between a sender's own packets is tolerated too.
 * A slow sender thus yields later than a fast one, which evens them out.
 */
const TOLERATED_GAPS = 0.6;
/** A stalled event loop, or a resend within TCP, delays packets too, but releases them all at once. */
const STANDING_MS = 24;
/** The base is the least round trip of this period and the last. Senders empty the queue more often than that. */
const BASE_PERIOD_MS = 5000;
/** A few pings say little of the jitter. Too little would end the start for nothing, and too much would hide its queue. */
const FIRST_JITTER_MS = { least: 6, most: 14 };
const FULL_PACKET_BYTES = (7 / 8) * MAX_PACKET_BYTES;

/** A packet whose round trip is known. */
export interface Sample {
  readonly sentAtMs: number;
  readonly rttMs: number;
  readonly bytes: number;
  /** The rate at which it was paced. */
  readonly bytesPerMs: number;
  /** The paced bytes sent up to and with this packet. */
  readonly position: number;
}

class RecentMinimum {
  #current = Infinity;
  #previous = Infinity;
  #endsAtMs = -Infinity;

  get value(): number {
    return Math.min(this.#current, this.#previous);
  }

  raise(by: number): void {
    this.#current += by;
    this.#previous += by;
  }

  add(value: number, nowMs: number): void {
    if (nowMs >= this.#endsAtMs) {
      this.#previous = this.#current;
      this.#current = Infinity;
      this.#endsAtMs = nowMs + BASE_PERIOD_MS;
    }
    this.#current = Math.min(this.#current, value);
  }
}

export class QueueGauge {
  /** The round trip of a full packet that meets no queue. */
  baseMs = Infinity;
  jitterMs: number;
  /** How long the last sample queued. */
  queueMs = 0;
  /** The first of the unbroken run of samples that have queued for too long. Undefined while the path is calm. */
  onset: Sample | undefined;
  #samplesSinceOnset = 0;
  #last: Sample | undefined;
  // On a slow path a full packet takes visibly longer than a small one, which is no queue.
  #leastOfFull = new RecentMinimum();
  #leastOfAny = new RecentMinimum();

  /** Begins with what the link's pings have shown. */
  constructor({ samples, minMs, meanMs, jitterMs }: RoundTrip, nowMs: number) {
    this.jitterMs = Math.min(FIRST_JITTER_MS.most, Math.max(FIRST_JITTER_MS.least, samples > 2 ? jitterMs : 0));
    if (samples > 0) this.#leastOfAny.add((this.baseMs = Math.max(minMs, meanMs - 2 * jitterMs)), nowMs);
  }

  get toleratedMs(): number {
    return TOLERATED_MS + TOLERATED_JITTERS * this.jitterMs;
  }

  /** Alone, evenly paced packets meet an even delay. */
  get isShared(): boolean {
    return this.jitterMs > TOLERATED_MS / 2;
  }

  /** Whether too many samples in a row have queued to be chance. */
  get seesQueue(): boolean {
    return this.onset !== undefined && this.#samplesSinceOnset >= Math.min(6, 1.5 + this.jitterMs / 5);
  }

  get seesStandingQueue(): boolean {
    if (!this.seesQueue) return false;
    const [first, last] = [this.onset!, this.#last!];
    return Math.min(last.sentAtMs - first.sentAtMs, arrivalOf(last) - arrivalOf(first)) >= STANDING_MS;
  }

  add(sample: Sample, bytesPerMs: number): void {
    const { rttMs, sentAtMs } = sample;
    if (this.#last) {
      // A queue that had time to empty between two samples is not the same queue.
      const idleMs = sentAtMs - this.#last.sentAtMs - (sample.position - this.#last.position) / sample.bytesPerMs;
      if (idleMs > this.queueMs + CATCH_UP_MS) this.forgetOnset();
    }
    this.#leastOfAny.add(rttMs, sentAtMs);
    this.#leastOfFull.add(sample.bytes >= FULL_PACKET_BYTES ? rttMs : Infinity, sentAtMs);
    const gapMs = MAX_PACKET_BYTES / bytesPerMs;
    this.baseMs = Math.min(this.#leastOfFull.value, this.#leastOfAny.value + gapMs);
    this.queueMs = rttMs - this.baseMs;
    if (this.#last && Math.abs(sample.bytes - this.#last.bytes) < MAX_PACKET_BYTES - FULL_PACKET_BYTES) {
      // One leap, as when a queue has been emptied, says little about the noise.
      const stepMs = Math.min(Math.abs(rttMs - this.#last.rttMs), this.toleratedMs);
      this.jitterMs += (stepMs - this.jitterMs) / 32;
    }
    this.#last = sample;
    const sharingMs = Math.min(TOLERATED_GAPS * gapMs, 2 * TOLERATED_JITTERS * this.jitterMs);
    if (this.queueMs <= this.toleratedMs + sharingMs) return this.forgetOnset();
    this.onset ??= sample;
    this.#samplesSinceOnset++;
  }

  forgetOnset(): void {
    this.onset = undefined;
    this.#samplesSinceOnset = 0;
  }

  /** A bottleneck that has slowed takes longer over each packet. If it has not, the next samples undo this. */
  slowed(fromBytesPerMs: number, toBytesPerMs: number): void {
    this.#leastOfFull.raise(MAX_PACKET_BYTES / toBytesPerMs - MAX_PACKET_BYTES / fromBytesPerMs);
  }

  /** Takes the round trips from now on for those of an empty path. */
  rebase(): void {
    this.#leastOfFull = new RecentMinimum();
    this.#leastOfAny = new RecentMinimum();
    this.forgetOnset();
  }
}

export function arrivalOf({ sentAtMs, rttMs }: Sample): number {
  return sentAtMs + rttMs;
}
