// How a determinism check fails: a message for a person, and the same facts for a program.
import { PlaymeshError } from '../base/errors.js';
import type { Difference } from '../game/diff.js';
import type { AmbientCall } from './determinism-ambient.js';

const MAX_SHOWN_PATHS = 5;

/** Its code is 'not-deterministic'. */
export class DeterminismError extends PlaymeshError {
  /** The first tick that went wrong, or -1 for `setup`. */
  readonly tick: number;
  /** Where the state differs, such as `shots.x[3]`. Also `emit()`, `end()`, and `step()` if only one run threw. */
  readonly paths: readonly string[];
  /** The forbidden function, such as 'Math.random'. */
  readonly call: string | undefined;

  constructor(
    message: string,
    facts: { tick: number; paths?: readonly string[]; call?: string },
    options?: ErrorOptions,
  ) {
    super('not-deterministic', message, options);
    this.tick = facts.tick;
    this.paths = facts.paths ?? [];
    this.call = facts.call;
  }
}

/** A kind of fault. `symptom` follows "at tick 7, ". */
export interface Diagnosis {
  readonly symptom: string;
  readonly advice: string;
}

interface Mismatch extends Diagnosis {
  readonly differences: readonly Difference[];
  readonly cause?: unknown;
}

export function ambientCallError(game: string, tick: number, call: AmbientCall): DeterminismError {
  return new DeterminismError(messageOf(game, tick, describeCall(call), call.advice), { tick, call: call.name });
}

export function mismatchError(game: string, tick: number, mismatch: Mismatch): DeterminismError {
  const message = messageOf(game, tick, describeMismatch(mismatch), mismatch.advice);
  const paths = mismatch.differences.map(({ path }) => path);
  return new DeterminismError(message, { tick, paths }, 'cause' in mismatch ? { cause: mismatch.cause } : undefined);
}

function messageOf(game: string, tick: number, what: string, advice: string): string {
  return `"${game}" is not deterministic: ${tick < 0 ? 'in setup' : `at tick ${tick}`}, ${what}\n${advice}`;
}

function describeCall({ name, caller }: AmbientCall): string {
  return `it called ${name}${caller === '' ? '.' : `, from ${caller}`}`;
}

function describeMismatch({ symptom, differences }: Mismatch): string {
  const lines = differences.slice(0, MAX_SHOWN_PATHS).map(({ path, a, b }) => `\n  ${path} was ${a}, and then ${b}`);
  const more = differences.length > MAX_SHOWN_PATHS ? "\n  and more, in this error's `paths`" : '';
  return `${symptom}${lines.length > 0 ? ':' : '.'}${lines.join('')}${more}`;
}
