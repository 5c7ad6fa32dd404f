// The messages between a peer and the hub. docs/wire.md describes them.
import { MAX_DATAGRAM_BYTES } from '../base/env.js';
import { bool, bytes, hex, list, oneOf, optional, struct, text, u32, union, type ValueOf, varint } from './codec.js';

/** Covers every format on the wire. The first two bytes of `hello` and all of `wrongVersion` never change. */
export const WIRE_VERSION = 1;

/** Where the hub's socket is, below its address. */
export const HUB_SOCKET_PATH = 'playmesh';

export const PEER_ID_BYTES = 16;
export const MAX_CODE_LENGTH = 128;
export const MAX_GROUP_SIZE = 16;
export const MAX_SETTINGS_BYTES = 64 * 1024;
export const MAX_PROFILE_BYTES = 4 * 1024;
/** The largest message that a peer has reason to send. */
export const MAX_HUB_MESSAGE_BYTES = 96 * 1024;
/** The hub pings a quiet peer this often, which also keeps proxies from closing the socket. */
export const HUB_PING_EVERY_MS = 5000;
export const HUB_SILENCE_MS = 20_000;

/** One tab or process. The hub assigns it, and a reload keeps it. Seats and links belong to a peer. */
export type PeerId = string;
export const peerId = hex(PEER_ID_BYTES);

/** The hub's word that an id is the bearer's. */
export const Ticket = struct({ id: peerId, proof: bytes(64) });
export type Ticket = ValueOf<typeof Ticket>;

/** Something that all under one code must agree on. Only the creator's unstated terms count, as defaults. */
const Term = struct({ name: text(32), value: text(128), stated: bool });
export type Term = ValueOf<typeof Term>;

const seat = varint(MAX_GROUP_SIZE - 1);
const seats = list(seat, MAX_GROUP_SIZE);

const GroupMember = struct({ seats, peer: peerId, profile: bytes(MAX_PROFILE_BYTES) });
export type GroupMember = ValueOf<typeof GroupMember>;

/** What the hub settles as a group starts. The id is random. */
const Start = struct({ id: hex(8), seats });
export type Start = ValueOf<typeof Start>;

/** A link's packet on its way through the hub. The tags are random, and tell a link from its predecessors. */
export const Envelope = struct({ fromTag: u32, toTag: u32, deaf: bool, packet: bytes(MAX_DATAGRAM_BYTES) });
export type Envelope = ValueOf<typeof Envelope>;

const relay = { peer: peerId, envelope: bytes(MAX_DATAGRAM_BYTES + 16) };
/** Chosen by the peer, to match answers to a `join`. */
const request = varint();
const members = list(GroupMember, MAX_GROUP_SIZE);
const charter = {
  start: Start,
  terms: list(Term, 16),
  invited: list(peerId, MAX_GROUP_SIZE),
  settings: bytes(MAX_SETTINGS_BYTES),
};

export const ToHub = union({
  /** `incarnation` is random for each start of a peer, and `attempt` counts the sockets that it has opened since. */
  hello: { version: varint(), incarnation: u32, attempt: varint(), ticket: optional(Ticket) },
  pong: { token: varint() },
  relay,
  join: {
    request,
    code: text(MAX_CODE_LENGTH),
    terms: list(Term, 16),
    startsAt: varint(MAX_GROUP_SIZE),
    capacity: varint(MAX_GROUP_SIZE),
    invited: list(peerId, MAX_GROUP_SIZE),
    settings: bytes(MAX_SETTINGS_BYTES),
    profile: bytes(MAX_PROFILE_BYTES),
    /** 0 for a spectator. */
    seatCount: varint(MAX_GROUP_SIZE),
    /** Given by a peer that is already playing: it came late, or the hub has lost sight of it. */
    playing: optional(Start),
  },
  /** With `ended`, play is over for everyone. */
  release: { request, ended: bool },
});
export type ToHub = ValueOf<typeof ToHub>;

export const Refusal = oneOf('differs', 'full', 'uninvited', 'duplicate', 'busy', 'silent', 'over');
export type Refusal = ValueOf<typeof Refusal>;

export const FromHub = union({
  wrongVersion: { version: varint() },
  welcome: { ticket: Ticket },
  /** The last message on a socket: the hub has no room, or the same peer has connected again. */
  dismissed: { reason: oneOf('full', 'replaced') },
  ping: { token: varint() },
  relay,
  unknownPeer: { peer: peerId },
  waiting: { request, members, startsAt: varint(MAX_GROUP_SIZE) },
  started: { request, ...charter, members },
  /** Play is under way, and these peers can tell more. A spectator is fed only by one of lower `rank`, or a player. */
  running: { request, ...charter, contacts: list(peerId, 2 * MAX_GROUP_SIZE), rank: varint() },
  refused: { request, reason: Refusal, term: optional(Term) },
});
export type FromHub = ValueOf<typeof FromHub>;

export type Message<Union extends { type: string }, Type extends Union['type']> = Extract<Union, { type: Type }>;
