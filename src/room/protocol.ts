// The reliable messages between a room's host and a client, and the names of their lanes. docs/wire.md describes them.
import { hashText } from '../base/hash.js';
import { DAY_MS } from '../base/time.js';
import { MAX_COMMAND_BYTES, MAX_COMMAND_NAME_LENGTH, MAX_STATE_BYTES } from '../sync/limits.js';
import { bool, bytes, hex, list, oneOf, optional, struct, text, union, type ValueOf, varint } from '../wire/codec.js';
import { MAX_PROFILE_BYTES, MAX_SETTINGS_BYTES, peerId, Term } from '../wire/hub-protocol.js';

export const MAX_SEATS = 1000;
export const MAX_HOLD_MS = DAY_MS;
export const MAX_REWIND_MS = 2000;
/** How far behind its input a client is looking is counted in these parts of a tick. */
export const LAG_PARTS = 32;
/** Either end that hears nothing for this long, two round trips and a few ticks takes the other for gone. */
export const SILENCE_MS = 700;

/** Above any channel that a user is likely to open. */
export const PRIORITY = { moves: 3e9, news: 2e9, rows: 1.5e9, bulk: 1e9 };

export const seat = varint(MAX_SEATS - 1);
export const tick = varint(2 ** 30 - 1);
const roomId = hex(8);
const profile = bytes(MAX_PROFILE_BYTES);

/** What is settled when a room opens, and holds under every host. */
export const Charter = struct({
  id: roomId,
  settings: bytes(MAX_SETTINGS_BYTES),
  /** The ticks from one snapshot to the next. */
  stride: varint(0xffff),
  bytesPerSecond: varint(),
  maxRewindMs: varint(MAX_REWIND_MS),
  holdSeatMs: varint(MAX_HOLD_MS),
  /** Whether a server may bring it back, so that it is worth waiting for while the hub knows nothing of it. */
  outlivesHost: bool,
});
export type Charter = ValueOf<typeof Charter>;

export const SeatChange = union({
  join: { seat, peer: peerId, profile },
  away: { seat },
  back: { seat },
  leave: { seat },
});
export type SeatChange = ValueOf<typeof SeatChange>;

export const seated = { seat, peer: peerId, profile, away: bool };
export const Seated = struct(seated);
export type Seated = ValueOf<typeof Seated>;

/** The number after it must fit a snapshot's status and a checkpoint. */
const commandNumber = varint(2 ** 30 - 2);

/** Commands are numbered for each seat, so that one that is sent again to a new host is played once. */
export const command = { number: commandNumber, name: text(MAX_COMMAND_NAME_LENGTH), data: bytes(MAX_COMMAND_BYTES) };

/** Why a host should keep a room that has two. The higher standing wins. */
const Claim = struct({ standing: varint(3), sinceTick: tick });
export type Claim = ValueOf<typeof Claim>;

export const Knock = struct({
  /** Random. It names the lanes of this visit. */
  visit: hex(8),
  terms: list(Term, 16),
  profile,
  predicts: bool,
  standsBy: bool,
  /** Given by a rival host, which will yield if it is let in. */
  claim: optional(Claim),
  /** Given by a client that has a seat in that room, and wants no other. */
  room: optional(roomId),
});
export type Knock = ValueOf<typeof Knock>;

const Item = union({
  effect: { tick, name: text(256), data: bytes(MAX_STATE_BYTES) },
  seat: { tick, change: SeatChange },
});
export type Item = ValueOf<typeof Item>;

export const Dismissal = oneOf('full', 'differs', 'other-room', 'seat-lost', 'closed', 'failed', 'expelled');
export type Dismissal = ValueOf<typeof Dismissal>;

export const ToClient = union({
  /** The last message, whether or not a welcome came before. */
  dismissed: { reason: Dismissal, term: optional(Term) },
  /** Only a host that did not play, and has lost the room, gets no seat. */
  welcome: {
    charter: Charter,
    seat: optional(seat),
    ticks: tick,
    nextCommand: varint(),
    roster: list(Seated, MAX_SEATS),
  },
  /** All that has happened since the last news, below `ticks`. */
  news: { ticks: tick, items: list(Item, Infinity) },
  /** The client has the last state by now. */
  end: { tick, result: bytes(MAX_STATE_BYTES) },
  /** Whom to turn to if the host goes silent. */
  heir: { peer: optional(peerId) },
  /** The last message: this seat is served by that peer from now on. */
  moved: { peer: peerId, room: roomId },
});
export type ToClient = ValueOf<typeof ToClient>;

export const ToHost = union({ command: { tick, ...command }, leave: {} });
export type ToHost = ValueOf<typeof ToHost>;

/** A code may be longer than a lane's name. */
export function doorLane(code: string): string {
  return `room ${[0, 1].map((seed) => (hashText(seed, code) >>> 0).toString(36)).join('')}`;
}

/** The client sends on the first two. 'values' and 'bulk' both carry bundles, the second reliably. */
export function visitLane(kind: 'orders' | 'moves' | 'news' | 'rows' | 'values' | 'bulk', visit: string): string {
  return `${kind} ${visit}`;
}
