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

  constructor(game: string, tick: number, finding: AmbientCall | Mismatch) {
    const when = tick < 0 ? 'in setup' : `at tick ${tick}`;
    const what = 'caller' in finding ? describeCall(finding) : describeMismatch(finding);
    const options = 'cause' in finding ? { cause: finding.cause } : undefined;
    super('not-deterministic', `"${game}" is not deterministic: ${when}, ${what}\n${finding.advice}`, options);
    this.tick = tick;
    this.paths = 'caller' in finding ? [] : finding.differences.map(({ path }) => path);
    this.call = 'caller' in finding ? finding.name : undefined;
  }
}

/** A kind of fault. `symptom` follows "at tick 7, ". */
export interface Diagnosis {
  readonly symptom: string;
  readonly advice: string;
}

export interface Mismatch extends Diagnosis {
  readonly differences: readonly Difference[];
  readonly cause?: unknown;
}

function describeCall({ name, caller }: AmbientCall): string {
  return `it called ${name}${caller === '' ? '.' : `, from ${caller}`}`;
}

function describeMismatch({ symptom, differences }: Mismatch): string {
  const lines = differences.slice(0, MAX_SHOWN_PATHS).map(({ path, a, b }) => `\n  ${path} was ${a}, and then ${b}`);
  const more = differences.length > MAX_SHOWN_PATHS ? "\n  and more, in this error's `paths`" : '';
  return `${symptom}${lines.length > 0 ? ':' : '.'}${lines.join('')}${more}`;
}
