// The messages of a ring. docs/wire.md describes them. Whoever is not in the role that one is meant for declines it.
import { Coordinate } from '../../latency/coordinate.js';
import { nothing, procedure } from '../../overlay/procedure.js';
import { peerId } from '../../wire/certificate.js';
import { bool, list, optional, struct, u32, varint } from '../../wire/codec.js';
import { FromDesk, queueName as queue, Rules, Ticket } from '../protocol.js';
import { MAX_MEMBERS, View } from './view.js';

export const TICK_MS = 1000;
export const REPORT_EVERY_MS = 2000;
/** A member and its coordinator that have not heard each other for this long part, whatever the watchers say. */
export const ESTRANGED_MS = 10_000;
/** What a ring's announcement holds beside its coordinator: some members, so that seekers do not all dial one. */
export const MAX_ANNOUNCED = 7;
export const Announcement = list(peerId, MAX_ANNOUNCED);

/** Left out if the asker's stamp is the current one. */
const news = optional(View);

// From a seeker to any member, and back.
export const LOOK_UP = procedure(2, struct({ queue }), View);
export const SUBMIT = procedure(
  3,
  struct({ rules: Rules, ticket: Ticket, stamp: u32, serves: bool }),
  struct({ answer: FromDesk, view: news }),
);
export const CANCEL = procedure(4, struct({ queue, id: u32 }), nothing);
export const DESK_NEWS = procedure(5, FromDesk, nothing);

/** From a watcher. */
export const PULSE = procedure(6, struct({ queue }), nothing);
/** To the coordinator. The load is in hundredths of what one desk should have. */
export const REPORT = procedure(
  7,
  struct({ queue, stamp: u32, load: varint(10_000), nominee: optional(peerId), failed: list(peerId, MAX_MEMBERS) }),
  struct({ view: news }),
);
export const RESIGN = procedure(8, struct({ queue }), nothing);

/** From the coordinator. The view is the ring as it will be if the recruit agrees. */
export const RECRUIT = procedure(9, struct({ rules: Rules, view: View, isUrgent: bool }), Coordinate);
export const PUBLISH = procedure(10, struct({ queue, view: View }), nothing);
/** From the younger of two coordinators. The elder answers with its rules, and takes the members in if they are the same. */
export const MERGE = procedure(11, struct({ rules: Rules, view: View }), Rules);

/** To any peer of the overlay: which of its neighbours is next on the way to that one? */
export const WAY = procedure(12, peerId, peerId);
