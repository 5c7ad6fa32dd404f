// This peer's own player: where it is, what it shows and senses, and when each neighbour needs telling.
import type { Clock } from '../base/env.js';
import type { Input } from '../game/input.js';
import type { Point } from '../game/types.js';
import { isDue, Reporter, type Thresholds } from '../motion/reporter.js';
import type { PeerId } from '../peer/types.js';
import { distance } from '../space/geometry.js';
import { keyOf } from './contact.js';
import type { Report, Stance } from './protocol.js';
import type { Rules } from './realm.js';
import type { Tie } from './tie.js';

/** After a longer gap a move is a step from rest, and says nothing of speed. */
const LONGEST_STRIDE_MS = 600;
/** A player has stopped when two moves have failed to come, and this much more time has passed. */
const REST_SLACK_MS = 60;
const TOLERANCE_PER_NIMBUS = 1 / 250;
/** How much less a neighbour at the edge of its senses is told than one beside this player. */
const LOOSENING = 3;
const COURSE_EVERY_MS = 30;
const AVATAR_EVERY_MS = 100;

export class Self implements Point {
  readonly id: PeerId;
  readonly key: number;
  x: number;
  y: number;
  avatar: Input;
  stance: Stance;
  /** What the motion model needs to know and the avatar does not show. */
  inputs: Readonly<Record<string, number>> = {};
  readonly #clock: Clock;
  readonly #rules: Rules;
  readonly #reporter: Reporter;
  /** The reports that neighbours hold. */
  readonly #standing = new Set<Report>();
  #newest: Report | undefined;
  #thresholds!: Thresholds;
  #movedAtMs = -Infinity;
  #strideMs = 0;

  constructor(clock: Clock, rules: Rules, id: PeerId, at: Point, avatar: Input, stance: Stance) {
    this.#clock = clock;
    this.#rules = rules;
    this.id = id;
    this.key = keyOf(id);
    ({ x: this.x, y: this.y } = at);
    this.avatar = avatar;
    this.stance = stance;
    this.#reporter = new Reporter(rules.model);
    this.change({});
    this.#observe(undefined);
  }

  /** The longest of them. */
  get nimbus(): number {
    return nimbusOf(this.stance);
  }

  get tolerance(): number {
    return LOOSENING * this.#thresholds.distance;
  }

  get velocity(): Point {
    const [x = 0, y = 0] = this.#reporter.courseFor(false).terms;
    return { x, y };
  }

  move(to: Point, avatar: Input, impact: Point | undefined): void {
    const nowMs = this.#clock.nowMs();
    const gapMs = nowMs - this.#movedAtMs;
    if (gapMs > LONGEST_STRIDE_MS) this.#reporter.jump();
    else this.#strideMs = Math.max(gapMs, 0.9 * this.#strideMs);
    this.#movedAtMs = nowMs;
    ({ x: this.x, y: this.y } = to);
    this.avatar = avatar;
    this.#observe(impact);
  }

  /** Call it before the move that is a teleport. */
  leap(): void {
    this.#reporter.jump();
    this.change({ leaps: (this.stance.leaps + 1) % 128 });
  }

  change(changes: Partial<Stance>): void {
    const { tolerance, maxSilenceMs, diagonal } = this.#rules;
    this.stance = { ...this.stance, ...changes };
    // Below the rounding of positions, no course would ever be right.
    const distance = Math.max(tolerance ?? TOLERANCE_PER_NIMBUS * this.nimbus, diagonal / 2 ** 22);
    this.#thresholds = { distance, maxSilenceMs, minIntervalMs: COURSE_EVERY_MS, loosening: LOOSENING };
  }

  /** A game need not call `move` while its player stands still. */
  checkRest(nowMs: number): void {
    if (nowMs - this.#movedAtMs <= 2 * this.#strideMs + REST_SLACK_MS) return;
    this.#reporter.jump();
    this.#observe(undefined);
  }

  /** Tells those whose picture of this player is too wrong. */
  report(ties: Iterable<Tie>, nowMs: number): void {
    if (!this.#mayBeDue()) return;
    this.#standing.clear();
    for (const tie of ties) if (tie.isUp && !tie.isSilent) this.reportTo(tie, nowMs);
  }

  reportTo(tie: Tie, nowMs: number): void {
    const report = this.#reportFor(tie, nowMs);
    if (report) tie.report(report);
    this.#standing.add(report ?? tie.sent!);
  }

  /** Most neighbours hold the same few reports, so looking at those is far less work than looking at each tie. */
  #mayBeDue(): boolean {
    for (const { course, avatar, stance } of this.#standing) {
      if (stance !== this.stance || avatar !== this.avatar || isDue(this.#reporter, course, this.#thresholds, 0))
        return true;
    }
    return false;
  }

  #reportFor(tie: Tie, nowMs: number): Report | undefined {
    const { sent, contact } = tie;
    // A leader passes reports on to those who are near.
    const isAsIfNear = contact === undefined || tie.subscribedAs === 'member';
    const remoteness = isAsIfNear ? 0 : Math.min(1, distance(this, contact) / nimbusOf(contact.report.stance));
    if (sent?.stance === this.stance && !isDue(this.#reporter, sent.course, this.#thresholds, remoteness)) {
      const avatarEveryMs = AVATAR_EVERY_MS * (1 + (LOOSENING - 1) * remoteness);
      if (sent.avatar === this.avatar || nowMs - sent.course.atMs < avatarEveryMs) return undefined;
    }
    const course = this.#reporter.courseFor(remoteness < 0.5);
    const { avatar, stance } = this;
    const newest = this.#newest;
    if (newest?.course === course && newest.avatar === avatar && newest.stance === stance) return newest;
    return (this.#newest = { course, avatar, stance });
  }

  #observe(impact: Point | undefined): void {
    const inputs = this.#rules.model.inputs.map((name) => Number(this.inputs[name] ?? this.avatar.values[name] ?? 0));
    this.#reporter.observe({ atMs: this.#clock.nowMs(), x: this.x, y: this.y, inputs, ...(impact && { impact }) });
  }
}

export function nimbusOf({ nimbi }: Stance): number {
  return nimbi.length === 1 ? nimbi[0]! : Math.max(...nimbi);
}
