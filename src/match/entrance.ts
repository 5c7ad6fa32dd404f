// Getting a stint in a match that is under way: after a reload, a split or a freeze, or as a late joiner.
//
// The applicant follows like a spectator until it has caught up and can reach every player. Its feeder then puts an
// entry in the log, and the applicant is in when that entry comes back to it.
import { PlaymeshError } from '../base/errors.js';
import type { Applicant } from '../sync/entries.js';
import { MAX_SEATS } from '../sync/limits.js';
import type { Stint } from '../sync/stint.js';
import type { PeerId } from '../wire/hub-protocol.js';
import type { Door } from './door.js';
import { Follower, type FollowerOwner } from './follower.js';
import type { Venue } from './venue.js';

/** With nobody to feed it for this long, the applicant concludes that it is the only one left. */
const ALONE_MS = 4000;
const PROBE_AGAIN_MS = 1000;
/** Bounds one frame's work while catching up. */
const MAX_TICKS_PER_FRAME = 120;

export class Entrance {
  readonly follower: Follower;
  readonly #venue: Venue;
  readonly #door: Door;
  readonly #applicant: Applicant;
  readonly #probedAtMs = new Map<PeerId, number>();
  readonly #reached = new Set<PeerId>();
  /** Most are players, so their links are made while the keyframe loads and not after it. */
  #contacts: readonly PeerId[];
  #toldAttempt = -1;

  constructor(venue: Venue, door: Door, owner: FollowerOwner & { applicant: Applicant }, contacts: readonly PeerId[]) {
    this.#venue = venue;
    this.#door = door;
    this.#applicant = owner.applicant;
    this.follower = new Follower(venue, door, owner, contacts);
    this.#contacts = contacts.slice(0, MAX_SEATS);
  }

  probed(from: PeerId, attempt: number): void {
    if (attempt === this.#applicant.id && this.#probedAtMs.has(from)) this.#reached.add(from);
  }

  isAlone(nowMs: number): boolean {
    const { feeder, fedAtMs, isOver } = this.follower;
    return isOver || (!feeder?.accepted && nowMs - fedAtMs > ALONE_MS);
  }

  /** Returns this peer's stint once the log has it. */
  update(nowMs: number): Stint | undefined {
    const { stage, peer } = this.#venue;
    const { follower } = this;
    follower.update(Infinity, nowMs);
    for (const contact of this.#contacts) if (contact !== peer.id) this.#probe(contact, nowMs);
    this.#contacts = [];
    if (!follower.adopted) return undefined;
    stage.advance(Math.min(stage.log.completeTicks, stage.timeline.ticks + MAX_TICKS_PER_FRAME));
    const own = stage.log.stint(this.#applicant.id);
    if (own) {
      follower.dropFeeder(nowMs);
      return own;
    }
    const unreached = stage.log.stints.filter(
      (stint) => !stint.ended && stint.peer !== peer.id && !this.#reached.has(stint.peer),
    );
    for (const stint of unreached) this.#probe(stint.peer, nowMs);
    const { feeder } = follower;
    const isReady =
      unreached.every((stint) => stint.peer === feeder?.peer) && stage.timeline.ticks >= follower.availableTicks;
    if (feeder?.feeds && isReady && feeder.attempt !== this.#toldAttempt) {
      this.#toldAttempt = feeder.attempt;
      this.#door.tell(feeder.peer, { type: 'caughtUp', attempt: feeder.attempt });
    }
    return undefined;
  }

  /** Goes on alone from where the log is complete. If the others turn out to live, that is one more split. */
  takeOver(): Stint {
    const { stage } = this.#venue;
    const stint = stage.takeOver(this.#applicant);
    if (stint) return stint;
    throw new PlaymeshError(
      'match-lost',
      'Everyone else has gone, and the match has no seat for this peer. Join a new one.',
    );
  }

  #probe(peer: PeerId, nowMs: number): void {
    if (nowMs - (this.#probedAtMs.get(peer) ?? -Infinity) < PROBE_AGAIN_MS) return;
    this.#probedAtMs.set(peer, nowMs);
    this.#door.tell(peer, { type: 'probe', attempt: this.#applicant.id });
  }
}
