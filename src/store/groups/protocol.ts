// The messages of the group tier. docs/wire.md describes them.
import { nothing, procedure } from '../../overlay/procedure.js';
import { peerId } from '../../wire/certificate.js';
import { bool, f64, list, optional, struct, u32, type ValueOf, varint } from '../../wire/codec.js';
import { MAX_NOTICES_FOUND, point } from '../../wire/notices.js';
import { Write } from '../durable/protocol.js';
import { entryId, keyText as key, Mark, Signed } from '../entry.js';
import { MAX_CAPACITY } from '../options.js';

/** A group splits beyond `most`, and joins its neighbours below `least`, so it has about 30. `limit` is for one that cannot split. */
export const GROUP_SIZE = { least: 10, most: 42, limit: 96 };
export const MAX_LISTED = 256;
export const MAX_MARKS = 512;

/** What a super peer pins to the directory, at its group's centre. */
export const GroupNote = struct({ group: u32, size: varint(GROUP_SIZE.limit) });

/** A group, as others know it. */
const Site = struct({ group: u32, superPeer: peerId, centre: point });
export type Site = ValueOf<typeof Site>;

const offer = { capacity: varint(MAX_CAPACITY), isLight: bool };
const Member = struct({ id: peerId, ...offer });
export type Member = ValueOf<typeof Member>;

/** The members are in order of succession, and the first is the super peer. */
const Roster = struct({
  group: u32,
  serial: varint(),
  centre: point,
  members: list(Member, GROUP_SIZE.limit),
  nearby: list(Site, MAX_NOTICES_FOUND),
  /** The group is too small, and its members are to join others. */
  isMerging: bool,
});
export type Roster = ValueOf<typeof Roster>;

/** To a super peer: joins its group, or stays in it and says where the sender now is. The roster is left out if the sender `has` it. */
export const REPORT = procedure(
  32,
  struct({ at: point, ...offer, has: optional(varint()) }),
  struct({ roster: optional(Roster) }),
);
export const LEAVE = procedure(33, nothing, nothing);
/** From a super peer. One that names another as the first hands that group over. */
export const ROSTER = procedure(34, Roster, nothing);

export const FETCH = procedure(35, struct({ key }), struct({ entry: optional(Signed) }));
/** The reply, if one is wanted, says that the receiver now serves this version or a later one. */
export const PUSH = procedure(36, struct({ entry: Signed }), nothing);
/** Names copies that the receiver should have. The reply says which of them it wants. */
export const HAVE = procedure(37, list(struct({ key, mark: Mark }), MAX_MARKS), list(varint(MAX_MARKS), MAX_MARKS));
/** Routed to a super peer, for it to give to the holders in its group. A move is declined if it seems to lie elsewhere. */
export const PLACE = procedure(38, struct({ group: u32, entry: Signed, isMove: bool }), nothing);

const Area = struct({ at: point, radius: f64, limit: varint(MAX_LISTED), prefix: key });
export type Area = ValueOf<typeof Area>;
/** The receiver's own copies in an area, nearest first. */
export const LIST = procedure(39, Area, list(struct({ key, mark: Mark, at: point }), MAX_LISTED));
/** The copies in an area of the receiver's whole group. */
export const GATHER = procedure(40, Area, list(Signed, MAX_LISTED));

/** A fast write, for the receiver to see through unless it is relieved. */
export const ENTRUST = procedure(41, Write, nothing);
export const RELIEVE = procedure(42, struct({ id: entryId }), nothing);
/** Whichever copy the receiver has, after a `LIST`. */
export const SHOW = procedure(43, struct({ key }), Signed);
/** Another group has taken this copy over. */
export const MOVED = procedure(44, struct({ key }), nothing);
