// Learned dead reckoning: three networks that correct a straight line, behind the same interface as the classic models.
import { hashText } from '../../base/hash.js';
import { firstOrder } from '../classic.js';
import { secondsInto } from '../terms.js';
import type { Course, Kinematics, MotionModel, Observation } from '../types.js';
import { type Learned, readModel, writeModel } from './file.js';
import { Pass } from './network.js';
import { follow } from './path.js';
import { type Case, caseOf, shapeOf, situationOf, termsOf } from './situation.js';

const STRAIGHT: readonly number[] = [];

/** `file` is what `playmesh train` wrote, as text or parsed. */
export function loadModel(file: unknown): MotionModel {
  return new LearnedModel(readModel(file));
}

class LearnedModel implements MotionModel {
  readonly id: string;
  readonly inputs: readonly string[];
  readonly #networks: Learned['networks'];
  readonly #passes: Partial<Record<Case, Pass>> = {};
  /** By terms. A network runs once for a course, however many frames show it. */
  readonly #paths = new WeakMap<readonly number[], readonly number[]>();

  constructor(learned: Learned) {
    this.id = `learned-${(hashText(0, writeModel(learned)) >>> 0).toString(16)}`;
    this.inputs = learned.inputs;
    this.#networks = learned.networks;
  }

  fit(trail: readonly Observation[], isNear: boolean): number[] {
    const hasHit = trail.at(-1)?.impact !== undefined && this.#networks.collision !== undefined;
    const terms = termsOf(hasHit ? 'collision' : isNear ? 'near' : 'far', trail, this.inputs);
    // A network never says exactly zero, and whoever stands still must not drift.
    return terms[0] === 0 && terms[1] === 0 ? [0, 0] : terms;
  }

  predict(course: Course, atMs: number, into: Kinematics): void {
    firstOrder.predict(course, atMs, into);
    let path = this.#paths.get(course.terms);
    if (!path) this.#paths.set(course.terms, (path = this.#pathOf(course.terms)));
    if (path !== STRAIGHT) follow(path, secondsInto(course, atMs), into);
  }

  #pathOf(terms: readonly number[]): readonly number[] {
    const which = caseOf(terms, this.inputs);
    const network = which && this.#networks[which];
    if (!network) return STRAIGHT;
    const { cos, sin, features } = situationOf(which, terms, this.inputs);
    const outputs = (this.#passes[which] ??= new Pass(shapeOf(which, this.inputs))).run(network, features);
    const path: number[] = [];
    for (let at = 0; at < outputs.length; at += 2) {
      const [forward, sideways] = [outputs[at]!, outputs[at + 1]!];
      path.push(forward * cos - sideways * sin, forward * sin + sideways * cos);
    }
    return path;
  }
}
