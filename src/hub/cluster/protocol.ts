// What hubs say to each other over the bus. docs/wire.md describes it.
import { MAX_DATAGRAM_BYTES } from '../../base/env.js';
import { key, peerId } from '../../wire/certificate.js';
import { bool, bytes, hex, list, optional, struct, text, u32, union, type ValueOf, varint } from '../../wire/codec.js';
import { WIRE_VERSION } from '../../wire/hub-protocol.js';

export const BEAT_EVERY_MS = 400;
/** How long a hub may be silent before the others go on without it. */
export const HUB_PATIENCE_MS = 2400;

/** Hubs of different wire versions share no topic, so each version keeps to itself during an upgrade. */
export const LEADER_LEASE = `leader-${WIRE_VERSION}`;
export const topicOf = (kind: 'peer' | 'leader' | 'circuit', id: string): string => `${kind}-${WIRE_VERSION}:${id}`;

const id = hex(8);
const MAX_BATCH = 1 << 24;
/** A message from or to a peer, as it is on the socket. */
const message = bytes(1 << 24);

export const ToPeerHub = union({
  relay: { from: peerId, envelope: bytes(MAX_DATAGRAM_BYTES) },
  /** The peer has been welcomed by that hub. */
  moved: { hub: id, incarnation: u32, attempt: varint() },
});

const Upward = union({
  came: { session: varint(), id: peerId, player: key, linkKey: key, address: optional(text(64)) },
  said: { session: varint(), message },
  went: { session: varint() },
});
export type Upward = ValueOf<typeof Upward>;

const Downward = struct({ session: varint(), isServer: bool, message });
export type Downward = ValueOf<typeof Downward>;

/** Batches are numbered from 0 in each direction. An empty one is a heartbeat. */
export const ToLeader = struct({ circuit: id, number: varint(), items: list(Upward, MAX_BATCH) });
export const FromLeader = union({ batch: { number: varint(), items: list(Downward, MAX_BATCH) }, broken: {} });
