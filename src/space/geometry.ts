// Points in the plane.
import type { Point } from '../game/types.js';

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Circle extends Point {
  readonly radius: number;
}

export function distance(a: Readonly<Point>, b: Readonly<Point>): number {
  const dx = a.x - b.x;
  const dy = a.y - b.y;
  return Math.sqrt(dx * dx + dy * dy);
}

/** The first of those that cost least. What costs Infinity is never chosen. */
export function leastOf<Item>(items: Iterable<Item>, costOf: (item: Item) => number): Item | undefined {
  let least: Item | undefined;
  let leastCost = Infinity;
  for (const item of items) {
    const cost = costOf(item);
    if (cost >= leastCost) continue;
    least = item;
    leastCost = cost;
  }
  return least;
}
