// One seat's input for one tick, made valid and rounded as every peer will see it.
import { hashWords } from '../base/hash.js';
import { BOOL, type ScalarType } from './scalars.js';
import type { Scalars } from './types.js';

/** Immutable, so a run of equal inputs can share one. */
export interface Input {
  readonly codes: readonly number[];
  /** How many commands the seat has issued up to and including this tick. Repeating an input thus repeats none. */
  readonly commandCount: number;
  readonly values: Readonly<Record<string, number | boolean>>;
  /** A hash of the codes. */
  readonly digest: number;
}

export class InputSchema {
  readonly names: readonly string[];
  readonly types: readonly ScalarType[];
  readonly neutral: Input;
  readonly #scratch: number[] = [];
  readonly #doubles: Float64Array;
  readonly #words: Int32Array;

  constructor(fields: Scalars) {
    this.names = Object.keys(fields);
    this.types = Object.values(fields) as ScalarType[];
    this.#doubles = new Float64Array(this.types.length);
    this.#words = new Int32Array(this.#doubles.buffer);
    this.neutral = this.fromCodes(
      this.types.map((type) => type.toCode(type.neutral)),
      0,
    );
  }

  /** Takes whatever a user's function returned. Gives `previous` itself if nothing changed. */
  sample(given: unknown, commandCount: number, previous: Input): Input {
    const codes = this.#scratch;
    for (let field = 0; field < this.types.length; field++) {
      const type = this.types[field]!;
      const value = (given as Record<string, unknown> | undefined)?.[this.names[field]!];
      codes[field] = type.toCode(toNumber(value, type));
    }
    const unchanged = commandCount === previous.commandCount && sameCodes(codes, previous.codes);
    return unchanged ? previous : this.fromCodes(codes.slice(), commandCount);
  }

  /** Keeps `codes`, which must be valid. */
  fromCodes(codes: readonly number[], commandCount: number): Input {
    const values: Record<string, number | boolean> = {};
    this.types.forEach((type, field) => {
      this.#doubles[field] = codes[field]!;
      values[this.names[field]!] = type.label === BOOL.label ? codes[field] === 1 : type.fromCode(codes[field]!);
    });
    return { codes, commandCount, values: Object.freeze(values), digest: hashWords(0, this.#words) };
  }
}

export function sameInput(a: Input, b: Input): boolean {
  return a === b || (a.commandCount === b.commandCount && sameCodes(a.codes, b.codes));
}

function sameCodes(a: readonly number[], b: readonly number[]): boolean {
  for (let field = 0; field < a.length; field++) if (a[field] !== b[field]) return false;
  return true;
}

function toNumber(value: unknown, type: ScalarType): number {
  if (type.label === BOOL.label || typeof value === 'boolean') return value ? 1 : 0;
  return typeof value === 'number' && !Number.isNaN(value) ? value : type.neutral;
}
