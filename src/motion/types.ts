// What dead reckoning works with: a mover is observed, a model fits a course to that, and others predict from the course.

/** Where a mover truly was. */
export interface Observation {
  readonly atMs: number;
  readonly x: number;
  readonly y: number;
  /** The values of the model's `inputs`, such as a heading and a steering angle. */
  readonly inputs?: readonly number[];
  /** Set if the mover has hit something since the last observation: the way that the surface faces. */
  readonly impact?: { readonly x: number; readonly y: number };
}

/** All that a receiver is told. */
export interface Course {
  readonly atMs: number;
  readonly x: number;
  readonly y: number;
  /** The model's own numbers. The first two are always the velocity, in units a second. */
  readonly terms: readonly number[];
}

export interface Kinematics {
  x: number;
  y: number;
  /** In units a second. */
  vx: number;
  vy: number;
}

export interface MotionModel {
  /** Equal for two models only if they predict alike. */
  readonly id: string;
  /** The names of what it needs to know of a mover, beside its position. */
  readonly inputs: readonly string[];
  /** The terms of the course that starts at the last of `trail`. A near receiver may be worth more of them. */
  fit(trail: readonly Observation[], isNear: boolean): number[];
  /** Gives finite numbers for any terms, since they come from other peers. */
  predict(course: Course, atMs: number, into: Kinematics): void;
}
