// A peer's survey of its surroundings: its Voronoi cell, how far it can afford to look, and whom it still needs.
import type { Point } from '../game/types.js';
import { distance } from '../space/geometry.js';
import { cellOf, encloses, radiusOf } from '../space/voronoi.js';
import type { Contacts, Known } from './contacts.js';
import { KEEP, type Outlook, rangeOf, wants } from './outlook.js';
import { MAX_CORNERS, type Stance } from './protocol.js';
import type { Rules } from './realm.js';
import type { Self } from './self.js';

/** The margin is what two players cover in this time, within these shares of the range. */
const LEAD_SECONDS = 0.3;
const MARGIN = { least: 0.12, most: 0.4 };
/** Each survey lets a shrunken reach grow by this much, since nothing is known of those further out. */
const GROWTH = 1.08;
/** Far contacts are looked at only so often. */
const THOROUGH_EVERY_MS = 750;
const LEAST_REACH = 1 / 200;
/** More than any cell has, unless many players stand on one spot. */
const MAX_ENCLOSING = 24;

export class View implements Outlook {
  reach: number;
  margin: number;
  watch = 0;
  corners: readonly Point[] = [];
  /** How fast another player may be coming nearer, in units a second. */
  closingSpeed = 0;
  /** How many contacts are within the whole nimbus, and how many are wanted. */
  sensedCount = 0;
  wantedCount = 0;
  nearest: Known | undefined;
  readonly #rules: Rules;
  readonly #self: Self;
  readonly #contacts: Contacts;
  #thoroughDueMs = -Infinity;

  constructor(rules: Rules, self: Self, contacts: Contacts) {
    this.#rules = rules;
    this.#self = self;
    this.#contacts = contacts;
    this.reach = self.nimbus;
    this.margin = MARGIN.least * this.reach;
  }

  get x(): number {
    return this.#self.x;
  }

  get y(): number {
    return this.#self.y;
  }

  get stance(): Stance {
    return this.#self.stance;
  }

  /** The least time in which a player crosses the margin. */
  get marginMs(): number {
    return (1000 * this.margin) / this.closingSpeed;
  }

  /** `capacity` is how many players this peer is to follow by its own means. */
  survey(nowMs: number, capacity: number): void {
    const self = this.#self;
    const contacts = this.#contacts;
    const isThorough = nowMs >= this.#thoroughDueMs;
    const seen = [...(isThorough ? contacts.all() : contacts.near)];
    const sensed: number[] = [];
    let fastest = 0;
    this.nearest = undefined;
    for (const contact of seen) {
      contact.locate(nowMs);
      contact.distance = distance(self, contact);
      if (contact.distance <= rangeOf(self.stance, contact.report.stance)) sensed.push(contact.distance);
      if (contact.best && contact.distance < (this.nearest?.distance ?? Infinity)) this.nearest = contact;
      fastest = Math.max(fastest, contact.vx * contact.vx + contact.vy * contact.vy);
    }
    if (isThorough) {
      this.sensedCount = sensed.length;
      this.#thoroughDueMs = nowMs + THOROUGH_EVERY_MS;
    }
    this.closingSpeed = distance(self.velocity, { x: 0, y: 0 }) + Math.sqrt(fastest);
    this.#fitReach(sensed, capacity);
    this.#findCell(seen);
    this.#sort(seen, nowMs);
  }

  /** Forgets the crowd, as after a teleport or a change of nimbus. */
  reset(): void {
    this.reach = this.#self.nimbus;
    this.#thoroughDueMs = -Infinity;
  }

  /** Sorts contacts into those that are wanted, those that are kept anyway, and those that are let go. */
  #sort(seen: readonly Known[], nowMs: number): void {
    const contacts = this.#contacts;
    const farthest = Math.max(this.reach, 2 * radiusOf(this.#self, this.corners)) + KEEP * this.margin;
    const nearby = farthest + (this.closingSpeed * THOROUGH_EVERY_MS) / 1000;
    this.wantedCount = 0;
    for (const contact of seen) {
      const { best, report, distance } = contact;
      contact.isWanted = (distance <= farthest || report.stance.post !== undefined) && wants(this, contact, KEEP);
      const isServed = best !== undefined && best.hops > 0 && best.from.isFeeder;
      if (contact.isWanted) this.wantedCount++;
      if (isServed && distance > nearby && !report.stance.post) contacts.near.delete(contact);
      else contacts.near.add(contact);
      if (nowMs >= contact.expiresMs || (best && best.hops > 0 && !isServed && !contact.isWanted))
        contacts.release(contact);
    }
  }

  #fitReach(sensed: number[], capacity: number): void {
    const { nimbus } = this.#self;
    const limit = sensed.length > capacity ? Float64Array.from(sensed).sort()[capacity - 1]! : nimbus;
    this.reach = Math.min(nimbus, Math.max(LEAST_REACH * nimbus, Math.min(limit, GROWTH * this.reach)));
    this.margin = Math.max(
      MARGIN.least * this.reach,
      Math.min(MARGIN.most * this.reach, LEAD_SECONDS * this.closingSpeed),
    );
  }

  #findCell(seen: readonly Known[]): void {
    const live = seen.filter(({ best }) => best);
    // Those that enclosed it last time make the cell small at once, and then the rest are too far to matter.
    const likely = live.filter(({ isEnclosing }) => isEnclosing);
    const corners = cellOf(this.#self, [...likely, ...live], this.#rules);
    const span = 2.001 * radiusOf(this.#self, corners);
    const enclosing = live.filter((contact) => contact.distance <= span && encloses(contact, this.#self, corners));
    // Among many on one spot, each takes those whose keys are nearest to its own, which keeps them all connected.
    const lot = ({ key }: Known): number => Math.abs(key - this.#self.key);
    if (enclosing.length > MAX_ENCLOSING) enclosing.sort((a, b) => b.distance - a.distance || lot(a) - lot(b));
    for (const contact of seen) contact.isEnclosing = false;
    for (const contact of enclosing.slice(0, MAX_ENCLOSING)) contact.isEnclosing = true;
    this.corners = corners.slice(0, MAX_CORNERS);
  }
}
