// The sender's side of dead reckoning: what to tell a receiver, and when that is worth a packet.
import { checkOption } from '../base/check.js';
import { PlaymeshError } from '../base/errors.js';
import { lengthOf } from './chords.js';
import { Trail } from './trail.js';
import type { Course, Kinematics, MotionModel, Observation } from './types.js';

export interface Thresholds {
  /** How wrong a receiver right beside the mover may be. */
  readonly distance: number;
  /** A course this old is replaced even if it is still right. Remoteness does not change it. */
  readonly maxSilenceMs: number;
  /** A course younger than this stands even if it is wrong. Default 0. */
  readonly minIntervalMs?: number;
  /** How many times larger `distance` and `minIntervalMs` are at the edge of a receiver's senses. Default 1. */
  readonly loosening?: number;
}

/** One mover's reporter serves all of its receivers. The caller keeps the course that each was last sent. */
export class Reporter {
  readonly #model: MotionModel;
  readonly #trail = new Trail();
  readonly #predicted: Kinematics = { x: 0, y: 0, vx: 0, vy: 0 };
  #last: Observation | undefined;
  #near: Course | undefined;
  #far: Course | undefined;

  constructor(model: MotionModel) {
    checkModel(model);
    this.#model = model;
  }

  /** The time of the last observation. */
  get atMs(): number {
    return this.#observed().atMs;
  }

  /** Call it at any rate. Of two observations of one instant, the later counts. */
  observe(observation: Observation): void {
    checkObservation(observation, this.#model.inputs);
    this.#trail.add(observation);
    this.#last = this.#trail.last;
    this.#near = this.#far = undefined;
  }

  /** Call it before observing a teleport, so that the leap is not taken for speed. */
  jump(): void {
    this.#trail.clear();
    this.#near = this.#far = undefined;
  }

  /** The same object until the next observation. All but its time is rounded to 32-bit floats, as on the wire. */
  courseFor(isNear: boolean): Course {
    return isNear ? (this.#near ??= this.#fit(true)) : (this.#far ??= this.#fit(false));
  }

  /** How far the last observation is from where a receiver of `sent` believes the mover was then. */
  errorOf(sent: Course): number {
    const { atMs, x, y } = this.#observed();
    this.#model.predict(sent, atMs, this.#predicted);
    return lengthOf(this.#predicted.x - x, this.#predicted.y - y);
  }

  #fit(isNear: boolean): Course {
    const last = this.#observed();
    const terms = this.#model.fit(this.#trail.last ? this.#trail.thinned() : [last], isNear);
    return { atMs: last.atMs, x: Math.fround(last.x), y: Math.fround(last.y), terms: terms.map(Math.fround) };
  }

  #observed(): Observation {
    if (this.#last) return this.#last;
    throw new PlaymeshError('bad-option', 'This reporter has seen nothing yet; call observe() first.');
  }
}

/** Whether the receiver of `sent` needs a new course. `remoteness` is 0 beside it and 1 at the edge of its senses. */
export function isDue(reporter: Reporter, sent: Course, thresholds: Thresholds, remoteness: number): boolean {
  const { distance, maxSilenceMs, minIntervalMs = 0, loosening = 1 } = thresholds;
  const ageMs = reporter.atMs - sent.atMs;
  if (ageMs >= maxSilenceMs) return true;
  const slack = 1 + (loosening - 1) * (remoteness > 0 ? Math.min(remoteness, 1) : 0);
  return ageMs >= minIntervalMs * slack && reporter.errorOf(sent) > distance * slack;
}

export function checkModel(model: unknown): void {
  const isModel = typeof (model as Partial<MotionModel> | undefined)?.predict === 'function';
  checkOption.that(isModel, 'model', 'a motion model, such as firstOrder or what loadModel() returns', model);
}

export function checkObservation({ atMs, x, y, inputs, impact }: Observation, names: readonly string[]): void {
  checkFinite('atMs', atMs);
  checkFinite('x', x);
  checkFinite('y', y);
  names.forEach((name, index) => checkFinite(name, inputs?.[index]));
  if (!impact) return;
  checkFinite('impact.x', impact.x);
  checkFinite('impact.y', impact.y);
}

function checkFinite(name: string, value: unknown): void {
  if (!Number.isFinite(value)) checkOption.that(false, `An observation's ${name}`, 'a finite number', value);
}
