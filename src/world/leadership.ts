// Holding a post: being elected to it, taking members, working with other leaders, and stepping down.
//
// There is no vote. Those who could fill a vacancy wait in the order of their keys, and the first to claim it is seen by
// the rest. If two claim it after all, the one with the higher key gives way.
import { type Circle, distance, leastOf } from '../space/geometry.js';
import type { Known } from './contacts.js';
import type { Entrance } from './entrance.js';
import type { Parts } from './parts.js';
import type { Posts } from './posts.js';
import type { Post, Said } from './protocol.js';
import { nimbusOf } from './self.js';
import { serve, SERVE_EVERY_MS } from './service.js';
import type { Tie } from './tie.js';

/** How long the first in line waits, for news of a leader that it has not met yet, and how much longer each next one. */
const CLAIM_AFTER_MS = 600;
const TURN_MS = 900;
/** Of a leader's ties: at this share it says that it is full, and at that it turns members away. */
const FULL_SHARE = 0.36;
const MOST_SHARE = 0.43;
const LEADERS_SHARE = 0.27;
/** An aggregator with less than this share of its members, beside another that has room, is one too many. */
const IDLE_SHARE = 0.25;
const IDLE_PATIENCE_MS = 6000;
/** A member whose nimbus is larger than this many times the leader's is served only so far. */
const MOST_WATCH = 4;

export class Leadership {
  readonly #parts: Parts;
  readonly #entrance: Entrance;
  readonly #posts: Posts;
  readonly #plainLinks: number;
  readonly #leaderLinks: number;
  #vacantSinceMs: number | undefined;
  #busyAtMs = 0;
  #serveDueMs = 0;

  constructor(parts: Parts, entrance: Entrance, posts: Posts, leaderLinks: number) {
    this.#parts = parts;
    this.#entrance = entrance;
    this.#posts = posts;
    this.#plainLinks = parts.linker.maxLinks;
    this.#leaderLinks = leaderLinks;
  }

  /** After each survey. `hasProspect` tells that another leader serves this peer, or is about to. */
  review(nowMs: number, hasProspect: boolean): void {
    const { post, canLead } = this.#parts.self.stance;
    if (post) return this.#lead(post, nowMs);
    const vacancy = canLead && !hasProspect && this.#entrance.hasArrived ? this.#posts.vacancy() : undefined;
    this.#vacantSinceMs = vacancy && (this.#vacantSinceMs ?? nowMs);
    if (vacancy && nowMs - this.#vacantSinceMs! >= CLAIM_AFTER_MS + TURN_MS * this.#rankFor(vacancy)) {
      this.#claim(vacancy, nowMs);
    }
  }

  subscribed(tie: Tie, { as }: Said<'subscribe'>): void {
    const share = as === 'member' ? MOST_SHARE : LEADERS_SHARE;
    const others = this.#served(as).filter((other) => other !== tie);
    const hasRoom = this.#parts.self.stance.post !== undefined && others.length < share * this.#leaderLinks;
    tie.serve(hasRoom ? as : 'none');
    if (!hasRoom && as !== 'none') tie.say({ type: 'dismiss' });
  }

  /** This peer's leader has left its post. */
  appointed(nowMs: number): void {
    const { post, canLead } = this.#parts.self.stance;
    const vacancy = canLead && !post ? this.#posts.vacancy() : undefined;
    if (vacancy) this.#claim(vacancy, nowMs);
  }

  /** With `handsOver`, the member nearest to the middle of the post takes it over. */
  stepDown(handsOver: boolean): void {
    const { self, ties, view, linker } = this.#parts;
    const { post } = self.stance;
    if (post === undefined) return;
    const heir = leastOf(this.#served('member'), ({ contact, isUsable }) =>
      isUsable && contact!.report.stance.canLead && this.#posts.covers(post, contact!, false)
        ? distance(post, contact!)
        : Infinity,
    );
    if (handsOver) heir?.say({ type: 'appoint' });
    self.change({ post: undefined });
    view.watch = 0;
    linker.maxLinks = this.#plainLinks;
    for (const tie of ties.all()) {
      if (tie.subscribedAs === 'leader') tie.subscribe('none');
      tie.serve('none');
    }
  }

  #served(as: Tie['serves']): Tie[] {
    return [...this.#parts.ties.all()].filter(({ serves }) => serves === as);
  }

  #rankFor(vacancy: Circle): number {
    const { self, contacts } = this.#parts;
    const isAhead = (contact: Known): boolean => {
      const { canLead, post } = contact.report.stance;
      return canLead && !post && contact.key < self.key && this.#posts.competes(contact, vacancy);
    };
    return [...contacts.all()].filter(isAhead).length;
  }

  #claim(vacancy: Circle, nowMs: number): void {
    this.#parts.self.change({ post: { ...vacancy, isFull: false } });
    this.#parts.linker.maxLinks = this.#leaderLinks;
    this.#vacantSinceMs = undefined;
    this.#busyAtMs = nowMs;
    this.#entrance.herald();
  }

  #lead(post: Post, nowMs: number): void {
    const { self, view, contacts, ties } = this.#parts;
    const members = this.#served('member').filter(({ isUsable }) => isUsable);
    const leaders = [...contacts.near].filter(({ best, report, isWanted }) => best && report.stance.post && isWanted);
    if (members.length >= IDLE_SHARE * FULL_SHARE * this.#leaderLinks) this.#busyAtMs = nowMs;
    const place = this.#posts.keep(post);
    if (
      !place &&
      (this.#posts.areExclusive || nowMs - this.#busyAtMs > IDLE_PATIENCE_MS || members.length < this.#plainLinks / 2)
    ) {
      return this.stepDown(this.#posts.areExclusive);
    }
    if (leaders.some((leader) => this.#yieldsTo(leader, post, nowMs))) return this.stepDown(false);
    const isFull = members.length >= (post.isFull ? 0.9 : 1) * FULL_SHARE * this.#leaderLinks;
    if ((place ?? post) !== post || isFull !== post.isFull) self.change({ post: { ...(place ?? post), isFull } });
    const widest = Math.max(self.nimbus, ...members.map(({ contact }) => nimbusOf(contact!.report.stance)));
    view.watch = Math.min(widest, MOST_WATCH * self.nimbus);
    this.#workWith(leaders, post, nowMs);
    if (nowMs < this.#serveDueMs) return;
    this.#serveDueMs = nowMs + SERVE_EVERY_MS;
    for (const contact of contacts.all()) contact.locate(nowMs);
    for (const tie of ties.all()) if (tie.serves !== 'none') serve(tie, contacts, view.closingSpeed, nowMs);
  }

  #yieldsTo({ id, report }: Known, own: Post, nowMs: number): boolean {
    const { self } = this.#parts;
    const theirs = report.stance.post!;
    if (id > self.id) return false;
    if (this.#posts.areExclusive) return distance(theirs, own) === 0;
    return !theirs.isFull && this.#posts.covers(theirs, self, false) && nowMs - this.#busyAtMs > IDLE_PATIENCE_MS;
  }

  #workWith(leaders: Known[], post: Post, nowMs: number): void {
    const { ties, linker, scout } = this.#parts;
    leaders.sort((a, b) => distance(post, a.report.stance.post!) - distance(post, b.report.stance.post!));
    const partners = leaders.slice(0, Math.floor(LEADERS_SHARE * this.#leaderLinks));
    for (const tie of ties.all()) {
      if (tie.subscribedAs === 'leader' && !partners.includes(tie.contact!)) tie.subscribe('none');
    }
    for (const { id } of partners) {
      const tie = linker.dial(id, nowMs);
      if (!tie?.isUsable || tie.subscribedAs !== 'none' || ties.isShunned(id, nowMs)) continue;
      tie.subscribe('leader');
      scout.ask(tie, nowMs, 0);
    }
  }
}
