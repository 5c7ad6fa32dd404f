// An entry as it is sent and stored: one version of an object, signed by its writer, and linked to those before it.
import { sha256 } from '@noble/hashes/sha2.js';
import { toHex } from '../base/hex.js';
import { DAY_MS } from '../base/time.js';
import { SIGNATURE_BYTES } from '../identity/key-formats.js';
import { copyOf } from '../wire/bytes.js';
import { key as player } from '../wire/certificate.js';
import {
  bytes,
  type Codec,
  decode,
  hex,
  list,
  oneOf,
  optional,
  struct,
  text,
  type ValueOf,
  varint,
} from '../wire/codec.js';
import { point } from '../wire/notices.js';

export const ENTRY_FORMAT = 1;
export const MAX_KEY_LENGTH = 256;
export const MAX_VALUE_BYTES = 256 * 1024;
export const TRAIL_LENGTH = 12;
const ID_BYTES = 16;
/** Room for all but the value, and for what encryption adds to that. */
const MAX_WRAPPING_BYTES = 2048;
/** A delete, or an entry that has expired, is remembered for a week, so that no old copy brings the object back. */
export const TOMBSTONE_MS = 7 * DAY_MS;

export const keyText = text(MAX_KEY_LENGTH);
export const entryId = hex(ID_BYTES);
export const version = varint(2 ** 48);

export const Body = struct({
  format: varint(ENTRY_FORMAT),
  key: keyText,
  version,
  owner: player,
  /** The owner's signed leave for anyone to write. */
  grant: optional(bytes(SIGNATURE_BYTES)),
  writer: player,
  at: point,
  writtenAtMs: varint(),
  /** For a delete, at once. */
  expiresAtMs: optional(varint()),
  kind: oneOf('plain', 'encrypted', 'deleted'),
  /** The versions before this one, latest first. They tell a writer whose answer was lost whether it won. */
  trail: list(struct({ id: entryId, writer: player }), TRAIL_LENGTH),
  value: bytes(MAX_VALUE_BYTES + MAX_WRAPPING_BYTES),
});
export type Body = ValueOf<typeof Body>;

/** Well-formed, but not yet known to be authentic. */
export interface Signed extends Readonly<Body> {
  readonly id: string;
  /** The body, and then the writer's signature. */
  readonly bytes: Uint8Array;
}

/** What says which of two entries is the later. */
export type Mark = Pick<Signed, 'id' | 'version'>;
export const Mark = struct({ id: entryId, version });

export function idOf(body: Uint8Array): string {
  return toHex(sha256(body).slice(0, ID_BYTES));
}

/** Keeps `whole`. */
export function parseEntry(whole: Uint8Array): Signed | undefined {
  const bodyBytes = whole.subarray(0, -SIGNATURE_BYTES);
  const body = decode(Body, bodyBytes);
  if (body?.format !== ENTRY_FORMAT || body.trail.length !== Math.min(TRAIL_LENGTH, body.version - 1)) return undefined;
  return { ...body, id: idOf(bodyBytes), bytes: whole };
}

export const Signed: Codec<Signed> = {
  write: (writer, entry) => writer.bytes(entry.bytes),
  read: (reader) =>
    parseEntry(copyOf(reader.bytes(MAX_VALUE_BYTES + 2 * MAX_WRAPPING_BYTES))) ?? (reader.fail() as never),
};

export function trailAfter(previous: Signed | undefined): Body['trail'] {
  return previous ? [{ id: previous.id, writer: previous.writer }, ...previous.trail].slice(0, TRAIL_LENGTH) : [];
}

/** Whether `entry` is `earlier` or comes from it. Undefined if its trail does not reach back so far. */
export function descendsFrom(entry: Signed, earlier: Mark): boolean | undefined {
  const steps = entry.version - earlier.version;
  if (steps <= 0) return entry.id === earlier.id;
  return steps > entry.trail.length ? undefined : entry.trail[steps - 1]!.id === earlier.id;
}

/** Whether nothing shows that `earlier` has a change which `entry` lacks. */
export function covers(entry: Signed, earlier: Mark): boolean {
  return descendsFrom(entry, earlier) !== false;
}

export function isNextAfter(entry: Signed, previous: Signed | undefined): boolean {
  return entry.trail[0]?.id === previous?.id && entry.version === (previous?.version ?? 0) + 1;
}

/** The longer history wins a fork, and the ids break a tie. */
export function outranks(a: Mark, b: Mark | undefined): boolean {
  return !b || a.version > b.version || (a.version === b.version && a.id > b.id);
}

export function latestOf(entries: readonly (Signed | undefined)[]): Signed | undefined {
  return entries.reduce((best, entry) => (entry && outranks(entry, best) ? entry : best), undefined);
}

export function isLive(entry: Signed | undefined, dateMs: number): entry is Signed {
  return entry !== undefined && entry.kind !== 'deleted' && dateMs < (entry.expiresAtMs ?? Infinity);
}

export function isForgotten({ expiresAtMs = Infinity }: Signed, dateMs: number): boolean {
  return dateMs > expiresAtMs + TOMBSTONE_MS;
}
