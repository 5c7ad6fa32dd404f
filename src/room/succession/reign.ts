// A host's time in a room that can change hosts. It keeps a standby, hands over when it leaves, and finds out when it
// has lost the room.
//
// Nobody can tell a crash from a split, so for a while there may be two hosts. One that has reason to doubt, because the
// hub lists another or because its clients are gone, knocks at its rival like any client. If it is let in, it has lost.
// When both knock at once, the older does not open.
import type { PlaymeshError } from '../../base/errors.js';
import type { PeerId } from '../../peer/types.js';
import { Search, type SearchOwner, type Welcome } from '../client/search.js';
import type { Visit } from '../client/visit.js';
import type { Hosting, TickWatcher } from '../host/hosting.js';
import type { Turn } from '../host/turn.js';
import type { ToClient } from '../protocol.js';
import { termsOf } from '../terms.js';
import { Appointer } from './appointer.js';

/** How long the clients get to come over before a new host doubts itself. */
const GATHERING_MS = 1500;
/** A rival that has not been found in this time is taken to have crashed. The hub's word still counts. */
const LEAST_RIVALRY_MS = 60_000;
const SLEPT_MS = 700;
const KNOCK_EVERY_MS = 2500;

export class Reign implements TickWatcher, SearchOwner {
  readonly #hosting: Hosting;
  readonly #appointer: Appointer;
  readonly #predecessor: PeerId | undefined;
  readonly #yieldTo: (visit: Visit, welcome: Welcome) => void;
  readonly #startMs: number;
  #attendedAtMs: number;
  #tickedAtMs: number;
  #doubtsUntilMs = -Infinity;
  #refusals = 0;
  #search: { current: Search; sinceMs: number } | undefined;

  constructor(
    hosting: Hosting,
    verifies: boolean,
    predecessor: PeerId | undefined,
    yieldTo: (visit: Visit, welcome: Welcome) => void,
  ) {
    const { host, listing, play } = hosting;
    this.#hosting = hosting;
    this.#appointer = new Appointer(hosting, verifies);
    this.#predecessor = predecessor;
    this.#yieldTo = yieldTo;
    this.#startMs = this.#attendedAtMs = this.#tickedAtMs = play.peer.env.nowMs();
    listing.onAnswer = (granted) => (this.#refusals = granted ? 0 : this.#refusals + 1);
    host.opensToRival = (peer) =>
      peer === predecessor || (!this.#search && host.places.some((place) => place.peer === peer));
    hosting.watchers.add(this);
    hosting.handOver = () => this.#handOver();
  }

  ticked(turn: Turn): void {
    const { play, host } = this.#hosting;
    const nowMs = play.peer.env.nowMs();
    this.#appointer.ticked(turn);
    if (nowMs - this.#tickedAtMs > SLEPT_MS + this.#hosting.simulation.tickMs) this.#doubtsUntilMs = nowMs + SLEPT_MS;
    this.#tickedAtMs = nowMs;
    const isAttended = host.places.some((place) => place.guest && !place.away);
    if (isAttended) this.#attendedAtMs = nowMs;
    const doubts = this.#doubts(isAttended, nowMs);
    if (this.#search && (!doubts || nowMs - this.#search.sinceMs > KNOCK_EVERY_MS + 4 * play.peer.hub.greetingMs))
      this.closed();
    if (doubts && !this.#search) this.#knock(nowMs);
  }

  found(visit: Visit, welcome: Welcome): void {
    this.#yieldTo(visit, welcome);
  }

  failed(error: PlaymeshError): void {
    const { play } = this.#hosting;
    if (error.code === 'seat-lost') play.run(this.#hosting, () => play.close(error));
  }

  closed(): void {
    this.#search?.current.close();
    this.#search = undefined;
    if (!this.#hosting.play.hasRole(this.#hosting)) this.#appointer.close();
  }

  get #rivals(): PeerId[] {
    return [this.#predecessor ?? [], this.#appointer.lastHeir ?? []].flat();
  }

  #doubts(isAttended: boolean, nowMs: number): boolean {
    if (this.#rivals.length === 0) return false;
    // The first refusal may only mean that the old host woke in time to answer the hub, and is about to yield.
    if (this.#refusals > 1 || nowMs < this.#doubtsUntilMs) return true;
    const rivalryMs = Math.max(LEAST_RIVALRY_MS, this.#hosting.simulation.genesis.charter.holdSeatMs);
    return !isAttended && nowMs - this.#startMs > GATHERING_MS && nowMs - this.#attendedAtMs < rivalryMs;
  }

  #knock(nowMs: number): void {
    const { play, simulation, seat } = this.#hosting;
    const { peer, game, code, profile } = play;
    const room = simulation.genesis.charter.id;
    const knock = { terms: termsOf(game), profile, predicts: seat >= 0, standsBy: seat >= 0, wasHost: true, room };
    this.#search = {
      current: new Search(peer, { code, knock, known: this.#rivals, game: game.name }, this),
      sinceMs: nowMs,
    };
  }

  /** Gives the farewell for the other clients, if there is a standby to send them to. */
  #handOver(): ToClient | undefined {
    const { host, simulation } = this.#hosting;
    const { heir } = this.#appointer;
    const place = heir && host.places.find(({ guest }) => guest === heir.guest);
    if (!place) return undefined;
    heir.sendBatch(true);
    host.release(place, undefined);
    this.#hosting.partingLinks.push(heir.guest.connection);
    return { type: 'moved', peer: place.peer, room: simulation.genesis.charter.id };
  }
}
