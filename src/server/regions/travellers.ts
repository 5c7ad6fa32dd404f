// Players who cross a border. The seat moves with the parcel, and the client is sent after it once that has arrived.
import { UNEVENTFUL } from '../../game/runner.js';
import type { PeerId } from '../../peer/types.js';
import type { Guest } from '../../room/host/guest.js';
import type { Hosting } from '../../room/host/hosting.js';
import type { SeatChange, ToClient } from '../../room/protocol.js';
import type { Traveller } from './protocol.js';

/** Knocking at the next region and loading its state take a few round trips. */
const CROSSING_MS = 2000;

export class Travellers {
  readonly #hosting: Hosting;
  readonly #isHome: (seat: number) => boolean;
  /** The seats that this region gave out, whose players are in another. */
  readonly #abroad = new Set<number>();
  /** By seat: where its player went from here. A client that missed the news, or has reloaded, still knocks here. */
  readonly #forwards = new Map<number, { peer: PeerId; to: ToClient | 'wait'; untilMs: number }>();
  readonly #waiting = new Set<Guest>();

  constructor(hosting: Hosting, isHome: (seat: number) => boolean) {
    const { host, play } = hosting;
    this.#hosting = hosting;
    this.#isHome = isHome;
    host.mayGive = (seat) => isHome(seat) && !this.#abroad.has(seat);
    host.redirect = (peer) =>
      [...this.#forwards.values()].find((each) => each.peer === peer && play.peer.env.nowMs() < each.untilMs)?.to;
  }

  /** `arrived` is to be called once `to` has the seat. */
  depart(seat: number, to: PeerId): { traveller: Traveller; arrived: () => void } {
    const { host, simulation, play } = this.#hosting;
    const { id: room, holdSeatMs } = simulation.genesis.charter;
    const member = simulation.roster.at(seat)!;
    const place = host.places.find((each) => each.seat === seat)!;
    const { guest, nextCommand } = place;
    const forward = { peer: member.peer, to: 'wait' as ToClient | 'wait', untilMs: Infinity };
    place.guest = undefined;
    host.release(place, undefined);
    if (guest) this.#waiting.add(guest);
    if (this.#isHome(seat)) this.#abroad.add(seat);
    this.#forwards.set(seat, forward);
    this.#change({ type: 'leave', seat });
    const arrived = (): void => {
      Object.assign(forward, {
        to: { type: 'moved', peer: to, room },
        untilMs: play.peer.env.nowMs() + (member.away ? holdSeatMs : 2 * CROSSING_MS),
      });
      if (!guest || !this.#waiting.delete(guest)) return;
      guest.tell({ type: 'moved', peer: to, room });
      guest.close();
    };
    return { traveller: { ...member, nextCommand }, arrived };
  }

  arrive({ seat, peer, profile, away, nextCommand }: Traveller): void {
    const { host, simulation } = this.#hosting;
    if (seat >= simulation.game.maxPlayers || simulation.roster.at(seat)) return;
    this.#abroad.delete(seat);
    this.#forwards.delete(seat);
    this.#change({ type: 'join', seat, peer, profile }, nextCommand);
    if (away) this.#change({ type: 'away', seat }, nextCommand);
    host.adopt(seat, CROSSING_MS);
  }

  free(seat: number): void {
    const { listing, rank } = this.#hosting;
    this.#abroad.delete(seat);
    this.#forwards.delete(seat);
    listing.update({ rank: rank() });
  }

  close(): void {
    for (const guest of this.#waiting) guest.close();
  }

  #change(change: SeatChange, commandsPlayed?: number): void {
    const { host, simulation, play } = this.#hosting;
    simulation.transfer(change, commandsPlayed);
    // As of the tick just computed, so that the next snapshot counts as showing it.
    host.publish({ tick: Math.max(0, simulation.ticks - 1), changes: [change], outcome: UNEVENTFUL });
    play.reseat([change], simulation.ticks);
  }
}
