// One cell of a Voronoi diagram: the part of a map that is nearer to one site than to any other.
//
// A peer needs only its own cell. Cutting the map by each bisector gives that in linear time, and unlike a triangulation
// it has no special case for sites that are collinear, on one circle or on one spot.
import type { Point } from '../game/types.js';
import { distance, type Size } from './geometry.js';

/** Of a distance. It lets cells that meet in a single point count as touching, despite rounding. */
const TOLERANCE = 1e-9;

/** The corners, in order round the cell. Sites on one spot share a cell. */
export function cellOf(site: Readonly<Point>, others: Iterable<Readonly<Point>>, { width, height }: Size): Point[] {
  let corners: Point[] = [
    { x: 0, y: 0 },
    { x: width, y: 0 },
    { x: width, y: height },
    { x: 0, y: height },
  ];
  let radius = radiusOf(site, corners);
  for (const other of others) {
    if (distance(site, other) > 2 * radius) continue;
    const kept = cut(corners, site, other);
    if (kept !== corners) radius = radiusOf(site, (corners = kept));
  }
  return corners;
}

/** Whether the cell of `other` touches this one of `site`, or would if `other` were `slack` nearer. */
export function encloses(
  other: Readonly<Point>,
  site: Readonly<Point>,
  corners: readonly Readonly<Point>[],
  slack = 0,
): boolean {
  for (const corner of corners) {
    if (distance(other, corner) <= distance(site, corner) * (1 + TOLERANCE) + slack) return true;
  }
  return false;
}

export function radiusOf(site: Readonly<Point>, corners: readonly Readonly<Point>[]): number {
  let radius = 0;
  for (const corner of corners) radius = Math.max(radius, distance(site, corner));
  return radius;
}

/** What is left on the side of `site`; `corners` itself if that is all of it. */
function cut(corners: Point[], site: Readonly<Point>, other: Readonly<Point>): Point[] {
  const dx = other.x - site.x;
  const dy = other.y - site.y;
  const beyond = ({ x, y }: Point): number => (x - site.x - dx / 2) * dx + (y - site.y - dy / 2) * dy;
  if (!corners.some((corner) => beyond(corner) > 0)) return corners;
  const kept: Point[] = [];
  let from = corners.at(-1)!;
  for (const to of corners) {
    const [before, after] = [beyond(from), beyond(to)];
    if (before * after < 0) {
      const share = before / (before - after);
      kept.push({ x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) });
    }
    if (after <= 0) kept.push(to);
    from = to;
  }
  return kept;
}
