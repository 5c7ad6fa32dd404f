// Cutting a file where its content says so, as FastCDC does, so that an insertion changes only the chunks around it.
import { Random } from '../../base/random.js';
import { MAX_CHUNK_BYTES } from './limits.js';

const LEAST_BYTES = 2048;
/** Smaller chunks lengthen the manifest, and larger ones waste more around each edit. */
const USUAL_BYTES = 8192;
/** A cut is unlikely before the usual size and likely after it, which keeps sizes close together. */
const EARLY_MASK = ~0 << (32 - 15);
const LATE_MASK = ~0 << (32 - 11);

export function chunksOf(file: Uint8Array): Uint8Array[] {
  // Another table would still give valid mods, but they would share no chunks with earlier ones.
  const random = new Random().seed(1);
  const gear = Int32Array.from({ length: 256 }, () => random.uint32());
  const chunks: Uint8Array[] = [];
  for (let start = 0; start < file.length;) {
    const limit = Math.min(file.length, start + MAX_CHUNK_BYTES);
    let end = Math.min(limit, start + LEAST_BYTES);
    for (let hash = 0; end < limit;) {
      hash = ((hash << 1) + gear[file[end++]!]!) | 0;
      if ((hash & (end - start < USUAL_BYTES ? EARLY_MASK : LATE_MASK)) === 0) break;
    }
    chunks.push(file.subarray(start, end));
    start = end;
  }
  return chunks;
}
