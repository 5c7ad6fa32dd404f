// Reading a course that another peer sent, whatever is in it.
import type { Course } from './types.js';

/** No model's course has more terms than this. */
export const MAX_TERMS = 32;

// Far beyond any game, and small enough that products of a few such numbers stay finite.
const LIMIT = 1e12;

export function bounded(value: number | undefined, limit = LIMIT): number {
  if (value === undefined || Number.isNaN(value)) return 0;
  return Math.max(-limit, Math.min(limit, value));
}

export function termOf(course: Course, index: number): number {
  return bounded(course.terms[index]);
}

/** Negative if the receiver's clock is a little behind the sender's. */
export function secondsInto(course: Course, atMs: number): number {
  return bounded((atMs - course.atMs) / 1000);
}
