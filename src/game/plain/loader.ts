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
import type { Shape } from './shape.js';
import { CROWD_FIELDS, forInSeesOwnKeysOnly, hasKeys } from './shape.js';
import type { PlainSnapshot } from './snapshot.js';
import { PRIMITIVE } from './snapshot.js';

/** False for the two infinities, which are markers. */
const isNumber = (cell: number): boolean => cell - cell === 0;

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
    const { containers, shapes, crowd } = this.#from;
    const mayUseForIn = forInSeesOwnKeysOnly();
    try {
      for (let index = 0; index < containers.length; index++) {
        const { object, locked } = containers[index]!;
        const shape = shapes[index]!;
        let wrote = false;
        if (shape === crowd && mayUseForIn && !locked) wrote = this.#fillOneOfCrowd(object as Fields, shape.keys);
        else if (shape.isRecord && mayUseForIn) wrote = this.#fillRecord(object as Fields, shape.keys);
        else this.#fill(object, shape);
        // Asking is slow, and an object that has just taken a write is not frozen.
        if (!wrote && !locked && !Object.isExtensible(object)) return undefined;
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
    return isNumber(cell) ? cell : this.#readOther(cell);
  }

  #readOther(marker: number): unknown {
    if (marker === PRIMITIVE) return this.#from.primitives[this.#primitives++];
    const index = this.#tape[this.#at++]! | 0;
    if (index < 0) return this.#constants[~index];
    return this.#copies ? this.#copies[index] : this.#from.containers[index]!.object;
  }

  #fill(container: object, { kind, keys, byteLength }: Shape): void {
    if (kind <= BARE_OBJECT) this.#fillFields(container as Fields, keys, 0);
    else if (kind === ARRAY) this.#fillArray(container as unknown[]);
    else if (kind === MAP) this.#fillMap(container as Map<unknown, unknown>);
    else if (kind === SET) this.#fillSet(container as Set<unknown>);
    else this.#fillTypedArray(container as ArrayBufferView, byteLength);
  }

  /** Here a write is cheaper than finding out whether it is needed. Returns whether it wrote. */
  #fillOneOfCrowd(object: Fields, keys: readonly string[]): boolean {
    const count = keys.length;
    if (!hasKeys(object, keys)) return this.#fillRecord(object, keys);
    const tape = this.#tape;
    // Numbers go straight from the tape, since one that a function returns would be boxed.
    if (count > 0 && !this.#putOther(object, keys[0]!)) object[keys[0]!] = tape[this.#at++];
    if (count > 1 && !this.#putOther(object, keys[1]!)) object[keys[1]!] = tape[this.#at++];
    if (count > 2 && !this.#putOther(object, keys[2]!)) object[keys[2]!] = tape[this.#at++];
    if (count > 3 && !this.#putOther(object, keys[3]!)) object[keys[3]!] = tape[this.#at++];
    if (count > 4 && !this.#putOther(object, keys[4]!)) object[keys[4]!] = tape[this.#at++];
    if (count > 5 && !this.#putOther(object, keys[5]!)) object[keys[5]!] = tape[this.#at++];
    if (count > 6 && !this.#putOther(object, keys[6]!)) object[keys[6]!] = tape[this.#at++];
    if (count > 7 && !this.#putOther(object, keys[7]!)) object[keys[7]!] = tape[this.#at++];
    for (let index = CROWD_FIELDS; index < count; index++) object[keys[index]!] = this.#read();
    return count > 0;
  }

  /** Writes the next value unless it is a number, and returns whether it did. */
  #putOther(object: Fields, key: string): boolean {
    if (isNumber(this.#tape[this.#at]!)) return false;
    object[key] = this.#read();
    return true;
  }

  /** Returns whether it changed a number. */
  #fillRecord(object: Fields, keys: readonly string[]): boolean {
    const tape = this.#tape;
    let at = this.#at;
    let matched = 0;
    let hasOtherKeys = false;
    let wrote = false;
    for (const key in object) {
      hasOtherKeys = matched === keys.length || key !== keys[matched];
      if (hasOtherKeys) break;
      matched++;
      const current = object[key];
      const cell = tape[at]!;
      // Numbers are compared apart from other values, so that the saved one need not be boxed.
      if (typeof current === 'number' && Number.isFinite(cell)) {
        if (current !== cell || (cell === 0 && !Object.is(current, cell))) {
          object[key] = cell;
          wrote = true;
        }
        at++;
      } else {
        this.#at = at;
        const saved = this.#read();
        if (!isSame(current, saved)) object[key] = saved;
        at = this.#at;
      }
    }
    this.#at = at;
    if (hasOtherKeys || matched < keys.length) this.#fillFields(object, keys, matched);
    return wrote;
  }

  /** Fills any object, whatever has become of its keys, from its field number `start`. */
  #fillFields(object: Fields, keys: readonly string[], start: number): void {
    const currentKeys = Object.keys(object);
    let matched = start;
    for (; matched < keys.length && keys[matched] === currentKeys[matched]; matched++) {
      const saved = this.#read();
      if (!isSame(object[keys[matched]!], saved)) object[keys[matched]!] = saved;
    }
    // Keys are ordered by insertion, so all from the first wrong one must go. Taking the last first lets an engine
    // return the object to its earlier layout.
    // eslint-disable-next-line @typescript-eslint/no-dynamic-delete -- unlike Reflect's, it throws if it fails
    while (currentKeys.length > matched) delete object[currentKeys.pop()!];
    this.#addFields(object, keys, matched);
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
  // A comparison that only ever sees objects compiles to a comparison of addresses.
  if (typeof a === 'object' && typeof b === 'object') return a === b;
  return a === b ? a !== 0 || Object.is(a, b) : a !== a && b !== b;
}
