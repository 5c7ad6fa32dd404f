// What each of the three networks is told: from a trail to the terms of a course, and from terms to features.
//
// A state is a chord's velocity and duration, and the inputs at its end. Terms hold states, the latest first:
//   far         one state
//   near        three states
//   collision   two states, and the way that the surface faces
// Their number therefore says which network they are for.
import { math } from '../../game/math/index.js';
import { chordOf, lengthOf } from '../chords.js';
import { bounded, MAX_TERMS } from '../terms.js';
import type { Observation } from '../types.js';
import type { Shape } from './network.js';
import { PATH_OUTPUTS } from './path.js';

export const CASES = ['far', 'near', 'collision'] as const;
export type Case = (typeof CASES)[number];

const STATES = { far: 1, near: 3, collision: 2 };
const CHORD_TERMS = 3;
/** Where in a state its duration is. */
const SECONDS = 2;
export const MAX_INPUTS = Math.floor(MAX_TERMS / STATES.near) - CHORD_TERMS;

/** The input of this name is the way that the mover faces, in radians from the x axis towards the y axis. */
const HEADING = 'heading';

/** A course as its mover sees it, so that what was learned going north holds going east. */
export interface Situation {
  /** Forward: the heading, or without one the direction of travel. */
  readonly cos: number;
  readonly sin: number;
  /** Those of the oldest state first. */
  readonly features: number[];
}

export function shapeOf(which: Case, inputs: readonly string[]): Shape {
  const state = CHORD_TERMS + inputs.length;
  if (which === 'collision') return { steps: 1, features: termCount(which, inputs), outputs: PATH_OUTPUTS };
  return { steps: STATES[which], features: state, outputs: PATH_OUTPUTS };
}

export function caseOf(terms: readonly number[], inputs: readonly string[]): Case | undefined {
  return CASES.find((which) => termCount(which, inputs) === terms.length);
}

export function termsOf(which: Case, trail: readonly Observation[], inputs: readonly string[]): number[] {
  const terms: number[] = [];
  for (let back = 0; back < STATES[which]; back++) {
    const { vx, vy, seconds } = chordOf(trail, back);
    const end = trail[Math.max(0, trail.length - 1 - back)];
    terms.push(vx, vy, seconds, ...inputs.map((_, index) => end?.inputs?.[index] ?? 0));
  }
  if (which === 'collision') terms.push(...directionOf(trail.at(-1)?.impact?.x ?? 0, trail.at(-1)?.impact?.y ?? 0));
  return terms.map((term) => bounded(term));
}

export function situationOf(which: Case, terms: readonly number[], inputs: readonly string[]): Situation {
  const term = (index: number): number => bounded(terms[index]);
  const stateTerms = CHORD_TERMS + inputs.length;
  const heading = inputs.includes(HEADING) ? term(CHORD_TERMS + inputs.indexOf(HEADING)) : undefined;
  const [cos, sin] = heading === undefined ? directionOf(term(0), term(1)) : [math.cos(heading), math.sin(heading)];
  const turned = (at: number): number[] => [term(at) * cos + term(at + 1) * sin, term(at + 1) * cos - term(at) * sin];

  const states = Array.from({ length: STATES[which] }, (_, back) => {
    const at = back * stateTerms;
    const values = inputs.map((name, index) => {
      const value = term(at + CHORD_TERMS + index);
      return name === HEADING ? shortWay(value - heading!) : value;
    });
    return [...turned(at), term(at + SECONDS), ...values];
  }).reverse();
  const features = states.flatMap((state, index) => changeOf(state, states[index + 1]));
  if (which === 'collision') features.push(...turned(STATES.collision * stateTerms));
  return { cos, sin, features };
}

/**
 * An earlier state is shown as the rate at which it changed into the next. States that follow each other are much
 * alike, and a network that must find their differences by itself is a tenth worse.
 */
function changeOf(state: number[], next: number[] | undefined): number[] {
  if (!next) return state;
  // A velocity belongs to the middle of its chord, and an input to the end.
  const [betweenMiddles, betweenEnds] = [(state[SECONDS]! + next[SECONDS]!) / 2, next[SECONDS]!];
  return state.map((value, index) =>
    index === SECONDS ? value : bounded((next[index]! - value) / (index < SECONDS ? betweenMiddles : betweenEnds)),
  );
}

function termCount(which: Case, inputs: readonly string[]): number {
  return STATES[which] * (CHORD_TERMS + inputs.length) + (which === 'collision' ? 2 : 0);
}

function directionOf(x: number, y: number): [number, number] {
  const length = lengthOf(x, y);
  return length > 0 ? [x / length, y / length] : [1, 0];
}

function shortWay(angle: number): number {
  return angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));
}
