// Self-organizing Voronoi regions: each has a site, owns the players nearest to it, and follows their centre.
import type { Point } from '../../game/types.js';
import { squaredDistance } from '../../overlay/boards.js';
import type { Grouping } from './grouping.js';

const ROUNDS = 8;

function centreOf(points: readonly Point[]): Point {
  const mean = (axis: 'x' | 'y'): number => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
  return { x: mean('x'), y: mean('y') };
}

/** Two sites start at the ends of the crowd. They then follow their players, while the border keeps their loads even. */
function split(points: readonly Point[]): number[][] {
  const farthestFrom = (from: Point): Point =>
    points.reduce((best, point) => (squaredDistance(point, from) > squaredDistance(best, from) ? point : best));
  const end = farthestFrom(centreOf(points));
  const order = points.map((_, index) => index);
  const [fewest, most] = [Math.floor(0.4 * points.length), Math.ceil(0.6 * points.length)];
  let sites = [end, farthestFrom(end)];
  let regions: number[][] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const leaning = points.map((point) => squaredDistance(point, sites[0]!) - squaredDistance(point, sites[1]!));
    order.sort((a, b) => leaning[a]! - leaning[b]!);
    const border = Math.max(1, fewest, Math.min(most, points.length - 1, leaning.filter((each) => each < 0).length));
    regions = [order.slice(0, border), order.slice(border)];
    sites = regions.map((region) => centreOf(region.map((index) => points[index]!)));
  }
  return regions;
}

export const voronoiRegions: Grouping = { centreOf, split };
