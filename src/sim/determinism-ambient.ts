// Notices a game's calls to the global functions whose results differ from one machine to the next.
import { math } from '../game/math/index.js';

export interface AmbientCall {
  /** Such as `Math.random` or `new Date()`. */
  readonly name: string;
  /** The caller's line of the stack, or '' if the engine gives none. */
  readonly caller: string;
  readonly advice: string;
}

type Callable = (...values: unknown[]) => unknown;

const USE_RANDOM = 'Each player gets other numbers from it; use context.random(), which is part of the state.';
const USE_TICK = 'Each player reads another time from it; count time in context.tick.';
const INEXACT = 'JavaScript engines round it differently;';
const LACKING_IN_MATH = 'sinh cosh tanh asinh acosh atanh expm1 log1p log2 log10'.split(' ');

export class AmbientWatch {
  readonly #allowed: readonly string[];
  readonly #undo: (() => void)[] = [];
  #listening = false;
  /** Physics engines time themselves many times a step, and reading the stack for each would take too long. */
  #wasmIsProfiling = false;
  #first: AmbientCall | undefined;

  constructor(allowed: readonly string[]) {
    this.#allowed = allowed;
  }

  /** Replaces the globals for as long as `work` runs. Doing so once, not at every step, keeps compiled code valid. */
  during<Result>(work: () => Result): Result {
    try {
      this.#install();
      return work();
    } finally {
      while (this.#undo.length > 0) this.#undo.pop()!();
    }
  }

  /** Throws what `complain` makes of the first call in `work`. The call itself succeeds, so no `catch` can hide it. */
  forbid<Result>(work: () => Result, complain: (call: AmbientCall) => Error): Result {
    this.#listening = true;
    this.#wasmIsProfiling = false;
    try {
      const result = work();
      if (this.#first === undefined) return result;
    } catch (error) {
      if (this.#first === undefined) throw error;
    } finally {
      this.#listening = false;
    }
    throw complain(this.#first);
  }

  #install(): void {
    this.#watch(Math, 'Math', 'random', USE_RANDOM);
    for (const key of Object.keys(math)) this.#watch(Math, 'Math', key, `${INEXACT} use math.${key} from 'playmesh'.`);
    for (const key of LACKING_IN_MATH) {
      this.#watch(Math, 'Math', key, `${INEXACT} build it from math.exp or math.log from 'playmesh'.`);
    }
    this.#watch(globalThis.performance, 'performance', 'now', USE_TICK);
    for (const key of ['getRandomValues', 'randomUUID']) this.#watch(globalThis.crypto, 'crypto', key, USE_RANDOM);

    // The real Date stays whole, since test runners keep it to stamp whatever a game logs.
    const now = this.#spy('Date.now', USE_TICK, Date.now);
    const date = new Proxy(Date, {
      get: (target, key): unknown => (key === 'now' ? now : Reflect.get(target, key)),
      apply: (target) => {
        this.#notice('Date()', USE_TICK);
        return target();
      },
      construct: (target, values, newTarget) => {
        if (values.length === 0) this.#notice('new Date()', USE_TICK);
        return Reflect.construct(target, values, newTarget) as object;
      },
    });
    this.#replace(globalThis, 'Date', date);
  }

  #watch(owner: object | undefined, ownerName: string, key: string, advice: string): void {
    const original = (owner as Record<string, Callable | undefined> | undefined)?.[key];
    if (original) this.#replace(owner!, key, this.#spy(`${ownerName}.${key}`, advice, original.bind(owner)));
  }

  #spy(name: string, advice: string, original: Callable): Callable {
    return (...values) => {
      this.#notice(name, advice);
      return original(...values);
    };
  }

  #replace(owner: object, key: string, value: unknown): void {
    const own = Object.getOwnPropertyDescriptor(owner, key);
    Reflect.defineProperty(owner, key, { value, configurable: true, writable: true });
    this.#undo.push(() => (own ? Reflect.defineProperty(owner, key, own) : Reflect.deleteProperty(owner, key)));
  }

  #notice(name: string, advice: string): void {
    if (!this.#listening || this.#allowed.includes(name)) return;
    if (name === 'performance.now' && this.#wasmIsProfiling) return;
    // Before the stack is read, because mapping it to sources may itself call Math.
    this.#listening = false;
    const frames = (new Error().stack ?? '').split('\n').filter((line) => /:\d+:\d+|wasm/.test(line));
    // The first two are this method and the spy. WebAssembly calls by way of one function of glue.
    const [caller = '', callersCaller = ''] = frames.slice(2);
    if (name === 'performance.now' && /wasm(:\/\/|-function)/.test(callersCaller)) {
      // If that time does reach the state, the runs will differ.
      this.#wasmIsProfiling = this.#listening = true;
    } else this.#first = { name, advice, caller: caller.trim().replace(/^at /, '') };
  }
}
