// Pacing by a virtual clock: each packet books the time that it takes at the rate, and the next waits for that to pass.

/** Timers fire late, by 4 ms in browsers. This much unused time may be made up for. */
export const CATCH_UP_MS = 6;

/** When the next packet may go, once one that takes `costMs` has gone. */
export function book(freeAtMs: number, costMs: number, nowMs: number, catchUpMs = CATCH_UP_MS): number {
  return Math.max(freeAtMs, nowMs - catchUpMs) + costMs;
}
