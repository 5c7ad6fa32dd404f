// The garden: its hedges and landmarks, and what rays and jellies do when they meet a hedge.
import type { Point } from 'playmesh';

export const WIDTH = 32;
export const HEIGHT = 24;

export type Box = readonly [left: number, top: number, right: number, bottom: number];

/** The north-west quarter. The other three mirror it. */
const QUARTER: readonly Box[] = [
  [3, 3, 7, 4],
  [3, 4, 4, 6],
  [10, 0, 11, 3],
  [9, 6, 11, 8],
  [0, 9, 3, 10],
  [6, 9, 7, 12],
  [14, 4, 16, 5],
  [13, 9, 14, 10],
];

const BORDER: readonly Box[] = [
  [-1, -1, WIDTH + 1, 0],
  [-1, 0, 0, HEIGHT],
  [WIDTH, 0, WIDTH + 1, HEIGHT],
  [-1, HEIGHT, WIDTH + 1, HEIGHT + 1],
];

export const HEDGES: readonly Box[] = QUARTER.flatMap(([left, top, right, bottom]): Box[] => [
  [left, top, right, bottom],
  [WIDTH - right, top, WIDTH - left, bottom],
  [left, HEIGHT - bottom, right, HEIGHT - top],
  [WIDTH - right, HEIGHT - bottom, WIDTH - left, HEIGHT - top],
]).concat(BORDER);

export const SPAWNS: readonly Point[] = [...mirrored(1.5, 1.5), ...mirrored(12.5, 1.5), ...mirrored(1.5, 10.5)];
export const JAM_SPOTS: readonly Point[] = [...mirrored(5.5, 5.5), { x: WIDTH / 2, y: HEIGHT / 2 }];

function mirrored(x: number, y: number): Point[] {
  return [x, WIDTH - x].flatMap((eachX) => [y, HEIGHT - y].map((eachY) => ({ x: eachX, y: eachY })));
}

/** `Math.sqrt` gives the same bits in every engine, which `Math.hypot` does not. */
export function lengthOf(x: number, y: number): number {
  return Math.sqrt(x * x + y * y);
}

export function distance(a: Point, b: Point): number {
  return lengthOf(b.x - a.x, b.y - a.y);
}

/** How many times (dx, dy) a ray goes before it meets a hedge. */
export function castRay({ x, y }: Point, dx: number, dy: number): number {
  // A ray exactly along an edge would divide 0 by 0, and slip between two hedges that touch.
  dx ||= Number.EPSILON;
  dy ||= Number.EPSILON;
  let nearest = Infinity;
  for (const [left, top, right, bottom] of HEDGES) {
    const [x1, x2, y1, y2] = [(left - x) / dx, (right - x) / dx, (top - y) / dy, (bottom - y) / dy];
    const enters = Math.max(Math.min(x1, x2), Math.min(y1, y2));
    const leaves = Math.min(Math.max(x1, x2), Math.max(y1, y2));
    if (enters >= 0 && enters <= leaves) nearest = Math.min(nearest, enters);
  }
  return nearest;
}

export function isClear(from: Point, to: Point): boolean {
  return castRay(from, to.x - from.x, to.y - from.y) >= 1;
}

/** Moves a circle out of the hedges by the shortest way, so that it slides along them and round their corners. */
export function pushOut(circle: Point, radius: number): void {
  for (const [left, top, right, bottom] of HEDGES) {
    const dx = circle.x - Math.max(left, Math.min(right, circle.x));
    const dy = circle.y - Math.max(top, Math.min(bottom, circle.y));
    const gap = lengthOf(dx, dy);
    if (gap === 0 || gap >= radius) continue;
    circle.x += (dx * (radius - gap)) / gap;
    circle.y += (dy * (radius - gap)) / gap;
  }
}
