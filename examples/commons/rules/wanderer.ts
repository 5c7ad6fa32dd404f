// A stand-in for a player's thumb: it makes for one place after another, rests, and is careless about trees.
import type { Point } from 'playmesh';
import type { Body } from './body.js';
import { PLAZA } from './map.js';

const EIGHTH_TURN = Math.PI / 4;

export class Wanderer {
  readonly #body: Body;
  readonly #range: number;
  readonly #random: () => number;
  #goal: Point;
  #stick: Point = { x: 0, y: 0 };
  #holdSeconds = 0;

  /** Its goals lie within `range` of the plaza. */
  constructor(body: Body, range: number, random: () => number) {
    this.#body = body;
    this.#range = range;
    this.#random = random;
    this.#goal = placeWithin(range, random);
  }

  advance(seconds: number): void {
    this.#holdSeconds -= seconds;
    if (this.#holdSeconds <= 0) this.#decide();
    this.#body.advance(this.#stick, seconds);
  }

  #decide(): void {
    const [body, random] = [this.#body, this.#random];
    const [dx, dy] = [this.#goal.x - body.x, this.#goal.y - body.y];
    if (Math.hypot(dx, dy) < (body.isDriving ? 10 : 4) || random() < 0.03) return this.#rest();
    const angle = Math.atan2(dy, dx) + 1.6 * (random() - 0.5);
    // Like keys half of the time, and like a stick otherwise.
    const [way, push] = random() < 0.5 ? [EIGHTH_TURN * Math.round(angle / EIGHTH_TURN), 1] : [angle, 0.4 + random()];
    this.#stick = { x: push * Math.cos(way), y: push * Math.sin(way) };
    this.#holdSeconds = 0.3 + 1.3 * random();
  }

  #rest(): void {
    this.#goal = placeWithin(this.#range, this.#random);
    this.#stick = { x: 0, y: 0 };
    this.#holdSeconds = 2.5 * this.#random();
    this.#body.isDriving = this.#random() < 0.5;
  }
}

export function placeWithin(range: number, random: () => number): Point {
  const [angle, distance] = [2 * Math.PI * random(), range * Math.sqrt(random())];
  return { x: PLAZA.x + distance * Math.cos(angle), y: PLAZA.y + distance * Math.sin(angle) };
}
