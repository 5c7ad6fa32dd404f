// Walks live state breadth first and writes it into a snapshot, refusing whatever is not plain.
//
// Looking every object up in a table of those already met would cost more than all the rest. But one tick's state is
// much like the last one's, so the next object is nearly always the one that came next last time. Only a wrong guess
// costs a lookup, and only a new object or a change of keys costs a check.

import type { PlaymeshError } from '../../base/errors.js';
import type { Fields } from '../../wire/value.js';
import {
  ARRAY,
  BARE_OBJECT,
  copyElements,
  HOLE,
  isTooSparse,
  kindOf,
  MAP,
  notPlain,
  OBJECT,
  SET,
  TOO_SPARSE,
} from '../../wire/value.js';
import type { Shape } from './shape.js';
import { createShape, CROWD_FIELDS, CROWD_SIZE, forInSeesOwnKeysOnly, hasKeys, sameKeys } from './shape.js';
import type { Tracked } from './snapshot.js';
import { PRIMITIVE, REFERENCE, PlainSnapshot } from './snapshot.js';

// A value takes one cell of the tape, or two if it is a reference.
const MAX_CELLS_PER_VALUE = 2;

export class Saver {
  readonly #tracked = new WeakMap<object, Tracked>();
  readonly #bufferOwners = new WeakMap<ArrayBufferLike, Tracked>();
  /** The last shape made of each kind. New objects tend to be alike, and this shares shapes without a cache to bound. */
  readonly #recentShapes: Shape[] = [];
  #alikeInARow = 0;
  #crowd: Shape | undefined;
  #saves = 0;
  /** The containers of the last save, and where in them the next is expected. */
  #previous: readonly Tracked[] = [];
  #guess = 0;

  // The save in progress.
  #names: readonly string[] = [];
  #roots: readonly unknown[] = [];
  #into = new PlainSnapshot();
  #queue: Tracked[] = [];
  #queued = 0;
  #primitives = 0;

  save(names: readonly string[], roots: readonly unknown[], into: PlainSnapshot): void {
    this.#names = names;
    this.#roots = roots;
    this.#into = into;
    this.#saves++;
    this.#guess = this.#queued = this.#primitives = 0;

    const queue = this.#queue;
    const mayUseForIn = forInSeesOwnKeysOnly();
    const tape = into.reserve(MAX_CELLS_PER_VALUE * names.length);
    let at = 0;
    for (let index = 0; index < names.length; index++) at = this.#write(tape, at, roots[index]);
    for (let index = 0; index < this.#queued; index++) {
      const tracked = queue[index]!;
      const { kind, isRecord } = tracked.shape;
      if (tracked.shape === this.#crowd && mayUseForIn) at = this.#writeOneOfCrowd(at, tracked);
      else if (isRecord && mayUseForIn) at = this.#writeRecord(at, tracked);
      else if (kind <= BARE_OBJECT) at = this.#writeFields(at, tracked, 0);
      else if (kind === ARRAY) at = this.#writeArray(at, tracked.object as unknown[]);
      else if (kind === MAP) at = this.#writeMap(at, tracked.object as Map<unknown, unknown>);
      else if (kind === SET) at = this.#writeSet(at, tracked.object as Set<unknown>);
      else at = this.#writeTypedArray(at, tracked);
      into.shapes[index] = tracked.shape;
    }

    into.length = at;
    into.crowd = this.#crowd;
    into.primitives.length = this.#primitives;
    into.shapes.length = queue.length = this.#queued;
    // Lists are swapped, not overwritten, because the snapshot's old one may be the one that guesses came from.
    this.#queue = into.containers;
    this.#previous = into.containers = queue;
  }

  /** From now on these containers are saved as their index in this list, and never entered. */
  markConstant(containers: readonly Tracked[]): void {
    containers.forEach((tracked, id) => (tracked.index = ~id));
    this.#crowd = undefined;
  }

  constantId(object: object): number | undefined {
    const index = this.#tracked.get(object)?.index ?? 0;
    return index < 0 ? ~index : undefined;
  }

  // Each of these writes from the cell `at`, and returns the cell after what it wrote.

  #write(tape: Float64Array, at: number, value: unknown): number {
    if (typeof value !== 'number' || value - value !== 0) return this.#writeOther(tape, at, value);
    tape[at] = value;
    return at + 1;
  }

  /** Apart from #write, which must stay small enough to be inlined many times over. */
  #writeOther(tape: Float64Array, at: number, value: unknown): number {
    if (typeof value === 'object' && value !== null) {
      tape[at] = REFERENCE;
      tape[at + 1] = this.#indexOf(value);
      return at + 2;
    }
    if (typeof value === 'function' || (typeof value === 'symbol' && value !== HOLE)) throw this.#refuse(value);
    tape[at] = PRIMITIVE;
    this.#into.primitives[this.#primitives++] = value;
    return at + 1;
  }

  #writeOneOfCrowd(at: number, tracked: Tracked): number {
    const object = tracked.object as Fields;
    const { keys } = tracked.shape;
    if (!hasKeys(object, keys)) return this.#writeFields(at, tracked, 0);
    const count = keys.length;
    const tape = this.#into.reserve(at + MAX_CELLS_PER_VALUE * count);
    if (count > 0) at = this.#write(tape, at, object[keys[0]!]);
    if (count > 1) at = this.#write(tape, at, object[keys[1]!]);
    if (count > 2) at = this.#write(tape, at, object[keys[2]!]);
    if (count > 3) at = this.#write(tape, at, object[keys[3]!]);
    if (count > 4) at = this.#write(tape, at, object[keys[4]!]);
    if (count > 5) at = this.#write(tape, at, object[keys[5]!]);
    if (count > 6) at = this.#write(tape, at, object[keys[6]!]);
    if (count > 7) at = this.#write(tape, at, object[keys[7]!]);
    for (let index = CROWD_FIELDS; index < count; index++) at = this.#write(tape, at, object[keys[index]!]);
    return at;
  }

  #writeRecord(at: number, tracked: Tracked): number {
    const object = tracked.object as Fields;
    const { keys } = tracked.shape;
    const tape = this.#into.reserve(at + MAX_CELLS_PER_VALUE * keys.length);
    let matched = 0;
    for (const key in object) {
      if (matched === keys.length || key !== keys[matched]) return this.#writeFields(at, tracked, matched);
      matched++;
      at = this.#write(tape, at, object[key]);
    }
    return matched === keys.length ? at : this.#writeFields(at, tracked, matched);
  }

  /** Writes any object, whatever has become of its keys, from its field number `start`. */
  #writeFields(at: number, tracked: Tracked, start: number): number {
    const object = tracked.object as Fields;
    const keys = Object.keys(object);
    if (!sameKeys(keys, tracked.shape.keys)) tracked.shape = this.#shapeOf(object, tracked.shape.kind);
    const tape = this.#into.reserve(at + MAX_CELLS_PER_VALUE * keys.length);
    for (let index = start; index < keys.length; index++) at = this.#write(tape, at, object[keys[index]!]);
    return at;
  }

  #writeArray(at: number, array: readonly unknown[]): number {
    if (isTooSparse(array)) throw this.#refuse(array, TOO_SPARSE);
    const tape = this.#beginBody(at++, array.length, MAX_CELLS_PER_VALUE * array.length);
    for (let index = 0; index < array.length; index++) {
      const item = array[index];
      at = this.#write(tape, at, item === undefined && !(index in array) ? HOLE : item);
    }
    return at;
  }

  #writeMap(at: number, map: ReadonlyMap<unknown, unknown>): number {
    const tape = this.#beginBody(at++, map.size, 2 * MAX_CELLS_PER_VALUE * map.size);
    const values = map.values();
    for (const key of map.keys()) at = this.#write(tape, this.#write(tape, at, key), values.next().value);
    return at;
  }

  #writeSet(at: number, set: ReadonlySet<unknown>): number {
    const tape = this.#beginBody(at++, set.size, MAX_CELLS_PER_VALUE * set.size);
    for (const item of set) at = this.#write(tape, at, item);
    return at;
  }

  #writeTypedArray(at: number, tracked: Tracked): number {
    const array = tracked.object as ArrayBufferView;
    const owner = this.#bufferOwners.get(array.buffer) ?? tracked;
    const hasRival = owner !== tracked && (owner.lastSave === this.#saves || owner.index < 0);
    if (hasRival || array.byteLength !== array.buffer.byteLength) {
      throw this.#refuse(array, 'is a typed array that does not have its buffer to itself. Store a slice() of it');
    }
    this.#bufferOwners.set(array.buffer, tracked);

    if (array.byteLength !== tracked.shape.byteLength) tracked.shape = this.#shapeOf(array, tracked.shape.kind);
    const cells = Math.ceil(array.byteLength / 8);
    const tape = this.#into.reserve(at + cells);
    // The padding is hashed too, so it must not keep bytes of an earlier save.
    if (cells > 0) tape[at + cells - 1] = 0;
    copyElements(array, this.#into.bytes, 8 * at);
    return at + cells;
  }

  /** Writes a count, and returns a tape with room for that many cells after it. */
  #beginBody(at: number, count: number, cells: number): Float64Array {
    const tape = this.#into.reserve(at + 1 + cells);
    tape[at] = count;
    return tape;
  }

  /** Queues a container when this save first meets it. */
  #indexOf(object: object): number {
    let tracked = this.#previous[this.#guess];
    if (tracked !== undefined && tracked.object === object) this.#guess++;
    else tracked = this.#lookUp(object);
    if (tracked.lastSave === this.#saves || tracked.index < 0) return tracked.index;
    const index = this.#queued++;
    tracked.lastSave = this.#saves;
    this.#queue[index] = tracked;
    return (tracked.index = index);
  }

  #lookUp(object: object): Tracked {
    let tracked = this.#tracked.get(object);
    if (tracked === undefined) {
      const kind = kindOf(object);
      if (kind < 0) throw this.#refuse(object);
      const shape = this.#shapeOf(object, kind);
      tracked = { object, locked: !Object.isExtensible(object), shape, lastSave: -1, index: 0 };
      this.#tracked.set(object, tracked);
    } else if (tracked.lastSave === this.#saves - 1 && tracked.index >= 0) {
      // Something before it was removed or moved. What followed it probably still does.
      this.#guess = tracked.index + 1;
    }
    return tracked;
  }

  #shapeOf(object: object, kind: number): Shape {
    const keys = kind <= BARE_OBJECT ? Object.keys(object) : [];
    for (const key of keys) {
      if (!Object.hasOwn(Object.getOwnPropertyDescriptor(object, key)!, 'value')) {
        throw this.#refuse(object, `has a getter or setter for "${key}". Store the value, or compute it in a function`);
      }
    }
    const byteLength = ArrayBuffer.isView(object) ? object.byteLength : 0;
    if (this.#crowd?.kind === kind && sameKeys(keys, this.#crowd.keys)) return this.#crowd;
    const recent = this.#recentShapes[kind];
    if (recent?.byteLength === byteLength && sameKeys(keys, recent.keys)) {
      if (recent.isRecord && ++this.#alikeInARow >= CROWD_SIZE) this.#crowd ??= recent;
      return recent;
    }
    if (kind === OBJECT) this.#alikeInARow = 0;
    return (this.#recentShapes[kind] = createShape(kind, keys, byteLength));
  }

  #refuse(culprit: unknown, problem?: string): PlaymeshError {
    return notPlain(this.#names, this.#roots, culprit, problem);
  }
}
