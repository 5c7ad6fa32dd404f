// The models that need no training: straight on, a parabola, and a circle.
import { math } from '../game/math/index.js';
import { chordOf, followsCorner } from './chords.js';
import { bounded, secondsInto, termOf } from './terms.js';
import type { MotionModel } from './types.js';

// Nothing keeps one acceleration for long, and a parabola runs away. After this the course goes straight on.
const MAX_ACCELERATING_SECONDS = 1;
// More than this, in radians from one chord to the next, is a bounce or a corner rather than a curve.
const MAX_BEND = 1;

/** Keeps its velocity. Terms: vx, vy. */
export const firstOrder: MotionModel = {
  id: 'first-order',
  inputs: [],
  fit(trail) {
    const { vx, vy } = chordOf(trail, 0);
    return [bounded(vx), bounded(vy)];
  },
  predict(course, atMs, into) {
    const seconds = secondsInto(course, atMs);
    into.vx = termOf(course, 0);
    into.vy = termOf(course, 1);
    into.x = course.x + into.vx * seconds;
    into.y = course.y + into.vy * seconds;
  },
};

/** Keeps its acceleration. Terms: vx, vy, ax, ay. */
export const secondOrder: MotionModel = {
  id: 'second-order',
  inputs: [],
  fit(trail) {
    const last = chordOf(trail, 0);
    const before = followsCorner(trail) ? last : chordOf(trail, 1);
    // A chord has the velocity of its middle.
    const apartSeconds = (before.seconds + last.seconds) / 2;
    const ax = bounded((last.vx - before.vx) / apartSeconds);
    const ay = bounded((last.vy - before.vy) / apartSeconds);
    return [bounded(last.vx + (ax * last.seconds) / 2), bounded(last.vy + (ay * last.seconds) / 2), ax, ay];
  },
  predict(course, atMs, into) {
    const seconds = secondsInto(course, atMs);
    const accelerating = bounded(seconds, MAX_ACCELERATING_SECONDS);
    const gainX = termOf(course, 2) * accelerating;
    const gainY = termOf(course, 3) * accelerating;
    into.vx = termOf(course, 0) + gainX;
    into.vy = termOf(course, 1) + gainY;
    into.x = course.x + into.vx * seconds - (gainX * accelerating) / 2;
    into.y = course.y + into.vy * seconds - (gainY * accelerating) / 2;
  },
};

/** Keeps its speed and its rate of turn. Terms: vx, vy, radians a second. */
export const constantTurn: MotionModel = {
  id: 'constant-turn',
  inputs: [],
  fit(trail) {
    const [last, before] = [chordOf(trail, 0), chordOf(trail, 1)];
    const bend = math.atan2(before.vx * last.vy - before.vy * last.vx, before.vx * last.vx + before.vy * last.vy);
    const isCurve = Math.abs(bend) <= MAX_BEND && !followsCorner(trail);
    const rate = isCurve ? bounded((2 * bend) / (before.seconds + last.seconds)) : 0;
    // The mover has turned on since the middle of the chord, and its arc is longer than the chord.
    const half = (rate * last.seconds) / 2;
    const along = math.cos(half) / sinc(half);
    return [bounded(last.vx * along - last.vy * half), bounded(last.vy * along + last.vx * half), rate];
  },
  predict(course, atMs, into) {
    const seconds = secondsInto(course, atMs);
    const vx = termOf(course, 0);
    const vy = termOf(course, 1);
    const half = (termOf(course, 2) * seconds) / 2;
    const cos = math.cos(half);
    const sin = math.sin(half);
    const chordVx = vx * cos - vy * sin;
    const chordVy = vy * cos + vx * sin;
    const reach = half === 0 ? seconds : (seconds * sin) / half;
    into.x = course.x + chordVx * reach;
    into.y = course.y + chordVy * reach;
    into.vx = chordVx * cos - chordVy * sin;
    into.vy = chordVy * cos + chordVx * sin;
  },
};

function sinc(angle: number): number {
  return angle === 0 ? 1 : math.sin(angle) / angle;
}
