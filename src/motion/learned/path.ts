// What a network predicts: how the velocity will differ from the last chord's, at evenly spaced moments.
//
// The difference changes evenly between those knots and stays as it is after the last. So a path has no jolts, and one
// that is followed for too long goes straight on.
import type { Kinematics } from '../types.js';

const KNOTS = 6;
const KNOT_SECONDS = 0.2;

/** An x and a y for each knot. */
export const PATH_OUTPUTS = 2 * KNOTS;

/** Adds to `into` the distance and the velocity that `path` has gained after `seconds`. */
export function follow(path: ArrayLike<number>, seconds: number, into: Kinematics): void {
  let vx = path[0]!;
  let vy = path[1]!;
  let left = seconds;
  for (let at = 2; at < PATH_OUTPUTS && left > 0; at += 2) {
    const span = Math.min(left, KNOT_SECONDS);
    const gainX = ((path[at]! - vx) * span) / KNOT_SECONDS;
    const gainY = ((path[at + 1]! - vy) * span) / KNOT_SECONDS;
    into.x += (vx + gainX / 2) * span;
    into.y += (vy + gainY / 2) * span;
    vx += gainX;
    vy += gainY;
    left -= span;
  }
  into.x += vx * left;
  into.y += vy * left;
  into.vx += vx;
  into.vy += vy;
}
