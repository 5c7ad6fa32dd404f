// Awkward ways to place players on a map of 400 by 400, and an oracle for their Voronoi neighbours.
import { Random } from '../../src/base/random.js';

const times = (count, place) => Array.from({ length: count }, (_, at) => place(at));
const random = new Random().seed(7);
// Whole points at a distance of 65 from the origin, so that they are on one circle exactly.
const ON_CIRCLE = [
  [65, 0],
  [60, 25],
  [39, 52],
].flatMap(([x, y]) => [
  [x, y],
  [-y, x],
  [-x, -y],
  [y, -x],
]);

export const LAYOUTS = {
  'one player': [{ x: 10, y: 10 }],
  'two, far apart': [
    { x: 0, y: 0 },
    { x: 400, y: 400 },
  ],
  three: [
    { x: 100, y: 100 },
    { x: 150, y: 120 },
    { x: 390, y: 20 },
  ],
  scattered: times(16, () => ({ x: random.below(400), y: random.below(400) })),
  collinear: times(10, (at) => ({ x: 20 + 37 * at, y: 200 })),
  'on a diagonal': times(10, (at) => ({ x: 44 * at, y: 44 * at })),
  'on one circle': ON_CIRCLE.map(([x, y]) => ({ x: 200 + x, y: 200 + y })),
  'on a grid': times(16, (at) => ({ x: 50 + 90 * (at % 4), y: 50 + 90 * (at >> 2) })),
  'on the same spots': times(10, (at) => ({ x: at < 6 ? 100 : 300, y: 100 })),
  'on the edge': times(
    12,
    (at) =>
      [
        { x: 130 * (at >> 2), y: 0 },
        { x: 400, y: 130 * (at >> 2) },
        { x: 400 - 130 * (at >> 2), y: 400 },
        { x: 0, y: 400 - 130 * (at >> 2) },
      ][at % 4],
  ),
};

/** Two cells touch if some point of the two sites' bisector is on the map, and no nearer to any third site. */
export function touchingCells(site, sites, { width, height }) {
  return sites.filter((other) => {
    if (other === site) return false;
    const middle = { x: (site.x + other.x) / 2, y: (site.y + other.y) / 2 };
    const along = { x: site.y - other.y, y: other.x - site.x };
    if (along.x === 0 && along.y === 0) return true;
    let [from, to] = [-Infinity, Infinity];
    // Keeps the part of the bisector where a·x + b·y ≤ c.
    const keep = (a, b, c) => {
      const [slope, room] = [a * along.x + b * along.y, c - a * middle.x - b * middle.y];
      if (slope > 0) to = Math.min(to, room / slope);
      else if (slope < 0) from = Math.max(from, room / slope);
      else if (room < 0) to = -Infinity;
    };
    for (const [a, b, c] of [
      [-1, 0, 0],
      [1, 0, width],
      [0, -1, 0],
      [0, 1, height],
    ])
      keep(a, b, c);
    for (const { x, y } of sites) keep(2 * (x - site.x), 2 * (y - site.y), x * x + y * y - site.x ** 2 - site.y ** 2);
    return from <= to + 1e-9;
  });
}
