// The field and its jam pots. It mirrors both ways, so that every corner is as good as any other.
import type { Point } from 'playmesh';

export const WIDTH = 32;
export const HEIGHT = 18;
export const MAX_PLAYERS = 4;

export interface Site extends Readonly<Point> {
  /** From 1 to 3. A larger pot breeds faster and takes more jellies to capture. */
  readonly size: number;
}

function mirrored(left: readonly [Site, Site], middle: Site): Site[] {
  return [...left, middle, ...left.toReversed().map((site) => ({ ...site, x: WIDTH - site.x }))];
}

const TOP = mirrored(
  [
    { x: 3.4, y: 3.4, size: 2 },
    { x: 10, y: 2.6, size: 1 },
  ],
  { x: WIDTH / 2, y: 3.2, size: 2 },
);
const MIDDLE = mirrored(
  [
    { x: 4.4, y: HEIGHT / 2, size: 1 },
    { x: 10.2, y: HEIGHT / 2, size: 1 },
  ],
  { x: WIDTH / 2, y: HEIGHT / 2, size: 3 },
);

/** Three rows of five, like the keys that stand for them. */
export const SITES: readonly Site[] = [...TOP, ...MIDDLE, ...TOP.map((site) => ({ ...site, y: HEIGHT - site.y }))];

/** The pot that each seat starts with. The first two are opposite. */
export const HOMES: readonly number[] = [10, 4, 0, 14];

export function radiusOf({ size }: Site): number {
  return 0.6 + 0.2 * size;
}

export function fullGuardOf({ size }: Site): number {
  return 10 * size;
}

/** Engines agree on `Math.sqrt`, but not on `Math.hypot`. */
export function length(x: number, y: number): number {
  return Math.sqrt(x * x + y * y);
}
