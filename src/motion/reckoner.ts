// The receiver's side of dead reckoning: where a mover is now, with no jolt when its course is corrected.
//
// At a correction, the difference between what was shown and the new course is kept, in position and in velocity, and
// a polynomial takes both to zero. The course itself is never filtered, so a right one is shown with no lag.
import { checkOption } from '../base/check.js';
import { checkModel } from './reporter.js';
import type { Course, Kinematics, MotionModel } from './types.js';

const MAX_BLEND_MS = 60_000;

/** Says where one remote mover is now, with no jolt when its course is corrected. */
export class Reckoner {
  readonly #model: MotionModel;
  readonly #blendMs: number;
  #course: Course | undefined;
  /** What was shown at `#takenAtMs`, less what the course says of that moment. */
  #offset: Kinematics | undefined;
  #takenAtMs = 0;

  /** A correction is complete after `blendMs`. */
  constructor(model: MotionModel, blendMs: number) {
    checkModel(model);
    checkOption.number('blendMs', blendMs, 0, MAX_BLEND_MS);
    this.#model = model;
    this.#blendMs = blendMs;
  }

  /** The course last taken. */
  get course(): Course | undefined {
    return this.#course;
  }

  /** `nowMs` is on the clock of `course.atMs`. The first course, and one that `jumps`, is shown at once. */
  take(course: Course, nowMs: number, jumps = false): void {
    let offset: Kinematics | undefined;
    if (this.#course && !jumps && this.#blendMs > 0) {
      offset = { x: 0, y: 0, vx: 0, vy: 0 };
      this.#model.predict(course, nowMs, offset);
      const { x, y, vx, vy } = offset;
      this.at(nowMs, offset);
      offset.x -= x;
      offset.y -= y;
      offset.vx -= vx;
      offset.vy -= vy;
    }
    this.#course = course;
    this.#offset = offset;
    this.#takenAtMs = nowMs;
  }

  /** Leaves `into` alone until a course has been taken. */
  at(nowMs: number, into: Kinematics): void {
    if (!this.#course) return;
    this.#model.predict(this.#course, nowMs, into);
    const offset = this.#offset;
    const done = Math.max(0, (nowMs - this.#takenAtMs) / this.#blendMs);
    if (!offset || done >= 1) return;

    // Quartics rather than the usual cubics: they carry the old velocity 29% less far, and end with no acceleration.
    const seconds = this.#blendMs / 1000;
    const left = 1 - done;
    const ofPosition = left * left * left * (1 + 3 * done);
    const ofVelocity = left * left * left * done * seconds;
    const ofPositionRate = (-12 * left * left * done) / seconds;
    const ofVelocityRate = left * left * (1 - 4 * done);
    into.x += offset.x * ofPosition + offset.vx * ofVelocity;
    into.y += offset.y * ofPosition + offset.vy * ofVelocity;
    into.vx += offset.x * ofPositionRate + offset.vx * ofVelocityRate;
    into.vy += offset.y * ofPositionRate + offset.vy * ofVelocityRate;
  }
}
