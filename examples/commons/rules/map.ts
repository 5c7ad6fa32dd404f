// The commons, in metres: a plaza, a grid of lanes, and trees and rocks between them. Every peer computes the same map.
import type { Point } from 'playmesh';

export const SIZE = 960;
export const PLAZA = { x: SIZE / 2, y: SIZE / 2, radius: 11 };
export const LANE_SPACING = 48;
export const LANE_WIDTH = 5;
/** Each plot holds at most one obstacle, well inside it, so a mover need only look at the plot that it is in. */
export const PLOT = 8;
/** The side of a block, and of the cells that blocks stand on. */
export const BLOCK = 2;

export interface Cell {
  readonly column: number;
  readonly row: number;
}

export function cellOf({ x, y }: Point): Cell {
  return { column: Math.floor(x / BLOCK), row: Math.floor(y / BLOCK) };
}

export interface Obstacle extends Readonly<Point> {
  readonly kind: 'tree' | 'rock' | 'fountain';
  readonly radius: number;
}

export const FOUNTAIN: Obstacle = { kind: 'fountain', x: PLAZA.x, y: PLAZA.y, radius: 2.2 };

const PLANTED_SHARE = 0.55;

export function obstacleIn(column: number, row: number): Obstacle | undefined {
  const dice = (which: number): number => noise(column, row, which);
  if (dice(0) > PLANTED_SHARE) return undefined;
  const x = (column + 0.3 + 0.4 * dice(1)) * PLOT;
  const y = (row + 0.3 + 0.4 * dice(2)) * PLOT;
  const radius = 0.8 + 0.6 * dice(3);
  return isLawn(x, y, radius) ? { kind: dice(4) < 0.7 ? 'tree' : 'rock', x, y, radius } : undefined;
}

/** Whether a circle is clear of the lanes and the plaza. */
export function isLawn(x: number, y: number, radius: number): boolean {
  const isOnLane = Math.min(toLane(x), toLane(y)) < LANE_WIDTH / 2 + radius;
  return !isOnLane && Math.hypot(x - PLAZA.x, y - PLAZA.y) >= PLAZA.radius + radius;
}

/** The only obstacle that a mover at this point can touch. */
export function obstacleNear({ x, y }: Point): Obstacle | undefined {
  if (Math.hypot(x - PLAZA.x, y - PLAZA.y) < 2 * FOUNTAIN.radius) return FOUNTAIN;
  return obstacleIn(Math.floor(x / PLOT), Math.floor(y / PLOT));
}

/** In [0, 1), from whole numbers only, so that every engine agrees. */
export function noise(column: number, row: number, which: number): number {
  let hash = Math.imul(column, 0x27d4eb2f) ^ Math.imul(row, 0x165667b1) ^ Math.imul(which + 1, 0x9e3779b1);
  hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}

function toLane(coordinate: number): number {
  return Math.abs(coordinate - LANE_SPACING * Math.round(coordinate / LANE_SPACING));
}
