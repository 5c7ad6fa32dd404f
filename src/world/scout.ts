// Discovery. In VON, the neighbours whose cells lie on the edge of a peer's range tell it who comes near. Here the peer
// asks them in turn, with a digest of whom it knows. That keeps no state, and mends whatever was missed before.
import type { Random } from '../base/random.js';
import { math } from '../game/math/index.js';
import type { Point } from '../game/types.js';
import { distance, leastOf } from '../space/geometry.js';
import type { Feed } from './contact.js';
import { type Contacts, type Known, MAX_PLAIN_FEEDS } from './contacts.js';
import { outlookOf, wants } from './outlook.js';
import { MAX_DIGEST, MAX_OFFERS_PER_ASK, type Said } from './protocol.js';
import { nimbusOf } from './self.js';
import type { Tie } from './tie.js';
import type { Ties } from './ties.js';
import type { View } from './view.js';

/** The edge is swept once in the time that a usual player needs to cross the margin, within these bounds. */
const USUAL_SLOWNESS = 1.6;
const SWEEP_MS = { least: 600, most: 3000 };
/** One neighbour is taken to know the edge for an angle within these bounds, by how far it looks itself. */
const STEP = { least: Math.PI / 10, most: Math.PI / 2.4 };
/** Every tie is asked now and then, for what happens inside the range and beyond it. */
const ROUND_MS = 1000;
const ENCLOSING_WEIGHT = 6;
const LEAST_GAP_MS = 250;
const MAX_STRAYS_PER_TICK = 2;
/** Of an entry of a digest. */
const HOPS_MASK = 0b111;

export class Scout {
  /** Whether this peer follows so many that it takes no more. */
  isFull = false;
  /** While a leader tells of everyone, asking is only a check on it. */
  isServed = false;
  /** Whether answers are to be marked as such, for a peer that must know when it has heard all. */
  wantsAnswers = true;
  readonly #view: View;
  readonly #ties: Ties;
  readonly #contacts: Contacts;
  readonly #random: Random;
  #angle: number;
  #sweepDueMs = 0;
  #roundDueMs = 0;

  constructor(view: View, ties: Ties, contacts: Contacts, random: Random) {
    this.#view = view;
    this.#ties = ties;
    this.#contacts = contacts;
    this.#random = random;
    this.#angle = 2 * Math.PI * random.next();
  }

  tick(nowMs: number): void {
    const strays = this.#contacts.strayed.splice(0).filter(({ best, isWanted }) => !best && isWanted);
    for (const stray of strays.slice(0, MAX_STRAYS_PER_TICK)) this.ask(this.#nearestTo(stray, nowMs), nowMs);
    this.#sweepDueMs = Math.max(this.#sweepDueMs, nowMs - SWEEP_MS.most);
    while (nowMs >= this.#sweepDueMs) this.#sweep(nowMs);
    if (nowMs < this.#roundDueMs) return;
    this.#roundDueMs = nowMs + ROUND_MS;
    const urgency = (tie: Tie): number =>
      (nowMs - Math.max(tie.askedAtMs, tie.sinceMs - ROUND_MS)) * (tie.contact!.isEnclosing ? ENCLOSING_WEIGHT : 1);
    this.ask(
      leastOf(this.#ties.all(), (tie) => (tie.isUsable ? -urgency(tie) : Infinity)),
      nowMs,
    );
  }

  /** For a range that has just grown. */
  sweepNow(): void {
    this.#sweepDueMs = -Infinity;
  }

  ask(tie: Tie | undefined, nowMs: number, leastGapMs = LEAST_GAP_MS): void {
    if (!tie?.isUp || nowMs - tie.askedAtMs < leastGapMs || tie.isCongested) return;
    const { reach, margin, watch, corners } = this.#view;
    const salt = this.#random.below(0x10000);
    const digest: number[] = [];
    for (const { key, best, isWanted, distance } of this.#contacts.near) {
      // One that is newer than the last survey has no distance yet.
      if (best && best.from !== tie && (isWanted || distance === Infinity))
        digest.push(tagOf(key, salt) | hopsToBeat(best));
    }
    digest.length = Math.min(digest.length, MAX_DIGEST);
    const room = this.isFull ? 0 : Math.max(0, Math.min(MAX_OFFERS_PER_ASK, MAX_PLAIN_FEEDS - tie.inflows.size));
    tie.askedAtMs = nowMs;
    tie.say({ type: 'ask', reach, margin, watch, corners, salt, digest, room, wantsAnswer: this.wantsAnswers });
  }

  answer(tie: Tie, ask: Said<'ask'>, nowMs: number): void {
    tie.asked = ask;
    tie.contact?.locate(nowMs);
    const outlook = outlookOf(tie);
    if (outlook) {
      const hopsByTag = new Map(ask.digest.map((entry) => [entry & ~HOPS_MASK, entry & HOPS_MASK]));
      const news: Known[] = [];
      for (const contact of this.#contacts.near) {
        if (contact.hops + 1 >= (hopsByTag.get(tagOf(contact.key, ask.salt)) ?? Infinity)) continue;
        if (wants(outlook, contact) && this.#contacts.mayOffer(contact, tie)) news.push(contact);
      }
      if (news.length > ask.room) news.sort((a, b) => distance(outlook, a) - distance(outlook, b));
      for (const contact of news.slice(0, ask.room)) tie.offer(contact, nowMs);
    }
    if (ask.wantsAnswer && outlook) tie.say({ type: 'answered' });
  }

  /** Tells of a player that has appeared in the midst of others' ranges, where no sweep would soon find it. */
  announce(contact: Known, nowMs: number): void {
    for (const tie of this.#ties.all()) {
      if (!tie.isUsable || !this.#contacts.mayOffer(contact, tie)) continue;
      const { x, y, report } = tie.contact!;
      const guess = { x, y, stance: report.stance, reach: this.#view.reach, margin: 0, watch: 0, corners: [] };
      if (wants(outlookOf(tie) ?? guess, contact)) tie.offer(contact, nowMs);
    }
  }

  /** The tie nearest to a point on the edge is the boundary neighbour whose cell holds that point. */
  #sweep(nowMs: number): void {
    const { x, y, reach, marginMs } = this.#view;
    const tie = this.#nearestTo({ x: x + reach * math.cos(this.#angle), y: y + reach * math.sin(this.#angle) }, nowMs);
    const theirReach = tie ? (tie.asked?.reach ?? nimbusOf(tie.contact!.report.stance)) : reach;
    const step = Math.max(STEP.least, STEP.most * Math.min(1, theirReach / reach));
    const sweepMs = Math.max(
      SWEEP_MS.least,
      Math.min(SWEEP_MS.most, this.isServed ? Infinity : USUAL_SLOWNESS * marginMs),
    );
    this.#angle = (this.#angle + step) % (2 * Math.PI);
    this.#sweepDueMs += (sweepMs * step) / (2 * Math.PI);
    if (tie && nowMs - tie.askedAtMs > sweepMs / 2) this.ask(tie, nowMs);
  }

  /** Of those about as near, the one that was asked longest ago. */
  #nearestTo(point: Point, nowMs: number): Tie | undefined {
    const restedness = ({ askedAtMs }: Tie): number => Math.min(1, (nowMs - askedAtMs) / (2 * SWEEP_MS.most));
    const { margin } = this.#view;
    return leastOf(this.#ties.all(), (tie) =>
      tie.isUsable ? distance(tie.contact!, point) - margin * restedness(tie) : Infinity,
    );
  }
}

/** What a leader tells of is not worth a second feed. */
function hopsToBeat({ from, hops }: Feed<Tie>): number {
  return from.subscribedAs === 'none' ? hops : 0;
}

/** Thirteen bits, above three for the hops. Two that collide under one salt do not under the next. */
function tagOf(key: number, salt: number): number {
  return (Math.imul(key ^ Math.imul(salt, 0x85ebca6b), 0x9e3779b1 + 2 * salt) >>> 19) << 3;
}
