// Compares two copies of a plain state, breadth first, so that depth costs no stack and each path is a shortest one.
import { show } from '../../base/errors.js';

export interface Difference {
  readonly path: string;
  /** What each side has there, as a short text. */
  readonly a: string;
  readonly b: string;
}

/** A path as a chain, which is spelled out only if something differs there. */
interface Place {
  readonly parent: Place | undefined;
  readonly step: string;
  /** Which root it lies under. */
  readonly root: number;
}

interface Pair extends Place {
  readonly a: object;
  readonly b: object;
}

type Entries = ReadonlyMap<unknown, unknown>;

const MAX_TEXT_LENGTH = 100;
/** Stands for an array's hole, or for a key that only the other side has. */
const ABSENT = Symbol('absent');

/** For each root, up to `limit` differences. Both sides must come from `PlainHeap.copy` of one heap. */
export function plainDifferences(
  names: readonly string[],
  a: readonly unknown[],
  b: readonly unknown[],
  limit: number,
): Difference[][] {
  return new Comparison(limit).run(names, a, b);
}

/** The first indices, among those that both have, at which they differ. */
export function differingElements(a: ArrayLike<unknown>, b: ArrayLike<unknown>, limit: number): number[] {
  const indices: number[] = [];
  const length = Math.min(a.length, b.length);
  for (let index = 0; index < length && indices.length < limit; index++) {
    if (!Object.is(a[index], b[index])) indices.push(index);
  }
  return indices;
}

export function showValue(value: unknown): string {
  if (value === ABSENT) return 'nothing';
  if (typeof value === 'bigint') return BigInt.asIntN(256, value) === value ? `${value}n` : 'a huge bigint';
  if (!isObject(value)) return Object.is(value, -0) ? '-0' : show(value);
  // Copies are never frozen, and constants are.
  return `${Object.isFrozen(value) ? 'a constant' : 'a value of type'} ${typeOf(value)}`;
}

class Comparison {
  readonly #limit: number;
  readonly #found: Difference[][] = [];
  /** Where each side's containers were first met. The keys of the first are also the queue. */
  readonly #metInA = new Map<object, Pair>();
  readonly #metInB = new Map<object, Pair>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  run(names: readonly string[], a: readonly unknown[], b: readonly unknown[]): Difference[][] {
    names.forEach((name, root) => {
      this.#found.push([]);
      this.#compare({ parent: undefined, step: '', root }, name, a[root], b[root]);
    });
    for (const pair of this.#metInA.values()) if (!this.#isFull(pair)) this.#enter(pair);
    return this.#found;
  }

  #compare(parent: Place, step: string, a: unknown, b: unknown): void {
    if (Object.is(a, b) || this.#isFull(parent)) return;
    if (!isObject(a) || !isObject(b) || typeOf(a) !== typeOf(b) || Object.isFrozen(a) || Object.isFrozen(b)) {
      this.#report(parent, step, showValue(a), showValue(b));
      return;
    }
    const [firstA, firstB] = [this.#metInA.get(a), this.#metInB.get(b)];
    if (firstA !== firstB) this.#report(parent, step, showSharing(firstA), showSharing(firstB));
    else if (firstA === undefined) {
      const pair = { parent, step, root: parent.root, a, b };
      this.#metInA.set(a, pair);
      this.#metInB.set(b, pair);
    }
  }

  #enter(pair: Pair): void {
    const { a, b } = pair;
    if (Array.isArray(a) || ArrayBuffer.isView(a)) this.#enterList(pair, a as unknown[], b as unknown[]);
    else if (a instanceof Map) this.#enterCollection(pair, a, b as Entries, 'get');
    else if (a instanceof Set) this.#enterCollection(pair, membership(a), membership(b as Set<unknown>), 'has');
    else this.#enterEntries(pair, new Map(Object.entries(a)), new Map(Object.entries(b)), propertyStep, ABSENT);
  }

  #enterList(place: Place, a: readonly unknown[], b: readonly unknown[]): void {
    this.#compare(place, '.length', a.length, b.length);
    const length = Math.min(a.length, b.length);
    for (let index = 0; index < length && !this.#isFull(place); index++) {
      const [x, y] = [index in a ? a[index] : ABSENT, index in b ? b[index] : ABSENT];
      if (!Object.is(x, y)) this.#compare(place, `[${index}]`, x, y);
    }
  }

  #enterCollection(place: Place, a: Entries, b: Entries, method: 'get' | 'has'): void {
    const [keysA, keysB] = [[...a.keys()], [...b.keys()]];
    if (!keysA.some(isObject) && !keysB.some(isObject)) {
      this.#enterEntries(place, a, b, (key) => `.${method}(${showValue(key)})`, method === 'get' ? ABSENT : false);
      return;
    }
    // An object has no name that both sides share, so these entries go by position.
    this.#compare(place, '.size', a.size, b.size);
    for (let index = 0; index < Math.min(a.size, b.size); index++) {
      this.#compare(place, `.keys()[${index}]`, keysA[index], keysB[index]);
      this.#compare(place, `.values()[${index}]`, a.get(keysA[index]), b.get(keysB[index]));
    }
  }

  #enterEntries(place: Place, a: Entries, b: Entries, stepOf: (key: unknown) => string, missing: unknown): void {
    const commonInA = [...a.keys()].filter((key) => b.has(key));
    const commonInB = [...b.keys()].filter((key) => a.has(key));
    const [misplaced] = differingElements(commonInA, commonInB, 1);
    if (misplaced !== undefined) {
      const [x, y] = [showValue(commonInA[misplaced]), showValue(commonInB[misplaced])];
      this.#report(place, '', `${x} before ${y}`, `${y} before ${x}`);
    }
    for (const [key, value] of a) this.#compare(place, stepOf(key), value, b.has(key) ? b.get(key) : missing);
    for (const [key, value] of b) if (!a.has(key)) this.#compare(place, stepOf(key), missing, value);
  }

  #report(parent: Place, step: string, a: string, b: string): void {
    this.#found[parent.root]!.push({ path: spell(parent) + step, a, b });
  }

  #isFull({ root }: Place): boolean {
    return this.#found[root]!.length >= this.#limit;
  }
}

function spell(place: Place): string {
  const steps: string[] = [];
  for (let at: Place | undefined = place; at !== undefined; at = at.parent) steps.push(at.step);
  return steps.reverse().join('');
}

function propertyStep(key: unknown): string {
  if (/^[A-Za-z_$][\w$]{0,79}$/.test(key as string)) return `.${key as string}`;
  return /^(0|[1-9]\d{0,14})$/.test(key as string) ? `[${key as string}]` : `[${show(key)}]`;
}

function showSharing(first: Place | undefined): string {
  return first === undefined ? 'an object of its own' : `the same object as ${spell(first).slice(0, MAX_TEXT_LENGTH)}`;
}

function membership(set: ReadonlySet<unknown>): Entries {
  return new Map(Array.from(set, (item) => [item, true]));
}

function typeOf(container: object): string {
  return (Object.getPrototypeOf(container) as object | null)?.constructor.name ?? 'Object without a prototype';
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}
