// The messages between a host and a client that may stand by for it. docs/wire.md describes them.
import type { InputSchema } from '../../game/input.js';
import { MAX_STATE_BYTES } from '../../sync/limits.js';
import { bool, bytes, type Codec, list, optional, struct, u32, union, type ValueOf, varint } from '../../wire/codec.js';
import { peerId } from '../../wire/hub-protocol.js';
import { type Turn, turnCodec } from '../host/turn.js';
import { MAX_SEATS, seat, tick } from '../protocol.js';

export const MAX_CHECKPOINT_BYTES = MAX_STATE_BYTES + 512 * 1024;
/** An audition measures the round trips to at most this many clients, and the uplink with a burst of this many chunks. */
export const MAX_AUDIENCE = 8;
export const BURST_CHUNKS = 12;
export const CHUNK_BYTES = 900;

export const Brief = union({
  audition: { audience: list(peerId, MAX_AUDIENCE) },
  /** A checkpoint follows. `term` counts this client's appointments, and names the lane of the turns. */
  appoint: { term: varint(), seed: varint(), seats: list(seat, MAX_SEATS), verifies: bool },
  /** As its difference from the one before. */
  checkpoint: { delta: bytes(2 * MAX_CHECKPOINT_BYTES) },
  dismiss: {},
});
export type Brief = ValueOf<typeof Brief>;

export const Report = union({
  chunk: { padding: bytes(CHUNK_BYTES) },
  /** After the chunks. */
  auditioned: { meanRttMs: varint(60_000) },
  ready: {},
  /** It has computed another state than the host's, and wants a checkpoint. */
  astray: {},
  resign: {},
});
export type Report = ValueOf<typeof Report>;

export interface Batch {
  readonly firstTick: number;
  readonly turns: readonly Turn[];
  /** Of the state after the last of them. */
  readonly hash: number | undefined;
  /** The host is leaving, and these are its last ticks. */
  readonly isLast: boolean;
}

export function batchCodec(schema: InputSchema): Codec<Batch> {
  return struct({ firstTick: tick, turns: list(turnCodec(schema), 1024), hash: optional(u32), isLast: bool });
}

/** The client sends on the last. */
export type StandbyLane = 'brief' | `turns ${number}` | 'report';

export function standbyLane(kind: StandbyLane, visit: string): string {
  return `${kind} ${visit}`;
}
