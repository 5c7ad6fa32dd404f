// The messages between a peer and the hub. docs/wire.md describes them.
import { MAX_DATAGRAM_BYTES } from '../base/env.js';
import { Certificate, key, peerId, signature } from './certificate.js';
import { bool, bytes, hex, list, oneOf, optional, struct, text, u32, union, type ValueOf, varint } from './codec.js';
import { MAX_BOARD_NAME_LENGTH, MAX_NOTICES_FOUND, note, Notice, point } from './notices.js';

/** Covers every format on the wire. `challenge`, `wrongVersion` and the first two bytes of `hello` never change. */
export const WIRE_VERSION = 1;

/** Where the hub's socket is, below its address. */
export const HUB_SOCKET_PATH = 'playmesh';

export const MAX_CODE_LENGTH = 128;
export const MAX_HOSTS_FOUND = 16;
export const MAX_HOSTS_PER_CODE = 256;
export const MAX_CONTACTS = 4;
const MAX_NETWORK_NAME_LENGTH = 160;
/** How long the hub remembers that a peer is the anchor of its network. */
export const ANCHOR_LIFETIME_MS = 12_000;
export const MAX_GROUP_SIZE = 16;
export const MAX_SETTINGS_BYTES = 64 * 1024;
export const MAX_PROFILE_BYTES = 4 * 1024;
/** The largest message that a peer has reason to send. */
export const MAX_HUB_MESSAGE_BYTES = 96 * 1024;
/** The hub pings a quiet peer this often, which also keeps proxies from closing the socket. */
export const HUB_PING_EVERY_MS = 5000;
export const HUB_SILENCE_MS = 20_000;
const MAX_WORK_BITS = 24;

export { PEER_ID_BYTES, type PeerId, peerId } from './certificate.js';

/** The most revocations that a peer is told of, or remembers. */
export const MAX_REVOCATIONS = 2048;
export const MAX_HUB_KEYS = 16;
export const MAX_TURN_URLS = 8;
export const MAX_TURN_URL_LENGTH = 300;

/** The id of a peer or of a player. */
const revoked = bytes(32);

/** Whose certificates count, and which of them no longer do. */
const Trust = struct({ keys: list(key, MAX_HUB_KEYS), revoked: list(revoked, MAX_REVOCATIONS) });
export type Trust = ValueOf<typeof Trust>;

const Ice = struct({
  /** On the hub's own host; 0 for none. */
  stunPort: varint(0xffff),
  turn: optional(
    struct({
      urls: list(text(MAX_TURN_URL_LENGTH), MAX_TURN_URLS),
      username: text(128),
      credential: text(128),
      lifetimeMs: varint(),
    }),
  ),
});
export type Ice = ValueOf<typeof Ice>;

/** Something that all under one code must agree on. Only the creator's unstated terms count, as defaults. */
export const Term = struct({ name: text(32), value: text(128), stated: bool });
export type Term = ValueOf<typeof Term>;

const seat = varint(MAX_GROUP_SIZE - 1);
const seats = list(seat, MAX_GROUP_SIZE);

const GroupMember = struct({ seats, peer: peerId, profile: bytes(MAX_PROFILE_BYTES) });
export type GroupMember = ValueOf<typeof GroupMember>;

/** What the hub settles as a group starts. The id is random. */
const Start = struct({ id: hex(8), seats });
export type Start = ValueOf<typeof Start>;

const relay = { peer: peerId, envelope: bytes(MAX_DATAGRAM_BYTES) };
/** To or from a service that the hub's host has plugged in. */
const service = { name: text(32), body: bytes(MAX_HUB_MESSAGE_BYTES) };
/** Chosen by the peer, to match answers to a `join`. */
const request = varint();
const code = text(MAX_CODE_LENGTH);
const board = text(MAX_BOARD_NAME_LENGTH);
const members = list(GroupMember, MAX_GROUP_SIZE);
const charter = {
  start: Start,
  terms: list(Term, 16),
  invited: list(peerId, MAX_GROUP_SIZE),
  settings: bytes(MAX_SETTINGS_BYTES),
};

/** Why a server does not open a room: it has too many, the room's save cannot be used, or the game threw. */
const Excuse = oneOf('busy', 'bad-save', 'failed');
export type Excuse = ValueOf<typeof Excuse>;

export const ToHub = union({
  hello: {
    version: varint(),
    /** Random for each start of a peer, and `attempt` counts the sockets that it has opened since. */
    incarnation: u32,
    attempt: varint(),
    player: key,
    linkKey: key,
    /** The player's signature of the challenge and the link key. */
    proof: signature,
    /** A certificate of the same player, whose id this peer wants to keep. */
    earlier: optional(Certificate),
  },
  pong: { token: varint() },
  relay,
  join: {
    request,
    code,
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
  /** Asks for a `ping`, to learn whether the socket still works. */
  prod: {},
  ice: {},
  /** Says that this peer hosts a room. Sent again under the same `request`, it updates the listing. */
  list: {
    request,
    code,
    room: hex(8),
    /** Who may take the listing over. */
    heir: optional(peerId),
    /** With it, other hosts that give the same may have the same code. It must be the hub's key, if that has one. */
    sharedKey: optional(text(256)),
    /** Seekers go to the highest first, and 0 means full. */
    rank: varint(),
  },
  /** Offers to open rooms of a game on demand, each on `copies` servers at once. Sent again, it updates `load`. */
  serve: { request, game: text(64), load: varint(), copies: varint(MAX_GROUP_SIZE), key: text(256) },
  /** Ends a `list` or a `serve`. With `lingers`, the listing waits a while for its heir. */
  unlist: { request, lingers: bool },
  /** A server of that game may be asked to open the room. */
  seek: {
    request,
    code,
    game: text(64),
    /** Given by a client that has a seat in that room, and wants no other. */
    room: optional(hex(8)),
    /** The host that may hold its seat, and those that have turned it away. */
    earlier: optional(peerId),
    full: list(peerId, MAX_HOSTS_PER_CODE),
  },
  /** Answers `open`, with the request of the `serve`. */
  decline: { request, code, excuse: Excuse },
  /** Lists this peer in a network of peers, and asks for others in it. An anchor asks for other anchors. */
  meet: { request, name: text(MAX_NETWORK_NAME_LENGTH), isAnchor: bool },
  part: { name: text(MAX_NETWORK_NAME_LENGTH) },
  /** Puts up this peer's one notice on a board, or replaces it. */
  pin: { board, at: point, note },
  unpin: { board },
  browse: { request, board, near: point },
  service,
  /** Answers `work`. */
  worked: { answer: u32 },
});
export type ToHub = ValueOf<typeof ToHub>;

export const Refusal = oneOf('differs', 'full', 'uninvited', 'duplicate', 'busy', 'silent', 'over');
export type Refusal = ValueOf<typeof Refusal>;

const Dismissal = oneOf('full', 'replaced', 'revoked', 'unproven', 'rationed', 'unlicensed');
export type Dismissal = ValueOf<typeof Dismissal>;

export const FromHub = union({
  wrongVersion: { version: varint() },
  welcome: { certificate: Certificate, dateMs: varint(), trust: Trust, ice: Ice },
  /** The last message on a socket. */
  dismissed: { reason: Dismissal },
  ping: { token: varint(), dateMs: varint() },
  relay,
  unknownPeer: { peer: peerId },
  waiting: { request, members, startsAt: varint(MAX_GROUP_SIZE) },
  started: { request, ...charter, members },
  /** Play is under way, and these peers can tell more. A spectator is fed only by one of lower `rank`, or a player. */
  running: { request, ...charter, contacts: list(peerId, 2 * MAX_GROUP_SIZE), rank: varint() },
  refused: { request, reason: Refusal, term: optional(Term) },
  /** The first message on a socket. */
  challenge: { nonce: hex(16) },
  renewal: { certificate: Certificate },
  trust: { trust: Trust },
  revocation: { revoked },
  ice: { ice: Ice },
  /** Answers `list` and `serve`, and comes again if the listing is taken over. */
  listed: { request, granted: bool },
  found: { request, hosts: list(peerId, MAX_HOSTS_FOUND), excuse: optional(Excuse) },
  /** To a server, with the request of its `serve`. With a `room`, only a save of that room is to be opened. */
  open: { request, code, room: optional(hex(8)) },
  met: { request, peers: list(peerId, MAX_CONTACTS) },
  /** The nearest notices, and who was the last to pin one, however long ago. */
  notices: { request, notices: list(Notice, MAX_NOTICES_FOUND), lastPlayer: optional(key) },
  service,
  /** Comes before `welcome` when the hub is flooded with new peers. */
  work: { bits: varint(MAX_WORK_BITS) },
});
export type FromHub = ValueOf<typeof FromHub>;

export type Message<Union extends { type: string }, Type extends Union['type']> = Extract<Union, { type: Type }>;
