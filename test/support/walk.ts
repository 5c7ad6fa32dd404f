// Players who walk between random waypoints in a simulated world, and a judge of what each of them perceives.
import { type Peer, type Point, t } from 'playmesh';
import type { Sim } from 'playmesh/sim';
import { defineWorld, joinWorld, type Realm, type World, type JoinWorldOptions } from 'playmesh/world';
import { Random } from '../../src/base/random.js';
import { distance } from '../../src/space/geometry.js';

export const STEP_MS = 100;
const SETTLED_STEPS = 10;
const GHOST_STEPS = 20;

const avatar = { colour: t.u8 };
type Avatar = typeof avatar;

export interface Walk {
  readonly seed: number;
  readonly count: number;
  readonly side: number;
  /** In units a second. */
  readonly speed: number;
  /** Keeps the waypoints within this distance of the middle. */
  readonly radius?: number;
  readonly realm?: Partial<Realm<Avatar>>;
  readonly options?: Partial<JoinWorldOptions<Avatar>>;
}

export interface Walker extends Point {
  readonly peer: Peer;
  readonly world: World<Avatar>;
  goal: Point;
  /** The last few places, newest first. */
  readonly trail: Point[];
  goneAtMs: number;
}

export interface Tally {
  pairs: number;
  aware: number;
  listed: number;
  ghosts: number;
}

export class Walkers {
  readonly all: Walker[] = [];
  readonly realm: Realm<Avatar>;
  readonly nimbus: number;
  speed: number;
  readonly #sim: Sim;
  readonly #walk: Walk;
  readonly #random: Random;
  readonly #byId = new Map<string, Walker>();

  constructor(sim: Sim, walk: Walk) {
    this.#sim = sim;
    this.#walk = walk;
    this.#random = new Random().seed(walk.seed, 0x77a1c);
    this.realm = defineWorld({ name: 'walk', width: walk.side, height: walk.side, avatar, ...walk.realm });
    this.nimbus = (walk.options?.nimbus as number | undefined) ?? 100;
    this.speed = walk.speed;
  }

  get live(): Walker[] {
    return this.all.filter(({ goneAtMs }) => goneAtMs === Infinity);
  }

  /** Each joins by the real protocol, in waves that quadruple the world, and stands still until all have. */
  async gather(progress?: (count: number) => void): Promise<void> {
    while (this.all.length < this.#walk.count) {
      const wave = Math.min(this.#walk.count - this.all.length, Math.max(1, 3 * this.all.length));
      await Promise.all(Array.from({ length: wave }, () => this.add()));
      progress?.(this.all.length);
    }
  }

  /** In the steady state of random waypoints, a leg is met in proportion to its length, and any point of it alike. */
  async add(): Promise<Walker> {
    let from: Point;
    let goal: Point;
    do [from, goal] = [this.#waypoint(), this.#waypoint()];
    while (this.#random.next() * Math.SQRT2 * (2 * (this.#walk.radius ?? 0) || this.#walk.side) > distance(from, goal));
    const at = towards(from, goal, this.#random.next() * distance(from, goal));
    const peer = await this.#sim.connect();
    const world = await joinWorld(peer, this.realm, { at, nimbus: this.nimbus, ...this.#walk.options });
    const walker = { ...at, peer, world, goal, trail: [at], goneAtMs: Infinity };
    this.all.push(walker);
    this.#byId.set(peer.id, walker);
    return walker;
  }

  crash(walker: Walker): void {
    this.#sim.crash(walker.peer);
    walker.goneAtMs = this.#sim.nowMs;
  }

  /** `look` is called just after each step, when the truth is known exactly. */
  async run(ms: number, look?: (step: number) => void): Promise<void> {
    for (let step = 1; step <= ms / STEP_MS; step++) {
      await this.#sim.sleep(STEP_MS);
      for (const walker of this.live) {
        let stride = (this.speed * STEP_MS) / 1000;
        let at: Point = walker;
        for (; distance(at, walker.goal) < stride; walker.goal = this.#waypoint()) {
          stride -= distance(at, walker.goal);
          at = walker.goal;
        }
        at = towards(at, walker.goal, stride);
        Object.assign(walker, at);
        if (walker.trail.unshift(at) > GHOST_STEPS + 1) walker.trail.pop();
        walker.world.move(at);
      }
      look?.(step);
    }
  }

  /**
   * Of the ordered pairs that have truly been in range for a second, those in which the observer lists the other within
   * `tolerance`; and of those listed, the ghosts, who have been out of range or gone for two.
   */
  judge(
    tolerance: number,
    tally: Tally = { pairs: 0, aware: 0, listed: 0, ghosts: 0 },
    settledSteps = SETTLED_STEPS,
  ): Tally {
    const { live, nimbus } = this;
    const byX = live.toSorted((a, b) => a.x - b.x);
    let first = 0;
    for (const walker of byX) {
      const listed = new Map(walker.world.neighbors().map((neighbor) => [neighbor.id, neighbor]));
      const wasInRange = (other: Walker, step: number): boolean =>
        distance(walker.trail[step] ?? walker.trail.at(-1)!, other.trail[step] ?? other.trail.at(-1)!) <= nimbus;
      while (byX[first]!.x < walker.x - nimbus) first++;
      for (let next = first; next < byX.length && byX[next]!.x <= walker.x + nimbus; next++) {
        const other = byX[next]!;
        if (other === walker || !everyStep(settledSteps, (step) => wasInRange(other, step))) continue;
        const seen = listed.get(other.peer.id);
        tally.pairs++;
        if (seen && distance(seen, other) <= tolerance) tally.aware++;
      }
      for (const id of listed.keys()) {
        const other = this.#byId.get(id)!;
        const isGone = this.#sim.nowMs - other.goneAtMs > GHOST_STEPS * STEP_MS;
        tally.listed++;
        if (isGone || everyStep(GHOST_STEPS, (step) => !wasInRange(other, step))) tally.ghosts++;
      }
    }
    return tally;
  }

  /** The share of each walker's `count` nearest that it lists within `tolerance`. */
  judgeNearest(walkers: readonly Walker[], count: number, tolerance: number): number {
    const { live } = this;
    let found = 0;
    for (const walker of walkers) {
      const listed = new Map(walker.world.neighbors().map((neighbor) => [neighbor.id, neighbor]));
      const gaps = Float64Array.from(live, (other) => distance(walker, other));
      const limit = gaps.toSorted()[count]!;
      live.forEach((other, index) => {
        const seen = gaps[index]! <= limit && listed.get(other.peer.id);
        if (seen && distance(seen, other) <= tolerance) found++;
      });
    }
    return found / (count * walkers.length);
  }

  #waypoint(): Point {
    const { side, radius = Infinity } = this.#walk;
    const half = Math.min(side / 2, radius);
    for (;;) {
      const point = { x: this.#random.between(-half, half), y: this.#random.between(-half, half) };
      if (distance(point, { x: 0, y: 0 }) <= radius) return { x: point.x + side / 2, y: point.y + side / 2 };
    }
  }
}

function towards(from: Point, to: Point, length: number): Point {
  const share = length / (distance(from, to) || 1);
  return { x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) };
}

function everyStep(last: number, holds: (step: number) => boolean): boolean {
  for (let step = 0; step <= last; step++) if (!holds(step)) return false;
  return true;
}
