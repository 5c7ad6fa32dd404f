// Healing a split. Nobody can tell one from a crash, so both sides play on, and each calls to the seats that it holds
// for the other. When they hear each other, all on the lesser side enter the greater side's timeline as newcomers.
import type { Message, PeerId } from '../wire/hub-protocol.js';
import type { Door, Knock } from './door.js';
import type { Player } from './player.js';
import type { Venue } from './venue.js';

const BEACON_EVERY_MS = 400;

type Beacon = Message<Knock, 'beacon'>;

export class Reunion {
  readonly #venue: Venue;
  readonly #door: Door;
  #sentAtMs = -Infinity;

  constructor(venue: Venue, door: Door) {
    this.#venue = venue;
    this.#door = door;
  }

  call(player: Player, nowMs: number): void {
    if (nowMs - this.#sentAtMs < BEACON_EVERY_MS) return;
    const { log } = this.#venue.stage;
    const { holders, away } = log.seatsAt(log.completeTicks);
    if (away.length === 0) return;
    this.#sentAtMs = nowMs;
    for (const peer of new Set(away.map((seat) => holders[seat]!.peer))) {
      if (this.#isApart(player, peer)) this.#door.tell(peer, beaconOf(player, 'call'));
    }
  }

  /** Returns whether this peer should give way to the sender's timeline. */
  hear(player: Player, from: PeerId, theirs: Beacon): boolean {
    if (!this.#isApart(player, from)) return false;
    // A stranger cannot call this peer away. It may be a late joiner on the other side, so it is told to come over.
    const isStranger = !this.#venue.stage.log.stints.some(({ peer }) => peer === from);
    const ours = beaconOf(player, isStranger ? 'summons' : 'answer');
    if (theirs.kind === 'call') this.#door.tell(from, ours);
    if (isStranger || theirs.kind === 'summons') return !isStranger;
    // One who slept has nothing worth keeping, however many seats it has.
    if (ours.slept !== theirs.slept) return ours.slept;
    // While a third player is on both sides, the split is not settled, and each could think itself the lesser.
    if (ours.stints.some((id) => theirs.stints.includes(id))) return false;
    const order = theirs.seats.length - ours.seats.length || Math.min(...ours.seats) - Math.min(...theirs.seats);
    return (order || Math.min(...ours.stints) - Math.min(...theirs.stints)) > 0;
  }

  #isApart({ exchange }: Player, peer: PeerId): boolean {
    return !this.#venue.expelled.has(peer) && !exchange.present.some(({ stint }) => stint.peer === peer);
  }
}

function beaconOf({ exchange, slept }: Player, kind: Beacon['kind']): Beacon {
  const stints = [exchange.own, ...exchange.present.map(({ stint }) => stint)];
  return {
    type: 'beacon',
    kind,
    slept,
    stints: stints.map(({ id }) => id),
    seats: stints.flatMap(({ seats }) => seats),
  };
}
