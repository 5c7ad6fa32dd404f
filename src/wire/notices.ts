// Notices: what peers pin to a named board, at a point, for others to find the nearest.
import { peerId } from './certificate.js';
import { bytes, f64, struct, type ValueOf } from './codec.js';

export const MAX_BOARD_NAME_LENGTH = 96;
export const MAX_NOTICES_FOUND = 8;
/** A notice that is not pinned again within this time is taken down. */
export const NOTICE_LIFETIME_MS = 45_000;

export const point = struct({ x: f64, y: f64 });
export const note = bytes(128);

export const Notice = struct({ peer: peerId, at: point, note });
export type Notice = ValueOf<typeof Notice>;
