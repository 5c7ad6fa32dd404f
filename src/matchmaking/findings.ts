// What one search has learnt of other seekers. It travels with the ticket, so every desk knows it.
import type { Clock } from '../base/env.js';
import { Recent } from '../base/recent.js';
import type { PeerId } from '../wire/certificate.js';
import { type Finding, MAX_FINDINGS } from './protocol.js';

/** A round trip that was too long may have been a bad moment. */
const MEASUREMENT_LIFETIME_MS = 60_000;
/** Long enough for another match to be proposed first. */
const BAR_MS = 4000;

interface Note {
  rttMs: number | undefined;
  measuredAtMs: number;
  score: number;
  barredUntilMs: number;
  bars: number;
}

export class Findings {
  readonly #clock: Clock;
  /** Least recent first. */
  readonly #notes = new Recent<PeerId, Note>(MAX_FINDINGS);

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get all(): Finding[] {
    const nowMs = this.#clock.nowMs();
    return [...this.#notes].map(([peer, { rttMs, measuredAtMs, score, barredUntilMs }]) => ({
      peer,
      rttMs: nowMs - measuredAtMs < MEASUREMENT_LIFETIME_MS ? rttMs : undefined,
      score,
      isBarred: nowMs < barredUntilMs,
    }));
  }

  measured(peer: PeerId, rttMs: number): void {
    Object.assign(this.#noteOf(peer), { rttMs, measuredAtMs: this.#clock.nowMs() });
  }

  scored(peer: PeerId, score: number): void {
    this.#noteOf(peer).score = score;
  }

  /** Twice as long each time. */
  bar(peer: PeerId): void {
    const note = this.#noteOf(peer);
    note.barredUntilMs = this.#clock.nowMs() + BAR_MS * (1 << Math.min(4, note.bars++));
  }

  #noteOf(peer: PeerId): Note {
    const note = this.#notes.get(peer) ?? {
      rttMs: undefined,
      measuredAtMs: 0,
      score: 0,
      barredUntilMs: -Infinity,
      bars: 0,
    };
    this.#notes.set(peer, note);
    return note;
  }
}
