// What a container is apart from its values, and whether it may take the fast path.
//
// Within for-in, V8 reads `object[key]` by position, however many layouts pass through the loop. That is the fastest
// generic read there is, but a loop loses it for good once it meets an object that is stored as a hash table. So
// objects that look like tables are kept out of those loops. A wrong guess costs time and nothing else.
//
// Faster still is a read or write at a place in the code that only ever sees one key. Without `eval` such places cannot
// be made for every shape, so a heap gives them to its crowd: the first shape of which it meets many in a row.

import { hashText, mix } from '../../base/hash.js';
import { OBJECT } from '../../wire/value.js';

// V8 turns an object into a table at about this size when its keys are computed.
const MAX_RECORD_KEYS = 19;

export const CROWD_SIZE = 100;
/** How many of the crowd's fields have places of their own. */
export const CROWD_FIELDS = 8;

/** Never changed, so that containers and snapshots can share it. */
export interface Shape {
  readonly kind: number;
  /** Of an object, in order. */
  readonly keys: readonly string[];
  /** Of a typed array. */
  readonly byteLength: number;
  /** Whether it is an object with a few named fields, rather than a table. */
  readonly isRecord: boolean;
  readonly hash: number;
}

export function createShape(kind: number, keys: readonly string[], byteLength: number): Shape {
  // Integer keys come first, if there are any.
  const isRecord = kind === OBJECT && keys.length <= MAX_RECORD_KEYS && !/^\d/.test(keys[0] ?? '');
  return { kind, keys, byteLength, isRecord, hash: keys.reduce(hashText, mix(mix(0, kind), byteLength)) };
}

/** For a record, when `forInSeesOwnKeysOnly`. It makes no list of keys. */
export function hasKeys(record: object, keys: readonly string[]): boolean {
  let matched = 0;
  for (const key in record) if (matched === keys.length || key !== keys[matched++]) return false;
  return matched === keys.length;
}

export function sameKeys(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((key, index) => key === b[index]);
}

/** False if someone has added an enumerable property to Object.prototype. Asking once spares asking for each key. */
export function forInSeesOwnKeysOnly(): boolean {
  return Object.keys(Object.prototype).length === 0;
}
