// How a jelly walks, drives and bounces. Each peer runs this for its own jelly only; the others learn the result.
import type { Point } from 'playmesh';
import { BLOCK, type Cell, cellOf, obstacleNear, SIZE } from './map.js';

/** What a motion model is told of a body, beside its position. */
export const INPUTS = ['heading', 'steer', 'push', 'kart'] as const;

const KART_SPEED = 16;
const WALK_SPEED = 5;
const RADIUS = { walking: 0.5, driving: 0.8 };
/** Of the speed towards a surface, the share that comes back. */
const BOUNCE = { walking: 0, driving: 0.7 };
/** Slower than this, a touch is no impact. */
const MIN_IMPACT_SPEED = 1.5;
const MAX_STEP_SECONDS = 1 / 120;

/** How quickly each speed nears its goal, a second. Tyres that grip slowly make a kart drift. */
const RATES = { feet: 9, engine: 1.1, brakes: 2, tyres: 4 };
/** In radians a second. */
const KART_TURN = 2.6;

export class Body implements Point {
  x: number;
  y: number;
  vx = 0;
  vy = 0;
  heading = 0;
  isDriving = false;
  /** The way that the surface faces, if something was hit in the last `advance`. */
  impact: Point | undefined;
  /** Left out by one who knows of no blocks. */
  isBlock: ((cell: Cell) => boolean) | undefined;
  /** The angle from the heading to the way that the player pushes, and how hard that is, from 0 to 1. */
  #steer = 0;
  #push = 0;

  constructor({ x, y }: Point) {
    this.x = x;
    this.y = y;
  }

  /** In the order of `INPUTS`. */
  get inputs(): number[] {
    return [this.heading, this.#steer, this.#push, Number(this.isDriving)];
  }

  /** `stick` is the way to go, on foot or in a kart. */
  advance(stick: Point, seconds: number): void {
    this.impact = undefined;
    this.#push = Math.min(1, Math.hypot(stick.x, stick.y));
    const steps = Math.ceil(seconds / MAX_STEP_SECONDS);
    for (let step = 0; step < steps; step++) this.#step(Math.atan2(stick.y, stick.x), seconds / steps);
  }

  #step(wanted: number, seconds: number): void {
    this.#steer = this.#push > 0 ? shortWay(wanted - this.heading) : 0;
    if (this.isDriving) this.#drive(seconds);
    else this.#walk(seconds);
    this.x += this.vx * seconds;
    this.y += this.vy * seconds;
    this.#collide();
  }

  #walk(seconds: number): void {
    this.heading = shortWay(this.heading + this.#steer);
    this.vx = approach(this.vx, WALK_SPEED * this.#push * Math.cos(this.heading), RATES.feet, seconds);
    this.vy = approach(this.vy, WALK_SPEED * this.#push * Math.sin(this.heading), RATES.feet, seconds);
  }

  #drive(seconds: number): void {
    const wheel = Math.max(-1, Math.min(1, 2 * this.#steer));
    this.heading = shortWay(this.heading + KART_TURN * wheel * seconds);
    const [cos, sin] = [Math.cos(this.heading), Math.sin(this.heading)];
    const rate = this.#push > 0 ? RATES.engine : RATES.brakes;
    const forward = approach(this.vx * cos + this.vy * sin, KART_SPEED * this.#push, rate, seconds);
    const sideways = approach(this.vy * cos - this.vx * sin, 0, RATES.tyres, seconds);
    this.vx = forward * cos - sideways * sin;
    this.vy = forward * sin + sideways * cos;
  }

  #collide(): void {
    const radius = RADIUS[this.isDriving ? 'driving' : 'walking'];
    if (this.x < radius) this.#bounce({ x: 1, y: 0 }, radius - this.x);
    if (this.y < radius) this.#bounce({ x: 0, y: 1 }, radius - this.y);
    if (this.x > SIZE - radius) this.#bounce({ x: -1, y: 0 }, this.x + radius - SIZE);
    if (this.y > SIZE - radius) this.#bounce({ x: 0, y: -1 }, this.y + radius - SIZE);
    if (this.isBlock) this.#collideWithBlocks(this.isBlock, radius);

    const obstacle = obstacleNear(this);
    if (!obstacle) return;
    const [dx, dy] = [this.x - obstacle.x, this.y - obstacle.y];
    const depth = radius + obstacle.radius - Math.hypot(dx, dy);
    const angle = Math.atan2(dy, dx);
    if (depth > 0) this.#bounce({ x: Math.cos(angle), y: Math.sin(angle) }, depth);
  }

  #collideWithBlocks(isBlock: (cell: Cell) => boolean, radius: number): void {
    const [first, last] = [-radius, radius].map((reach) => cellOf({ x: this.x + reach, y: this.y + reach }));
    const beyond = (coordinate: number, step: number): number =>
      coordinate - Math.max(step * BLOCK, Math.min((step + 1) * BLOCK, coordinate));
    for (let column = first!.column; column <= last!.column; column++) {
      for (let row = first!.row; row <= last!.row; row++) {
        const [dx, dy] = [beyond(this.x, column), beyond(this.y, row)];
        const gap = Math.hypot(dx, dy);
        // One on whom a block has been put can walk out of it.
        if (gap > 0 && gap < radius && isBlock({ column, row }))
          this.#bounce({ x: dx / gap, y: dy / gap }, radius - gap);
      }
    }
  }

  #bounce(normal: Point, depth: number): void {
    this.x += normal.x * depth;
    this.y += normal.y * depth;
    const closing = Math.max(0, -(this.vx * normal.x + this.vy * normal.y));
    const kick = closing * (1 + BOUNCE[this.isDriving ? 'driving' : 'walking']);
    this.vx += normal.x * kick;
    this.vy += normal.y * kick;
    if (closing > MIN_IMPACT_SPEED) this.impact = normal;
  }
}

/** It arrives in the end, so that whoever has stopped is exactly still and costs no updates. */
function approach(speed: number, goal: number, rate: number, seconds: number): number {
  const gap = (speed - goal) * Math.exp(-rate * seconds);
  return goal === 0 && Math.abs(gap) < 0.02 ? 0 : goal + gap;
}

function shortWay(angle: number): number {
  return angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));
}
