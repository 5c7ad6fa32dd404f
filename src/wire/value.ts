// Plain data: what counts as such, and how it is written as bytes.
//
// The format is the root value, then the body of each container in the order of first mention: breadth first, so that
// no depth overflows the stack. A value is the varint `8 * detail + type`; the types are listed below. A body is a
// count and that many items, which are values, or for objects and Maps a key and a value each. A typed array has no
// body: its little-endian bytes follow its first mention.
//
// Array holes are kept. A typed array travels as its own elements, whatever else lies in its buffer. Only the
// enumerable string keys of an object, and only the items of other containers, are data.

import { PlaymeshError, show } from '../base/errors.js';
import { unzigzag, zigzag } from './bits.js';
import { ByteReader, ByteWriter } from './bytes.js';

const SIMPLE = 0; // detail: an index into SIMPLE_VALUES
const INTEGER = 1; // detail: 0, -1, 1, -2... as 0, 1, 2, 3...
const NUMERAL = 2; // detail: FLOAT, before eight bytes, or the sign of a bigint, before its hexadecimal digits
const NEW_STRING = 3; // before its text
const OLD_STRING = 4; // detail: which short string, in order of first mention
const NEW_CONTAINER = 5; // detail: its kind
const OLD_CONTAINER = 6; // detail: which container, in order of first mention
const EXTERNAL = 7; // detail: the id of an object that the receiver already has

const FLOAT = 0;
const POSITIVE_BIGINT = 1;
const NEGATIVE_BIGINT = 2;

/** Stands for a missing array item, which `forEach` and `in` tell from `undefined`. */
export const HOLE = Symbol('hole');
const SIMPLE_VALUES: readonly unknown[] = [undefined, null, false, true, NaN, HOLE];

// A hole costs as much as an item, so `array[1e9] = 1` must be an error rather than a hang.
const MAX_HOLES = 1 << 20;
export const TOO_SPARSE = `is an array with over ${MAX_HOLES} holes. Use a Map for sparse keys`;
// With its sign and its type, this still makes a safe integer.
const MAX_INTEGER = 2 ** 48;
// Longer strings are spelled out each time, so that a small message cannot stand for a vast amount of text.
const MAX_REPEATED_LENGTH = 64;
const MAX_PATH_STEPS = 24;
// An empty Map is 2 bytes on the wire and 200 in memory, so one long message of them could exhaust a tab.
const MAX_CONTAINERS = 2 ** 20;

// A container's kind is its index in PROTOTYPES.
export const OBJECT = 0;
export const BARE_OBJECT = 1;
export const ARRAY = 2;
export const MAP = 3;
export const SET = 4;
export const FIRST_TYPED_ARRAY = 5;
// prettier-ignore
const TYPED_ARRAYS = [
  Uint8Array, Uint8ClampedArray, Int8Array, Uint16Array, Int16Array, Uint32Array, Int32Array,
  Float32Array, Float64Array, BigUint64Array, BigInt64Array,
];
const PROTOTYPES: readonly unknown[] = [
  Object.prototype,
  null,
  ...[Array, Map, Set, ...TYPED_ARRAYS].map((type): unknown => type.prototype),
];

export type Fields = Record<string, unknown>;

/** -1 for an object that is not plain. */
export function kindOf(object: object): number {
  return PROTOTYPES.indexOf(Object.getPrototypeOf(object));
}

export function isTooSparse(array: readonly unknown[]): boolean {
  if (array.length <= MAX_HOLES) return false;
  let holes = 0;
  for (let index = 0; index < array.length && holes <= MAX_HOLES; index++) if (!(index in array)) holes++;
  return holes > MAX_HOLES;
}

export function createContainer(kind: number): object {
  if (kind === OBJECT) return {};
  if (kind === BARE_OBJECT) return Object.create(null) as object;
  return kind === ARRAY ? [] : kind === MAP ? new Map() : new Set();
}

/** Undefined for an unknown kind, or for a length that ends within an element. */
export function createTypedArray(kind: number, byteLength: number): ArrayBufferView | undefined {
  const Type = TYPED_ARRAYS[kind - FIRST_TYPED_ARRAY];
  return Type && byteLength % Type.BYTES_PER_ELEMENT === 0 ? new Type(new ArrayBuffer(byteLength)) : undefined;
}

/** Copies the bytes of a typed array, giving every NaN the same bits: engines and processors differ in those. */
export function copyElements(array: ArrayBufferView, target: Uint8Array, offset: number): void {
  if (array.byteLength === 0) return;
  target.set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), offset);
  if (!(array instanceof Float32Array || array instanceof Float64Array)) return;
  const size = array.BYTES_PER_ELEMENT;
  for (let index = 0; index < array.length; index++) {
    if (!Number.isNaN(array[index])) continue;
    const end = offset + (index + 1) * size;
    target.fill(0, end - size, end);
    target[end - 2] = size === 4 ? 0xc0 : 0xf8;
    target[end - 1] = 0x7f;
  }
}

/** Assigning to an inherited key such as `__proto__` would run its setter. */
export function addField(object: Fields, key: string, value: unknown): void {
  if (key in object)
    Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
  else object[key] = value;
}

/** The error for `culprit`. Its path is searched for here, so that walks that succeed need not track one. */
export function notPlain(
  names: readonly string[],
  roots: readonly unknown[],
  culprit: unknown,
  problem = describeNotPlain(culprit),
): PlaymeshError {
  const origins = new Map<unknown, { step: string; parent: unknown }>();
  const meet = (value: unknown, step: string, parent?: unknown): void => {
    if (origins.has(value)) return;
    if (value === culprit || (typeof value === 'object' && value !== null)) origins.set(value, { step, parent });
  };
  roots.forEach((root, index) => meet(root, names[index]!));
  for (const parent of origins.keys()) {
    if (origins.has(culprit)) break;
    if (parent instanceof Map || parent instanceof Set) {
      [...parent.entries()].forEach(([key, value]: unknown[], index) => {
        meet(key, `.keys()[${index}]`, parent);
        meet(value, typeof key === 'object' ? `.values()[${index}]` : `.get(${show(key)})`, parent);
      });
    } else if (!ArrayBuffer.isView(parent)) {
      for (const [key, value] of Object.entries(parent as Fields)) {
        meet(value, /^\d+$/.test(key) ? `[${key}]` : /^[\w$]+$/.test(key) ? `.${key}` : `[${show(key)}]`, parent);
      }
    }
  }
  const steps: string[] = [];
  for (let origin = origins.get(culprit); origin; origin = origins.get(origin.parent)) steps.push(origin.step);
  if (steps.length > MAX_PATH_STEPS) steps.splice(MAX_PATH_STEPS / 2, steps.length - MAX_PATH_STEPS, '…');
  return new PlaymeshError('not-plain', `${steps.reverse().join('') || names.join(' or ')} ${problem}.`);
}

function describeNotPlain(value: unknown): string {
  let what = `a ${typeof value}`;
  if (typeof value === 'object') {
    const name = (value as { constructor?: { name?: string } }).constructor?.name;
    what = name && name !== 'Object' ? `an instance of ${name}` : 'an object with a prototype of its own';
  }
  return (
    `is ${what}, which is not plain data. Put a number, a string or an object literal in its place; ` +
    'arrays, Maps, Sets and typed arrays work too'
  );
}

export interface EncodeOptions {
  /** Writes the keys of objects in sorted order. Maps and Sets keep theirs, and shared references still show. */
  sortKeys?: boolean;
  /** The id of an object that the receiver already has, which is sent in its place. */
  externalId?: (object: object) => number | undefined;
}

/** `name` starts the path in an error's message. */
export function encodeValue(value: unknown, name: string, options: EncodeOptions = {}): Uint8Array {
  const writer = new ByteWriter();
  const strings = new Map<string, number>();
  const containers = new Map<object, number>();
  const head = (type: number, detail: number): void => writer.varint(8 * detail + type);

  function write(item: unknown): void {
    if (typeof item === 'string') return writeString(item);
    if (typeof item === 'object' && item !== null) return writeReference(item);
    if (typeof item === 'number' && !Number.isNaN(item)) return writeNumber(item);
    if (typeof item === 'bigint') {
      head(NUMERAL, item < 0n ? NEGATIVE_BIGINT : POSITIVE_BIGINT);
      return writer.text((item < 0n ? -item : item).toString(16));
    }
    const simple = SIMPLE_VALUES.findIndex((candidate) => Object.is(candidate, item));
    if (simple < 0) throw notPlain([name], [value], item);
    head(SIMPLE, simple);
  }

  function writeNumber(number: number): void {
    if (Number.isInteger(number) && Math.abs(number) <= MAX_INTEGER && !Object.is(number, -0)) {
      return head(INTEGER, zigzag(number));
    }
    head(NUMERAL, FLOAT);
    writer.f64(number);
  }

  function writeString(text: string): void {
    const id = strings.get(text);
    if (id !== undefined) return head(OLD_STRING, id);
    if (text.length <= MAX_REPEATED_LENGTH) strings.set(text, strings.size);
    head(NEW_STRING, 0);
    writer.text(text);
  }

  function writeReference(object: object): void {
    const externalId = options.externalId?.(object);
    if (externalId !== undefined) return head(EXTERNAL, externalId);
    const id = containers.get(object);
    if (id !== undefined) return head(OLD_CONTAINER, id);
    // A Node Buffer may stand wherever a Uint8Array does.
    const kind = object instanceof Uint8Array ? FIRST_TYPED_ARRAY : kindOf(object);
    if (kind < 0) throw notPlain([name], [value], object);
    if (containers.size === MAX_CONTAINERS) {
      throw new PlaymeshError('too-large', `${name} may hold ${MAX_CONTAINERS} objects and arrays. Use fewer.`);
    }
    containers.set(object, containers.size);
    head(NEW_CONTAINER, kind);
    if (!ArrayBuffer.isView(object)) return;
    const bytes = new Uint8Array(object.byteLength);
    copyElements(object, bytes, 0);
    writer.bytes(bytes);
  }

  write(value);
  // Iterating over a Map reaches what is added meanwhile, so it serves as the queue too.
  for (const container of containers.keys()) {
    if (Array.isArray(container)) {
      if (isTooSparse(container)) throw notPlain([name], [value], container, TOO_SPARSE);
      writer.varint(container.length);
      for (let index = 0; index < container.length; index++) write(index in container ? container[index] : HOLE);
    } else if (container instanceof Map || container instanceof Set) {
      writer.varint(container.size);
      for (const [key, item] of container.entries()) {
        write(key);
        if (container instanceof Map) write(item);
      }
    } else if (!ArrayBuffer.isView(container)) {
      const keys = Object.keys(container);
      writer.varint(keys.length);
      for (const key of options.sortKeys ? keys.sort() : keys) {
        writeString(key);
        write((container as Fields)[key]);
      }
    }
  }
  return writer.copy();
}

/** Reads untrusted bytes; undefined if they are malformed. `externals` holds the objects that `externalId` named. */
export function decodeValue(bytes: Uint8Array, externals: readonly object[] = []): { value: unknown } | undefined {
  const reader = new ByteReader(bytes);
  const strings: string[] = [];
  const containers: object[] = [];

  function read(mayBeHole = false): unknown {
    const head = reader.varint();
    const detail = Math.floor(head / 8);
    switch (head % 8) {
      case SIMPLE:
        if (detail >= SIMPLE_VALUES.length || (SIMPLE_VALUES[detail] === HOLE && !mayBeHole)) return reader.fail();
        return SIMPLE_VALUES[detail];
      case INTEGER:
        return unzigzag(detail);
      case NUMERAL:
        if (detail === FLOAT) return reader.f64();
        if (detail > NEGATIVE_BIGINT) return reader.fail();
        return BigInt(`0x${reader.text()}`) * (detail === NEGATIVE_BIGINT ? -1n : 1n);
      case NEW_STRING: {
        const text = reader.text();
        if (text.length <= MAX_REPEATED_LENGTH) strings.push(text);
        return text;
      }
      case OLD_STRING:
        return strings[detail] ?? reader.fail();
      case NEW_CONTAINER: {
        if (containers.length === MAX_CONTAINERS) return reader.fail();
        const container = detail < FIRST_TYPED_ARRAY ? createContainer(detail) : readTypedArray(detail);
        if (container) containers.push(container);
        return container ?? reader.fail();
      }
      case OLD_CONTAINER:
        return containers[detail] ?? reader.fail();
      default:
        return externals[detail] ?? reader.fail();
    }
  }

  function readTypedArray(kind: number): object | undefined {
    const elements = reader.bytes();
    const array = createTypedArray(kind, elements.length);
    if (array) new Uint8Array(array.buffer).set(elements);
    return array;
  }

  function readItems(array: unknown[], count: number): void {
    for (let index = 0, holes = 0; index < count && !reader.failed; index++) {
      const item = read(true);
      if (item !== HOLE) array[index] = item;
      else if (++holes > MAX_HOLES) reader.fail();
    }
    if (!reader.failed) array.length = count;
  }

  function readBody(container: object, count: number): void {
    if (Array.isArray(container)) return readItems(container, count);
    for (let left = count; left > 0 && !reader.failed; left--) {
      const key = read();
      if (container instanceof Set) container.add(key);
      else if (container instanceof Map) container.set(key, read());
      else if (typeof key !== 'string') reader.fail();
      else {
        if (Number(key) > 4 * count + 16) makeSparse(container as Fields);
        addField(container as Fields, key, read());
      }
    }
  }

  try {
    const value = read();
    for (const container of containers) {
      if (!ArrayBuffer.isView(container)) readBody(container, reader.count());
    }
    return reader.finished ? { value } : undefined;
  } catch {
    // A bigint with bad digits, or a bigint, string or Map beyond what this engine can hold.
    return undefined;
  }
}

// V8 gives `{ 1000: 0 }` room for every lower index, kilobytes for a few bytes of input, unless it has held a huge one.
function makeSparse(object: Fields): void {
  const hugeIndex = 2 ** 30;
  if (hugeIndex in object) return;
  object[hugeIndex] = 0;
  Reflect.deleteProperty(object, hugeIndex);
}
