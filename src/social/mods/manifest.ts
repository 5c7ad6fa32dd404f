// A mod's manifest: its files as lists of chunks by hash, under its publisher's signature. docs/wire.md describes it.
import { sha256 } from '@noble/hashes/sha2.js';
import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import type { Ed25519, SigningKey } from '../../base/env.js';
import { PlaymeshError, show } from '../../base/errors.js';
import { fromHex, toHex } from '../../base/hex.js';
import { SIGNATURE_BYTES } from '../../identity/key-formats.js';
import { key } from '../../wire/certificate.js';
import { decode, encode, hex, list, struct, text, type ValueOf, varint, where } from '../../wire/codec.js';
import {
  MAX_CHUNK_BYTES,
  MAX_CHUNKS,
  MAX_FILES,
  MAX_MOD_BYTES,
  MAX_PARCEL_BYTES,
  MAX_PATH_LENGTH,
  MAX_PIECES,
  PIECE_BYTES,
} from './limits.js';

const MAGIC = utf8ToBytes('PMMD');
const FORMAT = 1;

const Chunk = struct({ hash: hex(32), bytes: where(varint(MAX_CHUNK_BYTES), (bytes) => bytes > 0) });
export type Chunk = ValueOf<typeof Chunk>;

const Contents = struct({
  publisher: key,
  name: text(64),
  version: text(64),
  dependencies: list(struct({ name: text(64), range: text(64) }), 32),
  files: list(struct({ path: text(MAX_PATH_LENGTH), chunks: list(Chunk, MAX_CHUNKS) }), MAX_FILES),
});
export type Contents = ValueOf<typeof Contents>;

export interface Manifest extends Contents {
  readonly id: string;
  readonly signed: Uint8Array;
  /** Of all files, in order. A chunk's place here is its number. */
  readonly chunks: readonly Chunk[];
  readonly bytes: number;
}

export const hashOf = (bytes: Uint8Array): string => toHex(sha256(bytes));
export const bytesIn = (chunks: readonly Chunk[]): number => chunks.reduce((sum, { bytes }) => sum + bytes, 0);

/** The magic and the format are signed too, so that this signature can stand in for no other. */
export async function signManifest(contents: Omit<Contents, 'publisher'>, signer: SigningKey): Promise<Uint8Array> {
  const body = concatBytes(
    MAGIC,
    Uint8Array.of(FORMAT),
    encode(Contents, { ...contents, publisher: toHex(signer.publicKey) }),
  );
  return concatBytes(body, await signer.sign(body));
}

/** For bytes that are known to be whole, such as those that `openManifest` took before. */
export function readManifest(signed: Uint8Array): Manifest {
  const isManifest = MAGIC.every((byte, at) => signed[at] === byte);
  if (isManifest && signed[MAGIC.length]! > FORMAT) {
    throw new PlaymeshError('newer-format', 'This mod was made by a newer release of playmesh. Use that release.');
  }
  const isKnown = isManifest && signed[MAGIC.length] === FORMAT;
  const contents = isKnown ? decode(Contents, signed.subarray(MAGIC.length + 1, -SIGNATURE_BYTES)) : undefined;
  if (!contents) throw badMod('Its manifest cannot be read');
  const chunks = contents.files.flatMap((file) => file.chunks);
  return { ...contents, id: hashOf(signed), signed, chunks, bytes: bytesIn(chunks) };
}

export async function openManifest(signed: Uint8Array, ed25519: Ed25519): Promise<Manifest> {
  const manifest = readManifest(signed);
  const [body, signature] = [signed.subarray(0, -SIGNATURE_BYTES), signed.subarray(-SIGNATURE_BYTES)];
  if (!(await ed25519.verify(fromHex(manifest.publisher), body, signature)))
    throw badMod('Its signature does not hold');
  if (manifest.bytes > MAX_MOD_BYTES || manifest.chunks.length > MAX_CHUNKS)
    throw badMod(`It is over ${MAX_MOD_BYTES} bytes`);
  const sizes = new Map(manifest.chunks.map(({ hash, bytes }) => [hash, bytes]));
  if (manifest.chunks.some(({ hash, bytes }) => sizes.get(hash) !== bytes)) throw badMod('It gives a chunk two sizes');
  checkPaths(manifest.files.map(({ path }) => path));
  return manifest;
}

/** Whatever passes can be written below a folder on any system, and stays there. */
export function checkPaths(paths: readonly string[]): void {
  if (paths.length > MAX_FILES) throw badMod(`It has over ${MAX_FILES} files`);
  const isUnsafe = (part: string): boolean =>
    /^$|[. ]$|[\\:*?"<>|\p{Cc}\p{Surrogate}]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/iu.test(part);
  const kinds = new Map<string, 'file' | 'folder'>();
  for (const path of paths) {
    const parts = path.normalize('NFC').toLowerCase().split('/');
    if (path.length > MAX_PATH_LENGTH || parts.some(isUnsafe)) {
      throw badMod(`The path ${show(path)} is not relative, with "/" between names that every system allows`);
    }
    for (let depth = 1; depth <= parts.length; depth++) {
      const [prefix, kind] = [parts.slice(0, depth).join('/'), depth < parts.length ? 'folder' : 'file'] as const;
      if (kinds.has(prefix) && (kind === 'file' || kinds.get(prefix) === 'file'))
        throw badMod(`The path ${show(path)} clashes with another`);
      kinds.set(prefix, kind);
    }
  }
}

/** Runs of chunk numbers, the same for every peer. */
export function piecesOf({ chunks, bytes }: Manifest): number[][] {
  const pieceBytes = Math.max(PIECE_BYTES, Math.ceil(bytes / MAX_PIECES));
  const pieces: number[][] = [];
  let offset = 0;
  for (const [number, chunk] of chunks.entries()) {
    (pieces[Math.floor(offset / pieceBytes)] ??= []).push(number);
    offset += chunk.bytes;
  }
  return pieces;
}

/** Splits chunk numbers into what one request can carry. */
export function parcelsOf({ chunks }: Manifest, numbers: readonly number[]): number[][] {
  const parcels: number[][] = [];
  let room = 0;
  for (const number of numbers) {
    // Small chunks count for more, which bounds how many there are in a parcel.
    const bytes = Math.max(256, chunks[number]!.bytes);
    if (bytes > room) room = parcels.push([]) && MAX_PARCEL_BYTES;
    parcels.at(-1)!.push(number);
    room -= bytes;
  }
  return parcels;
}

export function badMod(why: string): PlaymeshError {
  return new PlaymeshError('bad-mod', `This mod is refused. ${why}. Its publisher must make it again.`);
}
