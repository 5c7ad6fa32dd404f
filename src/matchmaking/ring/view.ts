// Who is in a ring, and which of them takes a ticket. Plain functions of what the coordinator has published.
import { hashText } from '../../base/hash.js';
import { chordMs, Coordinate, isKnown } from '../../latency/coordinate.js';
import { type PeerId, peerId } from '../../wire/certificate.js';
import { list, struct, u32, type ValueOf, varint, where } from '../../wire/codec.js';
import type { Ticket } from '../protocol.js';

export const MAX_MEMBERS = 64;
/** Each time a ticket has waited this long, it moves among a quarter as many desks, until all the lonely ones meet. */
const GATHER_EVERY_MS = 4000;
/** Members that are no more than this farther than the nearest count as equally near. */
const REGION_MS = 60;

/** `sinceMs` is the hub's date when it joined. */
const Seat = struct({ id: peerId, sinceMs: varint(), coordinate: Coordinate });
export type Seat = ValueOf<typeof Seat>;

export const View = where(
  struct({
    /** Random for each change. */
    stamp: u32,
    /** Oldest first, and the first coordinates. Each watches the one before it, and the first the last. */
    members: list(Seat, MAX_MEMBERS),
    /** How many of them take tickets. The least ring has a second member only to have an heir. */
    desks: varint(MAX_MEMBERS),
  }),
  ({ members }) => members.length > 0 && new Set(members.map(({ id }) => id)).size === members.length,
);
export type View = ValueOf<typeof View>;

export function byAge(a: Omit<Seat, 'coordinate'>, b: Omit<Seat, 'coordinate'>): number {
  return a.sinceMs - b.sinceMs || Number(a.id > b.id) - Number(a.id < b.id);
}

export function rankOf({ members }: View, peer: PeerId): number {
  return members.findIndex(({ id }) => id === peer);
}

/**
 * By rendezvous hashing, so that a change of the ring moves few tickets. A lone seeker keeps to the members of its
 * region, where its neighbours go too. A party must agree on one desk, and so goes by its name alone.
 */
export function deskFor(
  view: View,
  self: PeerId,
  ticket: Pick<Ticket, 'party' | 'waitedMs' | 'coordinate'>,
  isShunned: (peer: PeerId) => boolean,
): PeerId | undefined {
  const { party, waitedMs, coordinate } = ticket;
  const desks = Math.ceil(view.desks / 4 ** Math.min(4, Math.floor(waitedMs / GATHER_EVERY_MS)));
  const open = view.members.filter(({ id }) => !isShunned(id)).slice(0, Math.max(1, desks));
  const apartMs = (seat: Seat): number =>
    party.length === 0 && isKnown(coordinate) && isKnown(seat.coordinate)
      ? chordMs(coordinate.position, seat.coordinate.position)
      : 0;
  const nearestMs = Math.min(...open.map((seat) => apartMs(seat) || Infinity));
  const weightOf = ({ id }: Seat): number => hashText(hashText(0, id), party[0] ?? self);
  return open.filter((seat) => apartMs(seat) <= nearestMs + REGION_MS).sort((a, b) => weightOf(a) - weightOf(b))[0]?.id;
}
