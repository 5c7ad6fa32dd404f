// Reads a snapshot back, into the objects that it was saved from or into fresh ones.
//
// A write through a computed key is several times dearer than a read in for-in, so only what differs is written.
// That also leaves alone frozen data, which cannot have changed.

import type { Fields } from '../../wire/value.js';
import {
  addField,
  ARRAY,
  BARE_OBJECT,
  createContainer,
  createTypedArray,
  FIRST_TYPED_ARRAY,
  HOLE,
  MAP,
  SET,
} from '../../wire/value.js';
import type { Shape, PlainSnapshot } from './snapshot.js';
import { PRIMITIVE, REFERENCE } from './snapshot.js';

/** Serves for one reading. */
export class Loader {
  readonly #from: PlainSnapshot;
  readonly #tape: Float64Array;
  readonly #constants: readonly object[];
  /** What stands for each of the snapshot's containers, when that is not the container itself. */
  #copies: object[] | undefined;
  #at = 0;
  #primitives = 0;

  constructor(from: PlainSnapshot, constants: readonly object[]) {
    this.#from = from;
    this.#tape = from.tape;
    this.#constants = constants;
  }

  /** Undefined if an object cannot be put back: it has since been frozen, or its buffer has been transferred. */
  restore(rootCount: number): unknown[] | undefined {
    const roots = this.#readRoots(rootCount);
    const { containers, shapes } = this.#from;
    try {
      for (let index = 0; index < containers.length; index++) {
        const { object, locked } = containers[index]!;
        if (!locked && !Object.isExtensible(object)) return undefined;
        this.#fill(object, shapes[index]!);
      }
    } catch {
      return undefined;
    }
    return roots;
  }

  copy(rootCount: number): unknown[] {
    const { shapes } = this.#from;
    const copies = shapes.map(({ kind, byteLength }) =>
      kind < FIRST_TYPED_ARRAY ? createContainer(kind) : createTypedArray(kind, byteLength)!,
    );
    this.#copies = copies;
    const roots = this.#readRoots(rootCount);
    for (let index = 0; index < copies.length; index++) {
      const shape = shapes[index]!;
      if (shape.kind <= BARE_OBJECT) this.#addFields(copies[index] as Fields, shape.keys, 0);
      else this.#fill(copies[index]!, shape);
    }
    return roots;
  }

  #readRoots(count: number): unknown[] {
    const roots: unknown[] = [];
    while (roots.length < count) roots.push(this.#read());
    return roots;
  }

  #read(): unknown {
    const cell = this.#tape[this.#at++]!;
    if (cell === PRIMITIVE) return this.#from.primitives[this.#primitives++];
    if (cell !== REFERENCE) return cell;
    const index = this.#tape[this.#at++]! | 0;
    if (index < 0) return this.#constants[~index];
    return this.#copies ? this.#copies[index] : this.#from.containers[index]!.object;
  }

  /** Consumes the next value if it is this very number. The commonest case then needs no boxed double. */
  #skipNumber(current: unknown): boolean {
    const cell = this.#tape[this.#at]!;
    if (typeof current !== 'number' || current !== cell || !Number.isFinite(cell)) return false;
    if (cell === 0 && !Object.is(current, cell)) return false;
    this.#at++;
    return true;
  }

  #fill(container: object, { kind, keys, byteLength }: Shape): void {
    if (kind <= BARE_OBJECT) this.#fillObject(container as Fields, keys);
    else if (kind === ARRAY) this.#fillArray(container as unknown[]);
    else if (kind === MAP) this.#fillMap(container as Map<unknown, unknown>);
    else if (kind === SET) this.#fillSet(container as Set<unknown>);
    else this.#fillTypedArray(container as ArrayBufferView, byteLength);
  }

  #fillObject(object: Fields, keys: readonly string[]): void {
    let matched = 0;
    for (const key in object) {
      if (!Object.prototype.hasOwnProperty.call(object, key)) continue;
      if (matched === keys.length || key !== keys[matched]) return this.#replaceFields(object, keys, matched);
      matched++;
      const current = object[key];
      if (this.#skipNumber(current)) continue;
      const saved = this.#read();
      if (!isSame(current, saved)) object[key] = saved;
    }
    if (matched < keys.length) this.#addFields(object, keys, matched);
  }

  /** Keys are ordered by insertion, so all from the first wrong one must go. */
  #replaceFields(object: Fields, keys: readonly string[], start: number): void {
    // Last first, which lets an engine return the object to its earlier layout.
    // eslint-disable-next-line @typescript-eslint/no-dynamic-delete -- it must throw if the object is frozen
    for (const key of Object.keys(object).slice(start).reverse()) delete object[key];
    this.#addFields(object, keys, start);
  }

  #addFields(object: Fields, keys: readonly string[], start: number): void {
    for (let index = start; index < keys.length; index++) addField(object, keys[index]!, this.#read());
  }

  #fillArray(array: unknown[]): void {
    const length = this.#tape[this.#at++]!;
    for (let index = 0; index < length; index++) {
      const saved = this.#read();
      if (saved === HOLE) Reflect.deleteProperty(array, index);
      else if (!isSame(array[index], saved) || (saved === undefined && !(index in array))) array[index] = saved;
    }
    if (array.length !== length) array.length = length;
  }

  #fillMap(map: Map<unknown, unknown>): void {
    const size = this.#tape[this.#at++]!;
    const at = this.#at;
    const primitives = this.#primitives;
    if (map.size === size && this.#updateValues(map)) return;
    this.#at = at;
    this.#primitives = primitives;
    map.clear();
    for (let left = size; left > 0; left--) map.set(this.#read(), this.#read());
  }

  /** Gives up at the first key that is not the saved one. */
  #updateValues(map: Map<unknown, unknown>): boolean {
    const values = map.values();
    for (const key of map.keys()) {
      if (!isSame(key, this.#read())) return false;
      const saved = this.#read();
      if (!isSame(values.next().value, saved)) map.set(key, saved);
    }
    return true;
  }

  #fillSet(set: Set<unknown>): void {
    const size = this.#tape[this.#at++]!;
    const at = this.#at;
    const primitives = this.#primitives;
    if (set.size === size && this.#matchItems(set)) return;
    this.#at = at;
    this.#primitives = primitives;
    set.clear();
    for (let left = size; left > 0; left--) set.add(this.#read());
  }

  #matchItems(set: Set<unknown>): boolean {
    for (const item of set) if (!isSame(item, this.#read())) return false;
    return true;
  }

  #fillTypedArray(array: ArrayBufferView, byteLength: number): void {
    if (array.byteLength !== byteLength) throw new RangeError('The buffer was transferred or resized.');
    const start = 8 * this.#at;
    new Uint8Array(array.buffer).set(this.#from.bytes.subarray(start, start + byteLength));
    this.#at += Math.ceil(byteLength / 8);
  }
}

/** `Object.is`, which engines do not inline for values of unknown type. */
function isSame(a: unknown, b: unknown): boolean {
  return a === b ? a !== 0 || Object.is(a, b) : a !== a && b !== b;
}
