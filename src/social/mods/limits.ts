// The bounds on mods.

export const MAX_MOD_BYTES = 256 * 1024 * 1024;
export const MAX_FILES = 4096;
export const MAX_PATH_LENGTH = 255;
export const MAX_CHUNKS = 65_536;
export const MAX_CHUNK_BYTES = 32 * 1024;
export const MAX_MANIFEST_BYTES = 4 * 1024 * 1024;
/** The most that one request carries, to or from the hub or a peer. */
export const MAX_PARCEL_BYTES = 224 * 1024;
/** Chunks are traded in runs called pieces, of this size unless there would be too many. */
export const PIECE_BYTES = 192 * 1024;
export const MAX_PIECES = 512;
