// Whom a peer knows of. Reports come from a player itself or from a neighbour that passes them on, as in distance-vector
// routing: each contact has one best feed, and whoever follows it here is told at once when that changes or ends.
import type { Clock } from '../base/env.js';
import type { PeerId } from '../peer/types.js';
import { distance } from '../space/geometry.js';
import { Contact, type Feed } from './contact.js';
import { MAX_HOPS, type Report, reportOf, type Said } from './protocol.js';
import type { Rules } from './realm.js';
import type { Self } from './self.js';
import type { Tie } from './tie.js';

export const MAX_CONTACTS = 2048;
/** How many contacts one tie may bring: a leader's, and any other. */
export const MAX_SERVED_FEEDS = 768;
export const MAX_PLAIN_FEEDS = 96;
/** A contact that has lost its last feed is followed blindly while another is sought. A new leader takes longer to find. */
const GRACE_MS = { plain: 1200, served: 4000 };
/** Reports that come faster are gathered, so that one sender cannot multiply its traffic through this peer. */
const PASS_ON_EVERY_MS = 30;
/** Of the tolerance: courses that differ by less are the same. */
const REPEAT_SHARE = 0.05;

export type Known = Contact<Tie>;

export class Contacts {
  /** Contacts that have lost their last feed since this was last emptied. */
  readonly strayed: Known[] = [];
  /** All but those that a leader tells of and that are too far to matter for the overlay. In a crowd that is few. */
  readonly near = new Set<Known>();
  readonly #clock: Clock;
  readonly #rules: Rules;
  readonly #self: Self;
  readonly #byId = new Map<PeerId, Known>();

  constructor(clock: Clock, rules: Rules, self: Self) {
    this.#clock = clock;
    this.#rules = rules;
    this.#self = self;
  }

  get size(): number {
    return this.#byId.size;
  }

  all(): IterableIterator<Known> {
    return this.#byId.values();
  }

  find(id: PeerId): Known | undefined {
    return this.#byId.get(id);
  }

  /** These four return false for a message that makes no sense. One about a feed that was just muted is no such. */
  reported(tie: Tie, { handle, news }: Said<'report'>, sentAtMs: number): boolean {
    const feed = tie.inflows.get(handle);
    const report = reportOf(news, feed?.report, sentAtMs);
    if (feed) {
      feed.report = report!;
      this.#review(feed.contact);
    } else if (handle === 0 && report) this.#add(tie, 0, tie.peer, 0, report);
    return feed !== undefined || handle !== 0 || report !== undefined;
  }

  offered(tie: Tie, { handle, peer, hops, news }: Said<'offer'>, sentAtMs: number, hasRoom: boolean): boolean {
    const report = reportOf(news, undefined, sentAtMs);
    const known = this.#byId.get(peer);
    if (!report || handle === 0 || hops === 0 || tie.inflows.has(handle)) return false;
    if (peer === this.#self.id || peer === tie.peer || known?.feeds.some(({ from }) => from === tie)) return false;
    const isServed = tie.isFeeder;
    const fits = tie.inflows.size <= (isServed ? MAX_SERVED_FEEDS : MAX_PLAIN_FEEDS);
    if (fits && (known || ((isServed || hasRoom) && this.size < MAX_CONTACTS)))
      this.#add(tie, handle, peer, hops, report);
    else tie.mention({ type: 'mute', handle });
    return true;
  }

  rerouted(tie: Tie, { handle, hops }: Said<'rerouted'>): boolean {
    const feed = tie.inflows.get(handle);
    if (handle === 0 || hops === 0) return false;
    if (feed === undefined) return true;
    feed.hops = hops;
    this.#review(feed.contact, true);
    return true;
  }

  ended(tie: Tie, { handle, hasLeft }: Said<'end'>): boolean {
    const feed = tie.inflows.get(handle);
    if (feed && handle !== 0) this.#remove(feed, hasLeft);
    return handle !== 0;
  }

  muted(tie: Tie, { handle }: Said<'mute'>): void {
    for (const [contact, outflow] of tie.outflows) if (outflow.handle === handle) tie.stopPassing(contact);
  }

  /** Whether this peer could feed the tie with this contact, and does not yet. */
  mayOffer(contact: Known, tie: Tie): boolean {
    const { best } = contact;
    if (best === undefined || best.hops >= MAX_HOPS || best.from === tie || contact.id === tie.peer) return false;
    return !tie.outflows.has(contact) && !tie.isCongested && !best.from.connection.line?.router.isSearching;
  }

  /** Mutes the feeds that this peer has not asked for by a subscription. */
  release(contact: Known): void {
    for (const feed of contact.feeds.filter(isOptional)) this.#mute(feed);
    if (contact.feeds.length === 0) this.#forget(contact);
    else this.#review(contact);
  }

  silenceChanged(tie: Tie): void {
    for (const { contact } of [...tie.inflows.values()]) this.#review(contact);
  }

  tieEnded(tie: Tie, hasLeft: boolean): void {
    for (const contact of [...tie.outflows.keys()]) tie.stopPassing(contact);
    for (const feed of [...tie.inflows.values()]) this.#remove(feed, hasLeft && feed.handle === 0);
  }

  #add(tie: Tie, handle: number, id: PeerId, hops: number, report: Report): void {
    const contact = this.#byId.get(id) ?? new Contact<Tie>(this.#rules, id, report, this.#clock.nowMs());
    const feed: Feed<Tie> = { from: tie, handle, contact, hops, report };
    this.#byId.set(id, contact);
    this.near.add(contact);
    tie.inflows.set(handle, feed);
    if (handle === 0) tie.contact = contact;
    contact.feeds.push(feed);
    this.#review(contact);
  }

  #remove(feed: Feed<Tie>, hasLeft: boolean): void {
    const { contact } = feed;
    this.#detach(feed);
    // A player that is heard at first hand has not left, whatever others say.
    if (!hasLeft || contact.feeds.some(({ hops }) => hops === 0)) return this.#review(contact);
    this.#endOutflows(contact, true);
    for (const other of contact.feeds.filter(isOptional)) this.#mute(other);
    if (contact.feeds.length === 0) this.#forget(contact);
    else this.#review(contact);
  }

  #mute(feed: Feed<Tie>): void {
    feed.from.mention({ type: 'mute', handle: feed.handle });
    this.#detach(feed);
  }

  #detach(feed: Feed<Tie>): void {
    feed.from.inflows.delete(feed.handle);
    feed.contact.feeds.splice(feed.contact.feeds.indexOf(feed), 1);
  }

  #forget(contact: Known): void {
    this.#endOutflows(contact, false);
    contact.best = undefined;
    this.#byId.delete(contact.id);
    this.near.delete(contact);
  }

  /** Follows the best feed, drops the spare ones, and tells the followers. */
  #review(contact: Known, isRerouted = false): void {
    const nowMs = this.#clock.nowMs();
    const earlier = contact.best;
    const best = (contact.best = contact.findBest());
    if (best === undefined) {
      if (earlier === undefined) return;
      contact.expiresMs = nowMs + (earlier.from.isFeeder ? GRACE_MS.served : GRACE_MS.plain);
      this.strayed.push(contact);
      return this.#endOutflows(contact, false);
    }
    contact.expiresMs = Infinity;
    if (contact.feeds.length > 1) {
      for (const feed of contact.feeds.filter((each) => each !== best && isOptional(each))) this.#mute(feed);
    }
    if (best === earlier && best.report === contact.report && !isRerouted) return;
    if (best.report.stance !== contact.report.stance) this.near.add(contact);
    if (best.report !== contact.report) contact.take(best.report, nowMs);
    if (best.hops >= MAX_HOPS) return this.#endOutflows(contact, false);
    if (best.from.outflows.has(contact)) this.#endOutflow(contact, best.from, false);
    const isNews = contact.isNews(REPEAT_SHARE * this.#self.tolerance, nowMs);
    if (!isNews && best === earlier && !isRerouted) return;
    const isFresh = nowMs - contact.passedOnAtMs >= PASS_ON_EVERY_MS;
    if (isFresh) contact.passedOnAtMs = nowMs;
    for (const tie of contact.followers) tie.pass(contact, isFresh && isNearTo(tie, contact));
  }

  #endOutflows(contact: Known, hasLeft: boolean): void {
    for (const tie of [...contact.followers]) this.#endOutflow(contact, tie, hasLeft);
  }

  #endOutflow(contact: Known, tie: Tie, hasLeft: boolean): void {
    const message = { type: 'end', handle: tie.stopPassing(contact), hasLeft } as const;
    if (isNearTo(tie, contact)) tie.say(message);
    else tie.mention(message);
  }
}

function isOptional({ handle, from }: Feed<Tie>): boolean {
  return handle !== 0 && !from.isFeeder;
}

/** What is far from a member can wait for the next tick, which saves its leader most of its packets. */
function isNearTo({ serves, asked, contact: follower }: Tie, contact: Known): boolean {
  return serves !== 'member' || !asked || !follower || distance(follower, contact) <= asked.reach + asked.margin;
}
