// What the players of a match tell each other reliably and in order. docs/wire.md describes it.
import { LOG_TICKS, MAX_SEATS, MAX_STATE_BYTES } from '../sync/limits.js';
import { MAX_STINTS } from '../sync/log.js';
import { commandFields, Tail } from '../sync/tail.js';
import { bytes, list, oneOf, optional, struct, text, u32, union, type ValueOf, varint } from '../wire/codec.js';

export const MAX_PATHS = 32;
const state = bytes(MAX_STATE_BYTES);

export const Notice = union({
  /** The sender's links are up, and the slowest takes this long. */
  ready: { rttMs: varint(60_000) },
  command: { seat: varint(MAX_SEATS - 1), index: varint(), ...commandFields },
  /** What the sender has of a stint that the next report names. */
  tail: { tail: Tail },
  /** The stints that the sender no longer listens to, its own included if it is going. The first one greets. */
  report: { gone: list(u32, MAX_STINTS) },
  /** Sent when it changes. */
  pace: { rttMs: varint(60_000), waits: oneOf('never', 'seldom', 'often') },
  commit: { tick: varint(), digest: bytes(16) },
  reveal: { tick: varint(), salt: bytes(16), tail: bytes(MAX_STATE_BYTES) },
  /** Hashes differ after `suspectTicks` ticks. These are the sender's, after `firstTicks` ticks and on. */
  hashes: { suspectTicks: varint(), firstTicks: varint(), hashes: list(u32, LOG_TICKS) },
  evidence: {
    /** The first tick that differs, and what the sender had for it. */
    tick: varint(),
    state,
    inputs: list(struct({ stint: u32, digest: u32 }), MAX_SEATS),
    /** Where the sender's recomputed state differs from the one that it had. */
    paths: list(text(1024), MAX_PATHS),
    /** Its hash after recomputing, at the last tick that everybody's hashes cover. */
    vote: optional(u32),
  },
  wantState: {},
  state: { ticks: varint(), hash: u32, state },
  /** Play has ended for the sender after this many ticks. */
  ended: { ticks: varint(), hash: u32 },
});
export type Notice = ValueOf<typeof Notice>;

/** Urgent notices once more, unreliably, so that a lost packet does not cost a round trip. */
export const Echo = list(Notice, 64);
