// The measures of the pitch, in metres with y pointing down, and where everything stands at kick-off.
import type { Point } from 'playmesh';

export const WIDTH = 28;
export const CEILING_Y = 0;
export const FLOOR_Y = 14;
export const GOAL_DEPTH = 2;
export const CROSSBAR_Y = FLOOR_Y - 4;
/** Where a goal's roof meets the wall. It slopes, so that nothing comes to rest on it. */
export const ROOF_Y = CROSSBAR_Y - 1;

export const BALL_RADIUS = 0.6;
export const JELLY_RADIUS = 0.7;
export const CRATE_SIZE = 0.9;

export const MAX_PLAYERS = 4;

function crateAt(x: number, storey: number): Point {
  return { x, y: FLOOR_Y - (storey + 0.5) * CRATE_SIZE };
}

/** A pyramid under the ball, and a tower in front of each goal. */
const CRATES: readonly Point[] = [
  ...[[-1, 0, 1], [-0.5, 0.5], [0]].flatMap((row, storey) => row.map((dx) => crateAt(WIDTH / 2 + dx, storey))),
  ...[3.2, WIDTH - 3.2].flatMap((x) => [0, 1, 2].map((storey) => crateAt(x, storey))),
];

/** Bodies are numbered alike in Rapier's world and in the table: a jelly for each seat, the ball, then the crates. */
export const BALL = MAX_PLAYERS;
export const KICK_OFF: readonly Point[] = [
  ...[7.5, WIDTH - 7.5, 5.3, WIDTH - 5.3].map((x) => ({ x, y: FLOOR_Y - JELLY_RADIUS })),
  { x: WIDTH / 2, y: FLOOR_Y - 3 * CRATE_SIZE - BALL_RADIUS },
  ...CRATES,
];

/** Team 0 defends the left goal. */
export function teamOf(seat: number): number {
  return seat % 2;
}

/** The way that a seat attacks, along x. */
export function forwardOf(seat: number): number {
  return teamOf(seat) === 0 ? 1 : -1;
}

/** The team that has scored if the ball is here. */
export function scorerAt({ x, y }: Point): number | undefined {
  if (y < CROSSBAR_Y) return undefined;
  if (x > WIDTH - GOAL_DEPTH + BALL_RADIUS) return 0;
  return x < GOAL_DEPTH - BALL_RADIUS ? 1 : undefined;
}
