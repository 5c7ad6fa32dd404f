// The overlay's own messages. docs/wire.md describes them.
import { Coordinate } from '../latency/coordinate.js';
import { peerId } from '../wire/certificate.js';
import { bool, bytes, list, struct, text, varint } from '../wire/codec.js';
import { MAX_BOARD_NAME_LENGTH, MAX_NOTICES_FOUND, note, Notice, point } from '../wire/notices.js';
import { nothing, procedure } from './procedure.js';
import { LEAVES_PER_SIDE, MAX_SLOT, RING } from './ring.js';

export const MAX_HOPS = 32;
const MAX_PATIENCE_MS = 30_000;
const MAX_WIDTH = 3;
export const MAX_FINDINGS = 8;
const MAX_CARD_BYTES = 64;
const MAX_WARRANT_BYTES = 256;

const place = varint(RING - 1);
const peers = list(peerId, 2 * LEAVES_PER_SIDE + 1);
const body = bytes(1024 * 1024);

const Greeting = struct({ card: bytes(MAX_CARD_BYTES), coordinates: Coordinate, leaves: peers, needed: bool });
const carried = {
  key: place,
  hops: varint(MAX_HOPS),
  patienceMs: varint(MAX_PATIENCE_MS),
  code: varint(),
  body,
  /** Only those who answer read it. */
  warrant: bytes(MAX_WARRANT_BYTES),
};

/** Makes two peers neighbours, or brings them up to date. */
export const HELLO = procedure(0, Greeting, Greeting);
/** Whether the sender has the receiver in its leaf set or table, and where it now takes itself to be. */
export const STANDING = procedure(1, struct({ needed: bool, coordinates: Coordinate }), nothing);
export const FAREWELL = procedure(2, nothing, nothing);
/** The sender has given this peer up. Others check for themselves. */
export const OBITUARY = procedure(3, struct({ peer: peerId }), nothing);
/** Carries another procedure's request to the root of a key. */
export const ROUTE = procedure(4, struct(carried), struct({ hops: varint(MAX_HOPS), isRepeat: bool, body }));
/** Carries it to all peers near a key, by many ways. With `reach` 0 the receiver is one of them. */
export const SEARCH = procedure(
  5,
  struct({ ...carried, id: varint(), width: varint(MAX_WIDTH), reach: varint(2 * LEAVES_PER_SIDE) }),
  list(body, MAX_FINDINGS),
);
/** Asks for a peer's leaf set, and itself. */
export const LOCATE = procedure(6, nothing, peers);
/** Asks who could best fill a slot in the table of the peer at `place`. */
export const SCOUT = procedure(
  7,
  struct({ place, slot: varint(MAX_SLOT), coordinates: Coordinate }),
  struct({ peer: peerId, coordinates: Coordinate }),
);

const board = text(MAX_BOARD_NAME_LENGTH);
export const PIN = procedure(8, struct({ board, at: point, note }), nothing);
export const BROWSE = procedure(9, struct({ board, near: point }), list(Notice, MAX_NOTICES_FOUND));
export const UNPIN = procedure(10, struct({ board }), nothing);
