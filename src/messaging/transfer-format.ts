// How a transfer uses a call. The call's body is the offer. The sender's `more` is a chunk, and an empty one is the
// end. The reader's `more` is how many bytes it has read, and its first accepts the offer.
import { bytes, optional, struct, varint } from '../wire/codec.js';

export const MAX_META_BYTES = 4096;
export const CHUNK_BYTES = 16 * 1024;
/** How far the sender may be ahead of the reader, and so the most that the reader holds. */
export const WINDOW_BYTES = 1024 * 1024;

export const Offer = struct({ size: optional(varint()), meta: bytes(MAX_META_BYTES) });
export const ReadBytes = varint();

export interface TransferProgress {
  /** What the receiver has read so far. */
  readonly bytes: number;
  /** Undefined if the sender did not say. */
  readonly size: number | undefined;
}
