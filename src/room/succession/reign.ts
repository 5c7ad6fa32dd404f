// A host's time in a room that can change hosts. It keeps a standby, hands over when it leaves, and finds out when it
// has lost the room.
//
// Nobody can tell a crash from a split, so for a while there may be two hosts. One that has reason to doubt, because the
// hub lists another or because its clients are gone, knocks at its rival with its claim. If it is let in, it has lost.
// A host opens only to a weaker claim than its own, so when both knock at once, only one opens.
import type { PlaymeshError } from '../../base/errors.js';
import { termsOf } from '../../game/define.js';
import type { PeerId } from '../../peer/types.js';
import { Search, type SearchOwner, type Welcome } from '../client/search.js';
import type { Visit } from '../client/visit.js';
import type { Hosting, TickWatcher } from '../host/hosting.js';
import type { Turn } from '../host/turn.js';
import type { Claim, ToClient } from '../protocol.js';
import { Appointer } from './appointer.js';

/** How long the clients get to come over before a new host doubts itself. */
const GATHERING_MS = 1500;
/** A rival that has not been found in this time is taken to have crashed. The hub's word still counts. */
const LEAST_RIVALRY_MS = 60_000;
const SLEPT_MS = 700;
/** A host that has slept takes this long to find out whether it still has its clients and its listing. */
const WAKING_MS = 2500;
const KNOCK_EVERY_MS = 2500;
/** Clients count for more than the hub's word, since they would all lose what they have played. */
const STANDING = { attended: 2, listed: 1 };

export class Reign implements TickWatcher, SearchOwner {
  readonly #hosting: Hosting;
  readonly #appointer: Appointer;
  readonly #yieldTo: (visit: Visit, welcome: Welcome) => void;
  readonly #startMs: number;
  readonly #sinceTick: number;
  #attendedAtMs: number;
  #tickedAtMs: number;
  #wokeAtMs = -Infinity;
  #openedAtMs = -Infinity;
  #challengedAtMs = -Infinity;
  #refusals = 0;
  #search: { current: Search; sinceMs: number; claim: Claim } | undefined;

  constructor(
    hosting: Hosting,
    verifies: boolean,
    predecessor: PeerId | undefined,
    yieldTo: (visit: Visit, welcome: Welcome) => void,
  ) {
    const { host, listing, play } = hosting;
    this.#hosting = hosting;
    this.#appointer = new Appointer(hosting, verifies);
    this.#sinceTick = hosting.simulation.ticks;
    this.#yieldTo = yieldTo;
    this.#startMs = this.#attendedAtMs = this.#tickedAtMs = play.peer.env.nowMs();
    listing.onAnswer = (granted) => (this.#refusals = granted ? 0 : this.#refusals + 1);
    host.predecessor = predecessor;
    host.opensToRival = (peer, claim) => this.#opensTo(peer, claim);
    hosting.watchers.add(this);
    hosting.handOver = () => this.#handOver();
  }

  ticked(turn: Turn): void {
    const { play } = this.#hosting;
    const nowMs = play.peer.env.nowMs();
    this.#appointer.ticked(turn);
    if (nowMs - this.#tickedAtMs > SLEPT_MS + this.#hosting.simulation.tickMs) this.#wokeAtMs = nowMs;
    this.#tickedAtMs = nowMs;
    if (this.#isAttended) this.#attendedAtMs = nowMs;
    const doubts = this.#doubts(nowMs);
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
    return [this.#hosting.host.predecessor ?? [], this.#appointer.lastHeir ?? []].flat();
  }

  get #isAttended(): boolean {
    return this.#hosting.host.places.some((place) => place.guest && !place.away);
  }

  #claimAt(nowMs: number): Claim {
    const { listing, play } = this.#hosting;
    const isListed = listing.isGranted && play.peer.hub.online;
    const standing = (this.#isAttended ? STANDING.attended : 0) + (isListed ? STANDING.listed : 0);
    return { standing: nowMs - this.#wokeAtMs < WAKING_MS ? 0 : standing, sinceTick: this.#sinceTick };
  }

  /** While this host knocks too, the rival judges by the claim in that knock, and so must this host. */
  #opensTo(peer: PeerId, theirs: Claim): boolean {
    const { id, env } = this.#hosting.play.peer;
    const nowMs = env.nowMs();
    const own = this.#search?.claim ?? this.#claimAt(nowMs);
    const opens = (leadOf(own, theirs) || (id < peer ? 1 : -1)) > 0;
    if (!this.#rivals.includes(peer)) return opens;
    if (opens) this.#openedAtMs = nowMs;
    else this.#challengedAtMs = nowMs;
    return opens;
  }

  #doubts(nowMs: number): boolean {
    // A rival that has been let in is about to yield, and must not be yielded to meanwhile.
    if (this.#rivals.length === 0 || (!this.#search && nowMs - this.#openedAtMs < GATHERING_MS)) return false;
    // The first refusal may only mean that the old host woke in time to answer the hub, and is about to yield.
    if (this.#refusals > 1 || nowMs - this.#wokeAtMs < SLEPT_MS) return true;
    const rivalryMs = Math.max(LEAST_RIVALRY_MS, this.#hosting.simulation.genesis.charter.holdSeatMs);
    const mayHaveRival = nowMs - Math.max(this.#attendedAtMs, this.#challengedAtMs) < rivalryMs;
    return !this.#isAttended && nowMs - this.#startMs > GATHERING_MS && mayHaveRival;
  }

  #knock(nowMs: number): void {
    const { play, simulation, seat } = this.#hosting;
    const { peer, game, code, profile } = play;
    const room = simulation.genesis.charter.id;
    const claim = this.#claimAt(nowMs);
    const knock = { terms: termsOf(game), profile, predicts: seat >= 0, standsBy: seat >= 0, claim, room };
    this.#search = {
      current: new Search(peer, { code, knock, known: this.#rivals, game: game.name }, this),
      sinceMs: nowMs,
      claim,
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

/** Of two that both think they are listed, the older has yet to hear that it is not. Otherwise the older is ahead. */
function leadOf(own: Claim, theirs: Claim): number {
  const seniority = theirs.sinceTick - own.sinceTick;
  return own.standing - theirs.standing || (own.standing & STANDING.listed ? -seniority : seniority);
}
