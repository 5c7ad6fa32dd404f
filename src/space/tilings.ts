// The three regular tilings of the plane.
import type { Point } from '../game/types.js';
import { distance, leastOf } from './geometry.js';

export const SHAPES = ['square', 'hexagon', 'triangle'] as const;
export type Shape = (typeof SHAPES)[number];

export interface Tiling {
  /** From a tile's centre to its corners. */
  readonly radius: number;
  /** The centre of the tile that holds a point. It is the same for all of them, and so names the tile. */
  centreOf(point: Readonly<Point>): Point;
  cornersOf(centre: Readonly<Point>): Point[];
}

const ROOT_3 = Math.sqrt(3);

/** Whatever its shape, a tile has the area of a square whose side is `size`. */
export function tilingOf(shape: Shape, size: number): Tiling {
  return { square: squares, hexagon: hexagons, triangle: triangles }[shape](size);
}

function squares(side: number): Tiling {
  const centre = (value: number): number => (Math.floor(value / side) + 0.5) * side;
  return {
    radius: side / Math.SQRT2,
    centreOf: ({ x, y }) => ({ x: centre(x), y: centre(y) }),
    cornersOf: (at) => round(at, side / 2, side / 2, [-1, -1], [1, -1], [1, 1], [-1, 1]),
  };
}

/** A hexagon is the Voronoi cell of its centre, which lies in the row above the point or in the one below. */
function hexagons(size: number): Tiling {
  const radius = size / Math.sqrt(1.5 * ROOT_3);
  const [width, rowHeight] = [ROOT_3 * radius, 1.5 * radius];
  const nearestIn = (row: number, x: number): Point => {
    const shift = (row & 1) / 2;
    return { x: (Math.round(x / width - shift) + shift) * width, y: row * rowHeight };
  };
  return {
    radius,
    centreOf(point) {
      const row = Math.floor(point.y / rowHeight);
      return leastOf([nearestIn(row, point.x), nearestIn(row + 1, point.x)], (centre) => distance(centre, point))!;
    },
    cornersOf: (at) => round(at, width / 2, radius / 2, [0, -2], [1, -1], [1, 1], [0, 2], [-1, 1], [-1, -1]),
  };
}

/** Slanted, the tiling is one of squares that are each cut along a diagonal. */
function triangles(size: number): Tiling {
  const side = (2 * size) / Math.sqrt(ROOT_3);
  const height = (side * ROOT_3) / 2;
  return {
    radius: side / ROOT_3,
    centreOf({ x, y }) {
      const [u, v] = [x / side - y / height / 2, y / height];
      const [column, row] = [Math.floor(u), Math.floor(v)];
      const inset = u - column + (v - row) < 1 ? 1 / 3 : 2 / 3;
      return { x: (column + inset + (row + inset) / 2) * side, y: (row + inset) * height };
    },
    cornersOf(at) {
      const way = at.y / height - Math.floor(at.y / height) < 0.5 ? 1 : -1;
      return round(at, side / 2, (way * height) / 3, [-1, -1], [1, -1], [0, 2]);
    },
  };
}

function round(centre: Readonly<Point>, dx: number, dy: number, ...steps: [number, number][]): Point[] {
  return steps.map(([across, down]) => ({ x: centre.x + across * dx, y: centre.y + down * dy }));
}
