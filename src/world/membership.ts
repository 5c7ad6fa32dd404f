// Being served by a leader: choosing one, changing at borders, and going to another when it fails or lies.
import type { Point } from '../game/types.js';
import type { PeerId } from '../peer/types.js';
import { distance, leastOf } from '../space/geometry.js';
import type { Known } from './contacts.js';
import type { Parts } from './parts.js';
import type { Posts } from './posts.js';
import type { Tie } from './tie.js';

/** So long, contacts that a lost leader brought are still listed. */
const ORPHAN_MS = 4000;
const TURNED_AWAY_MS = 3000;
/** So long, a leader that has just parted or turned this peer away still counts as a prospect. */
const PATIENCE_MS = 3000;
/** In this time a peer with no leader comes to look twice as far for one. */
const WIDENING_MS = 6000;
/** The manager of the zone that a player will be in by then is dialled now. */
const AHEAD_SECONDS = 1.5;

export class Membership {
  leader: Tie | undefined;
  /** Whether a leader serves this peer, or there is one that could. */
  hasProspect = false;
  readonly #parts: Parts;
  readonly #posts: Posts;
  #servedAtMs = -Infinity;
  /** Since when this peer has known of leaders, and had none. */
  #soughtFromMs = 0;
  /** How far away a leader may be. Were all of a crowd to dial the first, it would have room for none of them. */
  #radius = Infinity;

  constructor(parts: Parts, posts: Posts) {
    this.#parts = parts;
    this.#posts = posts;
  }

  isServed(nowMs: number): boolean {
    return nowMs - this.#servedAtMs < ORPHAN_MS;
  }

  /** After each survey. */
  review(nowMs: number): void {
    const { self, ties, linker, contacts, view } = this.#parts;
    const { leader } = this;
    const post = leader && ties.find(leader.peer) === leader && leader.isUsable && leader.contact!.report.stance.post;
    if (!post || self.stance.post) this.#follow(undefined, nowMs);
    if (this.leader || self.stance.post) this.#servedAtMs = nowMs;
    if (self.stance.post) return;
    const leaders = [...contacts.near].filter(
      ({ id, best, report }) => best && report.stance.post && !ties.find(id)?.isSilent,
    );
    if (this.leader || leaders.length === 0) this.#soughtFromMs = nowMs;
    const isNewcomer = !this.#posts.areExclusive && !this.isServed(nowMs);
    this.#radius = isNewcomer ? view.reach * (1 + (nowMs - this.#soughtFromMs) / WIDENING_MS) : Infinity;
    if (post && this.#posts.covers(post, self, true) && !this.#isOutranked(leaders, nowMs))
      return this.#dialAhead(leaders, nowMs);
    const next = this.#choose(leaders, self, nowMs);
    const isTaken = ({ report: { stance } }: Known): boolean => this.#posts.covers(stance.post!, self, false);
    // A leader that is out of reach for only a moment is no reason to elect another. One that stays so has no room.
    const patienceMs = nowMs - this.#soughtFromMs < PATIENCE_MS ? ORPHAN_MS : 0;
    this.hasProspect = this.#posts.areExclusive
      ? leaders.some(isTaken)
      : this.#choose(leaders, self, nowMs + patienceMs) !== undefined;
    const tie = next && linker.dial(next.id, nowMs);
    // The old leader serves until the new one can.
    if (tie?.isUsable) this.#follow(tie, nowMs);
    else if (!next && !this.#posts.areExclusive) this.#follow(undefined, nowMs);
  }

  /** A leader, or one of this leader's partners, has no room. */
  dismissed(tie: Tie, nowMs: number): void {
    this.quit(tie, TURNED_AWAY_MS, nowMs);
  }

  /** Stops asking a leader for its service, and keeps the tie. */
  quit(tie: Tie, forMs: number, nowMs: number): void {
    this.avoid(tie.peer, nowMs + forMs, nowMs);
    tie.subscribe('none');
  }

  avoid(peer: PeerId, untilMs: number, nowMs: number): void {
    this.#parts.ties.shun(peer, untilMs);
    if (this.leader?.peer === peer) this.#follow(undefined, nowMs);
  }

  /** Of two managers of one zone, the one with the higher id is about to step down. */
  #isOutranked(leaders: readonly Known[], nowMs: number): boolean {
    const best = this.#posts.areExclusive ? this.#choose(leaders, this.#parts.self, nowMs) : undefined;
    const own = this.leader!.contact!;
    return best !== undefined && best.id < own.id && distance(best.report.stance.post!, own.report.stance.post!) === 0;
  }

  #choose(leaders: readonly Known[], at: Point, nowMs: number): Known | undefined {
    return leastOf(leaders, ({ id, key, report }) => {
      const post = report.stance.post!;
      const isNear = distance(post, at) <= this.#radius && this.#posts.covers(post, at, false);
      const suits = isNear && !post.isFull && !this.#parts.ties.isShunned(id, nowMs);
      return suits ? (this.#posts.areExclusive ? key : distance(post, at)) : Infinity;
    });
  }

  #dialAhead(leaders: readonly Known[], nowMs: number): void {
    const { self, linker } = this.#parts;
    this.hasProspect = true;
    if (!this.#posts.areExclusive) return;
    const { x, y } = self.velocity;
    const next = this.#choose(leaders, { x: self.x + AHEAD_SECONDS * x, y: self.y + AHEAD_SECONDS * y }, nowMs);
    if (next) linker.dial(next.id, nowMs);
  }

  #follow(tie: Tie | undefined, nowMs: number): void {
    const { ties, scout } = this.#parts;
    const earlier = this.leader;
    if (tie === earlier) return;
    this.leader = tie;
    if (earlier && ties.find(earlier.peer) === earlier) earlier.subscribe('none');
    if (tie === undefined) return;
    tie.subscribe('member');
    scout.ask(tie, nowMs, 0);
  }
}
