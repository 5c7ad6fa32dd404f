// Checks of what callers pass. Types do not bind JavaScript callers, so each check takes `unknown`.
import { PlaymeshError, show } from './errors.js';

export class Checker {
  readonly #code: string;

  /** Every failed check throws a PlaymeshError with this code. */
  constructor(code: string) {
    this.#code = code;
  }

  that(holds: boolean, name: string, expected: string, value: unknown): void {
    if (!holds) throw new PlaymeshError(this.#code, `${name} must be ${expected}, but it is ${show(value)}.`);
  }

  integer(name: string, value: unknown, min: number, max: number): void {
    this.that(
      Number.isInteger(value) && isBetween(value, min, max),
      name,
      `a whole number from ${min} to ${max}`,
      value,
    );
  }

  number(name: string, value: unknown, min: number, max: number): void {
    this.that(isBetween(value, min, max), name, `a number from ${min} to ${max}`, value);
  }

  text(name: string, value: unknown, maxLength: number): void {
    const holds = typeof value === 'string' && value.length > 0 && value.length <= maxLength;
    this.that(holds, name, `a string of 1 to ${maxLength} characters`, value);
  }

  callback(name: string, value: unknown): void {
    this.that(typeof value === 'function', name, 'a function', value);
  }

  oneOf(name: string, value: unknown, choices: readonly unknown[]): void {
    this.that(choices.includes(value), name, choices.map(show).join(' or '), value);
  }

  signal(name: string, value: unknown): void {
    const holds = value === undefined || typeof (value as AbortSignal | null)?.addEventListener === 'function';
    this.that(holds, name, 'an AbortSignal', value);
  }

  /** With `knownKeys`, a misspelt key is an error rather than a setting that silently does nothing. */
  object(name: string, value: unknown, knownKeys?: readonly string[]): void {
    this.that(typeof value === 'object' && value !== null && !Array.isArray(value), name, 'an object', value);
    if (knownKeys === undefined) return;
    const unknown = Object.keys(value as object).find((key) => !knownKeys.includes(key));
    if (unknown === undefined) return;
    throw new PlaymeshError(this.#code, `${show(unknown)} is unknown. ${name} can have ${knownKeys.join(', ')}.`);
  }
}

export const checkOption = new Checker('bad-option');

function isBetween(value: unknown, min: number, max: number): boolean {
  return typeof value === 'number' && value >= min && value <= max;
}
