// What a level is, and the questions that the rules ask of one. Lengths are in tiles, and y grows downwards.
import type { Point } from 'playmesh';

export const COLUMNS = 32;
export const ROWS = 18;
export const WATER_Y = 17;

export const GROUND = '#';
/** Can be jumped through from below. */
export const PLANK = '=';
export const SPIKES = '^';
export const SPRING = '!';
const AIR = '.';

/** Something that goes to and fro for ever. */
export interface Mover {
  readonly from: Point;
  readonly to: Point;
  readonly periodTicks: number;
}

export const PLATFORM_WIDTH = 3;
export const SAW_RADIUS = 0.6;

export interface LevelPlan {
  readonly name: string;
  /** Besides the tiles above: S is the start, C a checkpoint, G the goal and * a gem. */
  readonly map: readonly string[];
  /** Placed by the middle of their top edge. */
  readonly platforms: readonly Mover[];
  readonly saws: readonly Mover[];
}

/** Each point is the middle of its tile's floor. */
export interface Level extends LevelPlan {
  readonly start: Point;
  readonly goal: Point;
  readonly checkpoints: readonly Point[];
  readonly gems: readonly Point[];
}

export function buildLevel(plan: LevelPlan): Level {
  const find = (letter: string): Point[] =>
    plan.map.flatMap((line, row) =>
      line.split('').flatMap((tile, column) => (tile === letter ? [{ x: column + 0.5, y: row + 1 }] : [])),
    );
  return { ...plan, start: find('S')[0]!, goal: find('G')[0]!, checkpoints: find('C'), gems: find('*') };
}

/** The sides of a level are walls. Above and below it there is only air. */
export function tileAt(level: Level, x: number, y: number): string {
  if (x < 0 || x >= COLUMNS) return GROUND;
  return y < 0 || y >= ROWS ? AIR : level.map[Math.floor(y)]!.charAt(Math.floor(x));
}

/** A function of the clock alone, so movers need no state. Plain arithmetic, which every engine rounds alike. */
export function moverAt({ from, to, periodTicks }: Mover, clock: number): Point {
  const along = 1 - Math.abs((2 * (clock % periodTicks)) / periodTicks - 1);
  const eased = along * along * (3 - 2 * along);
  return { x: from.x + (to.x - from.x) * eased, y: from.y + (to.y - from.y) * eased };
}
