// The messages of the overlay tier. docs/wire.md describes them.
import { DISK_ID_BYTES } from '../../base/disk.js';
import { SIGNATURE_BYTES } from '../../identity/key-formats.js';
import { nothing, procedure } from '../../overlay/procedure.js';
import { Certificate, peerId } from '../../wire/certificate.js';
import { bool, bytes, hex, list, oneOf, optional, struct, type ValueOf, varint } from '../../wire/codec.js';
import { entryId, keyText as key, Mark, Signed } from '../entry.js';
import { MAX_CAPACITY, MAX_COPIES } from '../options.js';

export const MAX_KEEPERS = 2;
export const LONGEST_WAIT_MS = 12_000;
/** Epochs and ballots count in the high bits. The low ones are random, so that two peers rarely choose alike. */
export const ROUND = 2 ** 20;

/** What a peer tells its neighbours in the ring. */
export const Card = struct({
  disk: hex(DISK_ID_BYTES),
  /** 0 while its disk fails. */
  capacity: varint(MAX_CAPACITY),
  isFull: bool,
  /** Whether it knows that the ring has not lost sight of older copies. */
  isSure: bool,
  isKeeper: bool,
});
export type Card = ValueOf<typeof Card>;

const count = varint();

/** A numbered set of holders. In epoch 0 the key is unborn, and its holders are whoever is nearest. */
const councilFields = { epoch: count, holders: list(peerId, MAX_COPIES + MAX_KEEPERS) };
const Council = struct(councilFields);
export type Council = ValueOf<typeof Council>;

/** One holder's part in the agreement on a key. */
export const registerFields = {
  ...councilFields,
  /** No lower ballot is accepted. */
  promised: count,
  /** When the present entry was accepted: under which ballot, and as its proposer's how-manieth. */
  ballot: count,
  step: count,
  /** Once this is chosen the epoch is over, and the entry passes to that council. */
  next: optional(Council),
  /** Whether the entry is known to have been chosen. */
  isCommitted: bool,
};
const Register = struct(registerFields);
export type Register = ValueOf<typeof Register>;

/** The entry itself is left out for one who is thought to have it. */
const Parcel = struct({ id: entryId, entry: optional(Signed) });
export type Parcel = ValueOf<typeof Parcel>;

/** Asks for a promise, and for the holder's state. With ballot 0, only for the state. */
export const PREPARE = procedure(
  16,
  struct({ key, epoch: count, ballot: count, have: optional(entryId) }),
  struct({ isGranted: bool, isSeasoned: bool, register: optional(Register), parcel: optional(Parcel) }),
);

/** 'again' is an install that the holder already had. */
const Vote = struct({ verdict: oneOf('yes', 'again', 'lacks', 'no'), isSeasoned: bool });
export type Vote = ValueOf<typeof Vote>;

export const ACCEPT = procedure(
  17,
  struct({ key, epoch: count, ballot: count, step: count, next: optional(Council), parcel: Parcel }),
  Vote,
);
/** Begins an epoch at one of its holders. It is also a promise of `ballot`, which spares the first election. */
export const INSTALL = procedure(
  18,
  struct({ key, ...councilFields, ballot: count, isCommitted: bool, parcel: Parcel }),
  Vote,
);
export const COMMIT = procedure(19, struct({ key, id: entryId }), nothing);
/** The key has passed to a council without the receiver. */
export const RELEASE = procedure(20, struct({ key, epoch: count }), nothing);

/** A neighbour's signed word on how much a player holds for others. */
export const Voucher = struct({ witness: Certificate, bytes: count, dateMs: count, signature: bytes(SIGNATURE_BYTES) });
export type Voucher = ValueOf<typeof Voucher>;
export const VOUCH = procedure(21, nothing, Voucher);

// The rest are routed to the key's root.

const Refusal = oneOf('unknown', 'forbidden', 'invalid', 'over-quota', 'full');
export type Refusal = ValueOf<typeof Refusal>;
/** The key's entry, which is all that a writer needs to tell whether it won. */
const Outcome = struct({ refusal: optional(Refusal), parcel: optional(Parcel) });
export type Outcome = ValueOf<typeof Outcome>;

export const READ = procedure(22, struct({ key }), Outcome);
/** Compare and swap: the entry's trail names the one that it replaces. A `blind` write does not depend on that one. */
export const Write = struct({ entry: Signed, certificate: Certificate, voucher: optional(Voucher), isBlind: bool });
export type Write = ValueOf<typeof Write>;
export const WRITE = procedure(23, Write, Outcome);
/** A copy from outside the overlay, in case the overlay has lost it. */
export const OFFER = procedure(24, struct({ entry: Signed }), Outcome);
/** A holder says what it has, for the root to put right. The reply is the key's epoch. */
export const NUDGE = procedure(25, struct({ key, epoch: count, mark: Mark }), count);
/** One holder's own copy, with no agreement. It is left out unless it is later than `have`. */
export const LOOK = procedure(
  26,
  struct({ key, have: optional(Mark) }),
  struct({ isHeld: bool, entry: optional(Signed) }),
);
/** Answered once there is a later entry than `have`, or after `waitMs`. */
export const WAIT = procedure(
  27,
  struct({ key, have: optional(Mark), waitMs: varint(LONGEST_WAIT_MS) }),
  struct({ entry: optional(Signed) }),
);
