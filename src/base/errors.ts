// The one error type, and the two ways in which the engine raises it about code that is not a caller's mistake.

/** Every error that the package throws or rejects with. The message names the cause and the remedy. */
export class PlaymeshError extends Error {
  override readonly name = 'PlaymeshError';
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function invariant(condition: boolean, broken: string): asserts condition {
  if (!condition) throw new PlaymeshError('internal', `A bug in playmesh: ${broken}. Please report it.`);
}

/** Wraps whatever a user's function threw. `what` reads like "step threw at tick 7". */
export function wrapThrown(code: string, what: string, cause: unknown): PlaymeshError {
  return new PlaymeshError(code, `${what}: ${cause instanceof Error ? cause.message : show(cause)}`, { cause });
}

/** A short, safe rendering of any value for a message. */
export function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);
  if (typeof value === 'function') return 'a function';
  if (value instanceof Promise) return 'a promise';
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? 'an array' : 'an object';
  return String(value);
}
