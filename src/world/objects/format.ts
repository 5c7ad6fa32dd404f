// How an object is kept in the store: its coarse part under one key, at its place, and its detail under another.
import { PlaymeshError } from '../../base/errors.js';
import { MAX_VALUE_BYTES } from '../../store/entry.js';
import type { Entry } from '../../store/types.js';
import { bytes, decode, encode, oneOf, struct, text, varint } from '../../wire/codec.js';
import { decodeValue, encodeValue } from '../../wire/value.js';
import type { WorldObject } from './types.js';

export const OBJECT_PREFIX = 'object:';
export const DETAIL_PREFIX = 'detail:';
export const MAX_ID_LENGTH = 128;
export const MAX_KIND_LENGTH = 64;
/** A listing brings hundreds of these at once. */
const MAX_DATA_BYTES = 1024;

const Stored = struct({
  format: oneOf(1),
  kind: text(MAX_KIND_LENGTH),
  /** The store's version of the detail; 0 for none. */
  detailVersion: varint(),
  data: bytes(MAX_DATA_BYTES),
});

export interface Coarse {
  readonly object: WorldObject;
  readonly detailVersion: number;
  readonly entry: Entry;
}

export function packed(kind: string, data: unknown, detailVersion: number): Uint8Array {
  const encoded = encodeValue(data, 'data');
  if (encoded.length <= MAX_DATA_BYTES) return encode(Stored, { format: 1, kind, detailVersion, data: encoded });
  const limit = `An object's data holds at most ${MAX_DATA_BYTES} bytes, and this has ${encoded.length}`;
  throw new PlaymeshError('too-large', `${limit}. Put the rest in its detail.`);
}

export function packedDetail(detail: unknown): Uint8Array {
  const encoded = encodeValue(detail, 'detail');
  if (encoded.length <= MAX_VALUE_BYTES) return encoded;
  const limit = `An object's detail holds at most ${MAX_VALUE_BYTES} bytes, and this has ${encoded.length}`;
  throw new PlaymeshError('too-large', `${limit}. Make it several objects.`);
}

/** Undefined for what is not an object of a format that this release knows. */
export function unpacked(entry: Entry | undefined): Coarse | undefined {
  const stored = entry?.key.startsWith(OBJECT_PREFIX) ? decode(Stored, entry.value) : undefined;
  const data = stored && decodeValue(stored.data);
  if (!entry || !data) return undefined;
  const { key, at, version, owner, writer } = entry;
  const id = key.slice(OBJECT_PREFIX.length);
  const object = { id, kind: stored.kind, ...at, data: data.value, detail: undefined, version, owner, writer };
  return { object, detailVersion: stored.detailVersion, entry };
}
