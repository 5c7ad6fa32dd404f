// One other player that this peer keeps track of, and the feeds by which its reports come.
import type { Point } from '../game/types.js';
import { Reckoner } from '../motion/reckoner.js';
import type { Course, Kinematics, MotionModel } from '../motion/types.js';
import type { PeerId } from '../peer/types.js';
import { distance } from '../space/geometry.js';
import type { Report } from './protocol.js';
import type { Rules } from './realm.js';

/** With the longest silence added, it must stay below the oldest age that a report can state. */
const REPEAT_FOR_MS = 25_000;

/** A tie, as far as contacts are concerned. */
export interface Source {
  readonly peer: PeerId;
  readonly isSilent: boolean;
}

export interface Feed<From extends Source = Source> {
  readonly from: From;
  readonly handle: number;
  readonly contact: Contact<From>;
  /** How many peers pass the reports on; 0 if they come from the player itself. */
  hops: number;
  report: Report;
}

export class Contact<From extends Source = Source> implements Point, Kinematics {
  readonly id: PeerId;
  /** Ids are random, so a part of one serves for digests and for drawing lots. */
  readonly key: number;
  /** These are as of the last `locate`. */
  x = 0;
  y = 0;
  vx = 0;
  vy = 0;
  /** These are as of the last survey. */
  distance = Infinity;
  isEnclosing = false;
  isWanted = false;
  report: Report;
  readonly feeds: Feed<From>[] = [];
  /** The one feed that counts. Without one, the last course is followed until `expiresMs`. */
  best: Feed<From> | undefined;
  expiresMs = Infinity;
  /** The ties to which this peer passes the reports on. */
  readonly followers: From[] = [];
  passedOnAtMs = -Infinity;
  #passedOn: Report;
  readonly #rules: Rules;
  readonly #reckoner: Reckoner;

  constructor(rules: Rules, id: PeerId, report: Report, nowMs: number) {
    this.id = id;
    this.key = keyOf(id);
    this.#rules = rules;
    this.#reckoner = new Reckoner(rules.model, rules.blendMs);
    this.report = this.#passedOn = report;
    this.#reckoner.take(report.course, nowMs);
    this.locate(nowMs);
  }

  get hops(): number {
    return this.best?.hops ?? Infinity;
  }

  /** The feed with the fewest hops. Of equals it is the one in use, so that the choice is stable. */
  findBest(): Feed<From> | undefined {
    let best = this.best && !this.best.from.isSilent && this.feeds.includes(this.best) ? this.best : undefined;
    for (const feed of this.feeds) if (!feed.from.isSilent && feed.hops < (best?.hops ?? Infinity)) best = feed;
    return best;
  }

  take(report: Report, nowMs: number): void {
    this.#reckoner.take(report.course, nowMs, report.stance.leaps !== this.report.stance.leaps);
    this.report = report;
    this.locate(nowMs);
  }

  /** Whether followers need the report. One that only repeats what they have, because time has passed, they do not. */
  isNews(tolerance: number, nowMs: number): boolean {
    const { model, maxSilenceMs } = this.#rules;
    const [{ course, avatar, stance }, earlier] = [this.report, this.#passedOn];
    const gapAt = (atMs: number): number => gapBetween(model, course, earlier.course, atMs);
    const isRepeat =
      avatar === earlier.avatar &&
      stance === earlier.stance &&
      nowMs - earlier.course.atMs < REPEAT_FOR_MS &&
      gapAt(nowMs) <= tolerance &&
      gapAt(nowMs + maxSilenceMs) <= tolerance;
    if (!isRepeat) this.#passedOn = this.report;
    return !isRepeat;
  }

  locate(nowMs: number): void {
    this.#reckoner.at(nowMs, this);
    this.x = Math.max(0, Math.min(this.#rules.width, this.x));
    this.y = Math.max(0, Math.min(this.#rules.height, this.y));
  }
}

export function keyOf(id: PeerId): number {
  return parseInt(id.slice(0, 7), 16);
}

/** How far apart two courses put a player. */
export function gapBetween(model: MotionModel, a: Course, b: Course, atMs: number): number {
  const [first, second] = [
    { x: 0, y: 0, vx: 0, vy: 0 },
    { x: 0, y: 0, vx: 0, vy: 0 },
  ];
  model.predict(a, atMs, first);
  model.predict(b, atMs, second);
  return distance(first, second);
}
