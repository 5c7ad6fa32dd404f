// What peers that fetch a mod say to the hub's tracker. docs/wire.md describes it.
import { peerId } from '../../wire/certificate.js';
import { bytes, hex, list, optional, struct, union, type ValueOf, varint } from '../../wire/codec.js';
import { MAX_PIECES } from './limits.js';

export const TRACKER_SERVICE = 'mods';
export const MAX_TASKS = 4;
export const MAX_SHUNNED = 32;
export const MAX_SWARMS_PER_PEER = 64;

const mod = hex(32);

/** Without a source, the piece is to come from the hub. */
const Task = struct({ piece: varint(MAX_PIECES - 1), source: optional(peerId) });
export type Task = ValueOf<typeof Task>;

export const ToTracker = union({
  /** All that the tracker needs to know of a peer, so that one which has forgotten is soon up to date. */
  have: {
    mod,
    /** 1 or 0 for each piece. A peer that does not share gives 2 for 1. */
    held: bytes(MAX_PIECES),
    underway: list(Task, MAX_TASKS),
    /** How many more tasks it wants. */
    wanted: varint(MAX_TASKS),
    /** Sources that were out of reach, or sent bad chunks. */
    shunned: list(peerId, MAX_SHUNNED),
  },
  quit: {},
});
export type ToTracker = ValueOf<typeof ToTracker>;

export const FromTracker = struct({ mod, tasks: list(Task, MAX_TASKS) });
