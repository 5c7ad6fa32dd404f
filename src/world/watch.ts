// What a peer can notice of cheating. Nobody's position can be verified, but a player can be too fast for the rules, and a
// leader can tell a story that the players themselves do not.
import type { Point } from '../game/types.js';
import type { Course } from '../motion/types.js';
import { distance } from '../space/geometry.js';
import { type Contact, type Feed, gapBetween } from './contact.js';
import type { Rules } from './realm.js';
import type { Self } from './self.js';
import type { Tie } from './tie.js';
import type { Suspicion } from './types.js';

/** For uneven frames and clocks: how far a player may get ahead of the limit, and how much too fast it may always be. */
const LEASH_SECONDS = 0.6;
const SPEED_SLACK = 1.05;
/** An honest course that is much too fast comes of one uneven frame, and is corrected sooner than this. */
const WILD_COURSE_MS = 1500;
/** A leader's word may lag a player's own by this much. */
const LAG_SECONDS = 0.5;
const LIE_MS = 2000;
/** One player could tell two stories itself. */
const LIES_TO_BLAME = 2;
/** By then an honest leader has dropped another whose lies it was passing on. */
const MISLED_MS = 4000;
const REPORT_EVERY_MS = 5000;

/** A point that follows a player as fast as the rules allow. */
interface Leash extends Point {
  course: Course;
  leaps: number;
}

export class Watch {
  readonly #rules: Rules;
  readonly #self: Self;
  readonly #suspect: (suspicion: Suspicion) => void;
  readonly #leashes = new WeakMap<Tie, Leash>();
  readonly #reportedAtMs = new WeakMap<Tie, number>();
  /** For each leader, since when it has been wrong about a player. */
  readonly #doubts = new WeakMap<Tie, WeakMap<Contact, number>>();
  readonly #misleadsSinceMs = new WeakMap<Tie, number>();

  constructor(rules: Rules, self: Self, suspect: (suspicion: Suspicion) => void) {
    this.#rules = rules;
    this.#self = self;
    this.#suspect = suspect;
  }

  /** After each of the other end's own reports, and now and then between them. */
  checkSpeed(tie: Tie, nowMs: number): void {
    const { maxSpeed } = this.#rules;
    const report = maxSpeed < Infinity && tie.inflows.get(0)?.report;
    if (!report) return;
    const { course, stance } = report;
    const leash = this.#leashes.get(tie) ?? { x: course.x, y: course.y, course, leaps: stance.leaps };
    const [vx = 0, vy = 0] = course.terms;
    const heardMs = tie.connection.link.lastHeardMs - course.atMs;
    const isWild = heardMs > WILD_COURSE_MS && vx * vx + vy * vy > (1.5 * maxSpeed) ** 2;
    const gap = distance(leash, course);
    const behind = Math.max(0, gap - (SPEED_SLACK * maxSpeed * Math.max(0, course.atMs - leash.course.atMs)) / 1000);
    // Time spent standing still does not pay for a leap.
    const leapt = stance.leaps === leash.leaps ? 0 : gapBetween(this.#rules.model, leash.course, course, course.atMs);
    const isBroken = Math.max(behind, leapt) > LEASH_SECONDS * maxSpeed;
    const share = isBroken || behind === 0 ? 0 : behind / gap;
    const [x, y] = [course.x + share * (leash.x - course.x), course.y + share * (leash.y - course.y)];
    this.#leashes.set(tie, { x, y, course, leaps: stance.leaps });
    if (isBroken || isWild) this.#report(tie, stance.leaps === leash.leaps ? 'speed' : 'teleport', nowMs);
  }

  /**
   * Compares a leader's word with what the players say themselves. A doubt begins only with what the leader has at first
   * hand, since the rest may be another's lies. It outlasts that, since a liar is soon left by those whom it misplaces.
   */
  isLying(leader: Tie, nowMs: number): boolean {
    const doubts = this.#doubts.get(leader) ?? new WeakMap<Contact, number>();
    this.#doubts.set(leader, doubts);
    let lies = 0;
    for (const feed of leader.inflows.values()) {
      const { contact } = feed;
      const sinceMs = doubts.get(contact);
      if (contact.best?.hops !== 0 || !this.#differ(feed, contact.best, nowMs)) doubts.delete(contact);
      else if (sinceMs !== undefined) lies += Number(nowMs - sinceMs >= LIE_MS);
      else if (feed.hops === 1) doubts.set(contact, nowMs);
    }
    if (lies >= LIES_TO_BLAME) this.#report(leader, 'forgery', nowMs);
    return lies >= LIES_TO_BLAME;
  }

  /** Whether a leader keeps being wrong about most players who speak for themselves, be it through another's lies. */
  misleads(leader: Tie, nowMs: number): boolean {
    let [right, wrong] = [0, 0];
    for (const feed of leader.inflows.values()) {
      const own = feed.contact.best;
      if (feed.hops === 0 || own?.hops !== 0) continue;
      if (this.#differ(feed, own, nowMs)) wrong++;
      else right++;
    }
    if (wrong < LIES_TO_BLAME || wrong <= right) this.#misleadsSinceMs.delete(leader);
    else if (!this.#misleadsSinceMs.has(leader)) this.#misleadsSinceMs.set(leader, nowMs);
    return nowMs - (this.#misleadsSinceMs.get(leader) ?? nowMs) >= MISLED_MS;
  }

  #differ(told: Feed, own: Feed, nowMs: number): boolean {
    const { vx, vy } = own.contact;
    const allowed = 2 * this.#self.tolerance + 2 * LAG_SECONDS * Math.sqrt(vx * vx + vy * vy);
    return gapBetween(this.#rules.model, told.report.course, own.report.course, nowMs) > allowed;
  }

  #report(tie: Tie, reason: Suspicion['reason'], nowMs: number): void {
    if (nowMs - (this.#reportedAtMs.get(tie) ?? -Infinity) < REPORT_EVERY_MS) return;
    this.#reportedAtMs.set(tie, nowMs);
    this.#suspect({ peer: tie.peer, reason });
  }
}
