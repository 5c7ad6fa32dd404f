// The routes of mods. `social.mods` wraps them.
import { z } from 'zod';
import { MAX_CHUNKS, MAX_MANIFEST_BYTES, MAX_PARCEL_BYTES } from '../mods/limits.js';
import { hex, limit, playerId, slug, text } from './fields.js';
import { operation } from './operation.js';

export const modId = hex(32);

/** By name, each with a range of versions as npm writes them. */
export const ModRanges = z
  .record(slug, text(64))
  .refine((ranges) => Object.keys(ranges).length <= 32, 'must name at most 32');

export const ModVersion = z.object({
  /** The hash of its manifest. */
  id: modId,
  name: z.string(),
  version: z.string(),
  publisher: playerId,
  bytes: z.int(),
});
export type ModVersion = z.output<typeof ModVersion>;

const chunkNumber = z
  .int()
  .min(0)
  .max(MAX_CHUNKS - 1);
const Missing = z.object({ id: modId, missing: z.array(chunkNumber) });
const inBase64 = (bytes: number): number => 2 * bytes;

export const mods = {
  list: operation(
    'player',
    'The newest version of each mod in order of name, from `from` on',
    z.strictObject({ from: text(64).default(''), limit }),
    z.array(ModVersion),
  ),
  resolve: operation(
    'player',
    'The newest versions that satisfy these ranges and each other, dependencies first',
    z.strictObject({ mods: ModRanges }),
    z.array(ModVersion),
  ),
  manifest: operation('player', 'A signed manifest', z.strictObject({ id: modId }), 'bytes'),
  chunks: operation(
    'player',
    'Chunks by their place in the manifest, one after another',
    z.strictObject({ id: modId, chunks: z.array(chunkNumber).max(2048) }),
    'bytes',
  ),
  announce: operation(
    'member',
    'Takes a signed manifest, and tells which chunks to upload. The mod is published once none is missing',
    z.strictObject({ manifest: z.base64() }),
    Missing,
    inBase64(MAX_MANIFEST_BYTES),
  ),
  upload: operation(
    'member',
    'Takes chunks of a mod that the caller has announced',
    z.strictObject({ id: modId, chunks: z.array(z.base64()).max(2048) }),
    Missing,
    inBase64(MAX_PARCEL_BYTES),
  ),
};
