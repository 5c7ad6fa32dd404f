// The role that VoroGame gives the peer whose Voronoi cell holds an object: it watches the object, runs its behavior, and
// names who is interested. The data stays with its holders in the store, so when a border moves nothing is handed over.
import { type PlaymeshError, show, wrapThrown } from '../../base/errors.js';
import { type Random, randomOf } from '../../base/random.js';
import { Recent } from '../../base/recent.js';
import type { Point } from '../../game/types.js';
import { distance } from '../../space/geometry.js';
import { encodeValue } from '../../wire/value.js';
import type { Contact } from '../contact.js';
import type { Overlay } from '../overlay.js';
import { NOTICE, rounded } from '../protocol.js';
import type { Piece, Scenery } from './scenery.js';
import type { Behavior, ObjectChange, WorldObject } from './types.js';

/** Those who are named watch an object so long, and are named again before that is over if it goes on changing. */
export const INTEREST_MS = 12_000;
const NAME_EVERY_MS = 4000;
/** Leaves the rest of a peer's watches to the objects that it is told to watch. */
const MAX_WATCHED = 96;
const MAX_STEPPING = 8;
const MAX_NAMED = 1024;

export interface StewardOwner {
  /** Writes unless the object has another version by then. */
  apply(object: WorldObject, change: ObjectChange | 'remove'): Promise<void>;
  hasObjects(contact: Contact): boolean;
  report(error: PlaymeshError): void;
}

export class Steward {
  readonly #overlay: Overlay;
  readonly #scenery: Scenery;
  readonly #range: number;
  readonly #behaviors: ReadonlyMap<string, Behavior>;
  readonly #owner: StewardOwner;
  readonly #random: Random;
  readonly #named = new Recent<string, { at: Point; atMs: number }>(MAX_NAMED);
  readonly #stepping = new Set<string>();

  constructor(
    overlay: Overlay,
    scenery: Scenery,
    range: number,
    behaviors: ReadonlyMap<string, Behavior>,
    owner: StewardOwner,
  ) {
    this.#overlay = overlay;
    this.#scenery = scenery;
    this.#range = range;
    this.#behaviors = behaviors;
    this.#owner = owner;
    this.#random = randomOf(overlay.peer.env);
  }

  /** An object that is out of its nearest player's range is out of everyone's, and rests. */
  holds(point: Point): boolean {
    const { self, contacts } = this.#overlay;
    const own = distance(rounded(self), point);
    if (own > this.#range) return false;
    for (const contact of contacts.near) {
      const theirs = contact.best ? distance(contact, point) : Infinity;
      const isNearer = theirs < own || (theirs === own && contact.id < self.id);
      if (isNearer && this.#owner.hasObjects(contact)) return false;
    }
    return true;
  }

  /** `pieces` are those in range, nearest first. */
  tick(pieces: readonly Piece[], nowMs: number): void {
    const hasCompany = (this.#overlay.view.nearest?.distance ?? Infinity) <= 2 * this.#range;
    let watched = 0;
    for (const piece of pieces) {
      const { id, kind } = piece.object;
      const behavior = this.#behaviors.get(kind);
      if (behavior) this.#scenery.watch(id, nowMs + NAME_EVERY_MS);
      if (!this.holds(piece.object)) continue;
      if (hasCompany && watched++ < MAX_WATCHED) this.#scenery.watch(id, nowMs + NAME_EVERY_MS);
      const isDue = behavior && nowMs - piece.touchedAtMs >= behavior.everyMs;
      if (isDue && !this.#stepping.has(id) && this.#stepping.size < MAX_STEPPING)
        void this.#step(piece, behavior, nowMs);
    }
  }

  /** Tells everyone in range of these places to have the object's holder send them its changes. */
  name(id: string, places: readonly Point[]): void {
    const { peer, courier } = this.#overlay;
    const nowMs = peer.env.nowMs();
    for (const at of places) {
      const last = this.#named.get(id);
      if (last && nowMs - last.atMs < NAME_EVERY_MS && distance(last.at, at) < this.#range / 4) continue;
      this.#named.set(id, { at, atMs: nowMs });
      const circle = { x: at.x, y: at.y, radius: 1.25 * this.#range };
      this.#overlay.run(() => courier.broadcast(circle, NOTICE, encodeValue(id, 'id'), true, this.#overlay.range));
    }
  }

  /** Two peers may both think for a moment that the object is theirs. Only one's write succeeds. */
  async #step(piece: Piece, behavior: Behavior, nowMs: number): Promise<void> {
    const { object } = piece;
    const { self, contacts } = this.#overlay;
    const players = [self, ...[...contacts.near].filter(({ best }) => best)]
      .filter((player) => distance(player, object) <= this.#range)
      .sort((a, b) => distance(a, object) - distance(b, object))
      .map(({ id, x, y }) => ({ id, x, y }));
    piece.touchedAtMs = nowMs;
    this.#stepping.add(object.id);
    try {
      const change = behavior.step(object, { players, random: () => this.#random.next() });
      if (change) await this.#owner.apply(object, change);
    } catch (cause) {
      this.#owner.report(wrapThrown('hook-threw', `The behavior of ${show(object.id)} failed`, cause));
    }
    this.#stepping.delete(object.id);
  }
}
