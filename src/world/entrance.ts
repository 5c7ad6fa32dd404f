// Finding one's place: on joining, after a teleport, and when the world has split.
//
// A `seek` is passed greedily towards the place, and the peer nearest to it dials the seeker. Meanwhile the seeker walks
// there by itself, since each neighbour that it asks names nearer ones. That is slower, but needs no hub.
import { FirstContacts } from '../peer/contacts.js';
import type { PeerId } from '../peer/types.js';
import { distance, leastOf } from '../space/geometry.js';
import { ANCHOR_LIFETIME_MS } from '../wire/hub-protocol.js';
import type { Parts } from './parts.js';
import { MAX_SEEK_HOPS, rounded, type Said } from './protocol.js';
import type { Tie } from './tie.js';

const NEXT_GATE_MS = 1500;
/** A peer that has not found its place by now begins to play where it is, and goes on looking. */
const ARRIVAL_PATIENCE_MS = 8000;
const ASK_EVERY_MS = ANCHOR_LIFETIME_MS / 3;
const HERALDS = 3;

export class Entrance {
  hasArrived = false;
  /** Whether the hub has answered, or a neighbour has. */
  hasHeard = false;
  readonly #parts: Parts;
  readonly #hub: FirstContacts;
  /** Peers that the hub has named and that have not been tried. */
  #gates: PeerId[] = [];
  #leftAtMs: number;
  #gateDueMs = 0;
  #askDueMs: number;
  #asksAsAnchor = false;

  constructor(parts: Parts) {
    const nowMs = parts.peer.env.nowMs();
    this.#parts = parts;
    this.#leftAtMs = nowMs;
    this.#askDueMs = nowMs + ASK_EVERY_MS;
    this.#hub = new FirstContacts(parts.peer.hub, parts.rules.key, (peers) => this.#met(peers));
  }

  /** After each survey. */
  review(nowMs: number): void {
    const isAlone = !this.#parts.view.nearest;
    if (!this.hasArrived) this.#checkArrival(nowMs);
    if (this.#gates.length > 0 && nowMs >= this.#gateDueMs && (isAlone || this.#asksAsAnchor)) this.#knock(nowMs);
    if (nowMs < this.#askDueMs || !(isAlone || (this.hasArrived && this.#isAnchor()))) return;
    // One that is alone asks both ways in turn: for anyone at all, and to be found by others who are alone.
    this.#asksAsAnchor = this.hasArrived && !(isAlone && this.#asksAsAnchor);
    this.#askDueMs = nowMs + ASK_EVERY_MS;
    this.#hub.ask(this.#asksAsAnchor);
  }

  /** This player has leapt out of sight of its neighbours. */
  depart(nowMs: number): void {
    const { self, ties, scout } = this.#parts;
    this.hasArrived = false;
    scout.wantsAnswers = true;
    this.#leftAtMs = nowMs;
    this.#seekBy(leastOf(ties.all(), (tie) => (tie.isUsable ? distance(tie.contact!, self) : Infinity)));
  }

  sought(seek: Said<'seek'>, nowMs: number): void {
    const { peer, self, ties, linker } = this.#parts;
    if (seek.peer === self.id) return;
    const next = leastOf(ties.all(), (tie) =>
      tie.isUsable && tie.peer !== seek.peer ? distance(tie.contact!, seek) : Infinity,
    );
    if (next && seek.hopsLeft > 0 && distance(next.contact!, seek) < distance(self, seek)) {
      next.say({ ...seek, hopsLeft: seek.hopsLeft - 1 });
    } else if (peer.hub.online) linker.welcome(seek.peer, nowMs);
  }

  /** Has the nearest neighbours tell the others of this player. */
  herald(): void {
    const near = [...this.#parts.ties.all()].filter(({ isUsable }) => isUsable);
    near.sort((a, b) => a.contact!.distance - b.contact!.distance);
    for (const tie of near.slice(0, HERALDS)) tie.say({ type: 'arrived' });
  }

  close(): void {
    this.#hub.close();
  }

  #met(peers: readonly PeerId[]): void {
    const { contacts, ties, view } = this.#parts;
    this.hasHeard = true;
    this.#gates = peers.filter((peer) => !contacts.find(peer)?.best && !ties.find(peer));
    if (view.nearest) this.#gates.length = Math.min(this.#gates.length, this.#asksAsAnchor ? 1 : 0);
    if (peers.length === 0 && ties.size === 0) this.#arrive();
  }

  #knock(nowMs: number): void {
    this.#gateDueMs = nowMs + NEXT_GATE_MS;
    this.#seekBy(this.#parts.linker.dial(this.#gates.shift()!, nowMs));
  }

  #seekBy(tie: Tie | undefined): void {
    const { self } = this.#parts;
    tie?.say({ type: 'seek', peer: self.id, ...rounded(self), hopsLeft: MAX_SEEK_HOPS });
  }

  /** It has arrived when a neighbour has answered who is in range, or than whom it knows of none nearer. */
  #checkArrival(nowMs: number): void {
    const { ties, view, scout } = this.#parts;
    for (const tie of ties.all()) {
      if (!tie.isUsable || (tie.contact !== view.nearest && tie.contact!.distance > view.reach)) continue;
      if (tie.answeredAtMs > this.#leftAtMs) return this.#arrive();
      scout.ask(tie, nowMs);
    }
    if (nowMs - this.#leftAtMs > ARRIVAL_PATIENCE_MS && (this.hasHeard || view.nearest)) this.#arrive();
  }

  #arrive(): void {
    if (this.hasArrived) return;
    this.hasArrived = true;
    this.#parts.scout.wantsAnswers = false;
    this.#askDueMs = 0;
    this.herald();
  }

  /** Greedy steps towards the middle of the map end at one peer of each connected part. */
  #isAnchor(): boolean {
    const { rules, self, contacts } = this.#parts;
    const middle = { x: rules.width / 2, y: rules.height / 2 };
    const own = distance(rounded(self), middle);
    for (const contact of contacts.all()) {
      const theirs = distance(contact, middle);
      if (contact.best && (theirs < own || (theirs === own && contact.id < self.id))) return false;
    }
    return true;
  }
}
