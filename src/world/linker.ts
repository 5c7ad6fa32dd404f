// Which ties a peer has. A dial costs as much as minutes of reports and a page can make only so many, so it dials those
// who will stay near longest, before they are in range, and drops late. Neighbours pass on the reports of the rest.
import { TokenBucket } from '../base/token-bucket.js';
import type { Point } from '../game/types.js';
import type { PeerId } from '../peer/types.js';
import { distance, leastOf } from '../space/geometry.js';
import type { Contacts, Known } from './contacts.js';
import type { Self } from './self.js';
import type { Tie } from './tie.js';
import type { Ties } from './ties.js';
import type { View } from './view.js';

/**
 * Dials a second, and in a burst: those that only make things better, those without which players would be missed, and
 * those to leaders, on the way to one's place, or of a peer that is nearly cut off.
 */
const COMFORT = [0.15, 10] as const;
const NEED = [1.25, 10] as const;
const VITAL = [0.7, 24] as const;
const VITAL_MS = 1000;
const MAX_DIALLING = 4;
/** A call that has had no answer by now is probably to a peer that has crashed, so others are made beside it. */
const ANSWER_MS = 1000;
/** With fewer ties in range than this many and this share of the rest, some contacts have no common neighbour. */
const COVER = { ties: 8, share: 0.2 };
/** With fewer than this, it takes only a few to crash or run off, and nobody is left to name others. */
const LEAST_TIES = 6;
const DROP_AFTER_MS = 4000;
const NEWCOMER_MS = 3000;
const LONGEST_STAY_SECONDS = 60;
const ENCLOSING_WEIGHT = 3;
/** For a contact that no neighbour is known to have a link to, so that dialling it may take the hub. */
const STRANGER_WEIGHT = 0.02;

export class Linker {
  /** Set while a leader serves this peer, which then needs few ties of its own. */
  isServed = false;
  /** Without the hub, only a neighbour's neighbour can be dialled. */
  hasHub = true;
  maxLinks: number;
  #reviewedAtMs = -Infinity;
  readonly #self: Self;
  readonly #view: View;
  readonly #ties: Ties;
  readonly #contacts: Contacts;
  readonly #comfort = new TokenBucket(...COMFORT);
  readonly #vital = new TokenBucket(...VITAL);
  readonly #need = new TokenBucket(...NEED);

  constructor(self: Self, view: View, ties: Ties, contacts: Contacts, maxLinks: number) {
    this.#self = self;
    this.#view = view;
    this.#ties = ties;
    this.#contacts = contacts;
    this.maxLinks = maxLinks;
  }

  /** A link exists a moment before it is known to be a tie, and a moment after it was one. */
  get maxTies(): number {
    return this.maxLinks - Math.ceil(this.maxLinks / 12);
  }

  /** For a tie that this peer cannot do without. Call it again for as long as that is so. */
  dial(peer: PeerId, nowMs: number): Tie | undefined {
    const tie = this.#dialWithin(this.#vital, peer, nowMs);
    if (tie) tie.vitalUntilMs = nowMs + VITAL_MS;
    return tie;
  }

  /** For a peer that has asked to be dialled. */
  welcome(peer: PeerId, nowMs: number): void {
    this.#dialWithin(this.#need, peer, nowMs);
  }

  /** If no neighbour is known to have a link to the peer, the one nearest to it is the likeliest. */
  connect(peer: PeerId): Tie | undefined {
    const contact = this.#contacts.find(peer);
    const gapTo = (tie: Tie): number => (tie.isUsable && contact ? distance(tie.contact!, contact) : Infinity);
    const introducer = contact?.hops === 1 ? contact.best!.from : leastOf(this.#ties.all(), gapTo);
    return this.#ties.ensure(peer, introducer?.peer);
  }

  makeRoom(): void {
    this.#trimTo(this.maxTies - 1);
    this.#ties.trimTo(this.maxTies + Math.floor((this.maxLinks - this.maxTies) / 3) - 1);
  }

  /** After each survey. A peer that is still on its way to its place dials only the nearest that it knows. */
  review(nowMs: number, hasArrived: boolean): void {
    this.#reviewedAtMs = nowMs;
    let dialling = 0;
    let inRange = 0;
    for (const tie of this.#ties.all()) {
      this.#reviewNeed(tie, nowMs);
      if (!tie.connection.line && nowMs - tie.sinceMs > ANSWER_MS) continue;
      if (!tie.isUp) dialling++;
      if (!tie.isUp || (tie.isUsable && tie.contact!.isWanted)) inRange++;
    }
    this.#trimTo(this.maxTies);
    const { nearest, wantedCount } = this.#view;
    if (!hasArrived && nearest && dialling < 2) this.dial(nearest.id, nowMs);
    if (!hasArrived) return;
    const cover = Math.min(wantedCount, COVER.ties + (this.isServed ? 0 : COVER.share * wantedCount), this.maxTies - 2);
    for (; dialling < MAX_DIALLING && this.#dialBest(nowMs, inRange, cover); dialling++) inRange++;
  }

  #dialWithin(budget: TokenBucket, peer: PeerId, nowMs: number): Tie | undefined {
    const known = this.#ties.find(peer);
    return known || this.#ties.isShunned(peer, nowMs) || !budget.take(1, nowMs) ? known : this.connect(peer);
  }

  #dialBest(nowMs: number, inRange: number, cover: number): boolean {
    const lacksCover = inRange < cover;
    const velocity = this.#self.velocity;
    const isCandidate = ({ id, hops, isWanted, isEnclosing, report }: Known): boolean =>
      isWanted &&
      hops > 0 &&
      (this.hasHub ? hops < Infinity : hops === 1) &&
      (isEnclosing || (!report.stance.post && (lacksCover || !this.isServed))) &&
      !this.#ties.find(id) &&
      !this.#ties.isShunned(id, nowMs);
    const best = leastOf(this.#contacts.near, (each) =>
      isCandidate(each) ? -this.#worthOf(each, velocity) : Infinity,
    );
    if (best === undefined) return false;
    if (this.#ties.size >= this.maxTies - 1 && !lacksCover) {
      const worst = this.#worst();
      if (worst && this.#keepOf(worst) > this.#keepOfContact(best) / 2) return false;
    }
    const budgets = [this.#comfort];
    if (lacksCover) budgets.push(this.#need);
    if (lacksCover && inRange < LEAST_TIES) budgets.push(this.#vital);
    return budgets.some((budget) => budget.take(1, nowMs)) && this.connect(best.id) !== undefined;
  }

  #worthOf(contact: Known, velocity: Point): number {
    const { reach, margin } = this.#view;
    const stay = staySeconds(this.#self, velocity, contact, Math.max(reach + margin, 1.5 * contact.distance));
    return stay * (contact.hops === 1 ? 1 : STRANGER_WEIGHT) * this.#keepOfContact(contact);
  }

  #keepOfContact({ distance, isEnclosing }: Known): number {
    return isEnclosing ? ENCLOSING_WEIGHT : 1 / (1 + (distance / this.#view.reach) ** 2);
  }

  /** How much a tie is worth keeping. */
  #keepOf(tie: Tie): number {
    if (tie.isSilent) return -1;
    if (tie.subscribedAs !== 'none' || tie.serves !== 'none' || tie.vitalUntilMs > this.#reviewedAtMs)
      return 2 * ENCLOSING_WEIGHT;
    const contact = tie.contact ?? this.#contacts.find(tie.peer);
    // A stranger, or one that has only just asked its way, is probably a newcomer that has nobody else.
    if (contact === undefined || (tie.isNew && tie.asked?.wantsAnswer !== false && !contact.isWanted)) return 1;
    return this.#keepOfContact(contact) * (tie.isNeededHere || tie.isNeededThere ? 1 : 0.1);
  }

  #worst(): Tie | undefined {
    return leastOf(this.#ties.all(), (tie) => this.#keepOf(tie));
  }

  #trimTo(count: number): void {
    while (this.#ties.size > count) this.#ties.drop(this.#worst()!);
  }

  #reviewNeed(tie: Tie, nowMs: number): void {
    if (!tie.isUp || tie.isSilent) return;
    tie.isNew &&= nowMs - tie.sinceMs < NEWCOMER_MS;
    if (tie.contact?.isWanted || tie.isFeeder || tie.vitalUntilMs > nowMs) tie.neededHereAtMs = nowMs;
    const isNeeded = nowMs - tie.neededHereAtMs < DROP_AFTER_MS;
    if (!isNeeded && !tie.isNeededThere) return this.#ties.drop(tie);
    if (isNeeded !== tie.isNeededHere) tie.mention({ type: 'need', isNeeded });
    tie.isNeededHere = isNeeded;
  }
}

/** How long until a contact is further than `range`, if both keep their velocities. */
function staySeconds(self: Point, velocity: Point, contact: Known, range: number): number {
  const [x, y] = [contact.x - self.x, contact.y - self.y];
  const [vx, vy] = [contact.vx - velocity.x, contact.vy - velocity.y];
  const [speedSquared, approach] = [vx * vx + vy * vy, x * vx + y * vy];
  const root = Math.sqrt(Math.max(0, approach * approach + speedSquared * (range * range - x * x - y * y)));
  return speedSquared > 0 ? Math.min(LONGEST_STAY_SECONDS, (root - approach) / speedSquared) : LONGEST_STAY_SECONDS;
}
