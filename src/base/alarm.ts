// One timer that can be moved, for an owner with many deadlines.
import type { Cancel, Clock } from './env.js';

/** A timer this late means that the machine slept. */
export const SLEPT_MS = 1000;

export class Alarm {
  readonly #clock: Clock;
  readonly #ring: (lateMs: number) => void;
  #dueMs = Infinity;
  #cancel: Cancel | undefined;

  /** A large `lateMs` tells that this machine was asleep, and so that silence from others proves nothing. */
  constructor(clock: Clock, ring: (lateMs: number) => void) {
    this.#clock = clock;
    this.#ring = ring;
  }

  /** Rings at `dueMs`, unless it is set to ring sooner. */
  by(dueMs: number): void {
    if (dueMs >= this.#dueMs) return;
    const nowMs = this.#clock.nowMs();
    // Setting an overdue timer again would put it off, and forget how late it is.
    if (nowMs >= this.#dueMs) return;
    this.#cancel?.();
    this.#dueMs = Math.max(dueMs, nowMs);
    this.#cancel = this.#clock.after(this.#dueMs - nowMs, this.#fire);
  }

  stop(): void {
    this.#cancel?.();
    this.#cancel = undefined;
    this.#dueMs = Infinity;
  }

  readonly #fire = (): void => {
    const lateMs = this.#clock.nowMs() - this.#dueMs;
    this.#cancel = undefined;
    this.#dueMs = Infinity;
    this.#ring(lateMs);
  };
}
