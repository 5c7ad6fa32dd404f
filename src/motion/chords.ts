// Velocities from positions. A chord is the straight line between two observations that follow each other.
import type { Observation } from './types.js';

export interface Chord {
  readonly vx: number;
  readonly vy: number;
  readonly seconds: number;
}

const AT_REST: Chord = { vx: 0, vy: 0, seconds: 0 };

// Velocities this close, as a share of the change in question, differ only by rounding.
const ROUNDING = 1e-4;

export function lengthOf(x: number, y: number): number {
  return Math.sqrt(x * x + y * y);
}

/** The chord that ends `back` observations before the last. A trail that is too short repeats its first chord. */
export function chordOf(trail: readonly Observation[], back: number): Chord {
  const end = Math.max(1, trail.length - 1 - back);
  const [from, to] = [trail[end - 1], trail[end]];
  if (from === undefined || to === undefined || !(to.atMs > from.atMs)) return AT_REST;
  const seconds = (to.atMs - from.atMs) / 1000;
  return { vx: (to.x - from.x) / seconds, vy: (to.y - from.y) / seconds, seconds };
}

/**
 * Whether the last chord but one cut a corner between two straight lines. Its velocity is then a mixture of theirs,
 * and says nothing of what is to come.
 */
export function followsCorner(trail: readonly Observation[]): boolean {
  if (trail.length < 5) return false;
  const [after, cut, before] = [chordOf(trail, 0), chordOf(trail, 1), chordOf(trail, 2)];
  const change = gap(before, after);
  const detour = gap(before, cut) + gap(cut, after) - change;
  return gap(chordOf(trail, 3), before) <= ROUNDING * change && detour <= ROUNDING * change;
}

function gap(a: Chord, b: Chord): number {
  return lengthOf(a.vx - b.vx, a.vy - b.vy);
}
