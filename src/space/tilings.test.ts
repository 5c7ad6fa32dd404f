import { expect, test } from 'vitest';
import { Random } from '../base/random.js';
import { distance } from './geometry.js';
import { SHAPES, tilingOf } from './tilings.js';

test.each(SHAPES)('every point lies in the %s that names it, which has the area asked for', (shape) => {
  const tiling = tilingOf(shape, 30);
  const random = new Random().seed(1);
  for (let count = 0; count < 500; count++) {
    const point = { x: random.between(-100, 300), y: random.between(-100, 300) };
    const centre = tiling.centreOf(point);
    const corners = tiling.cornersOf(centre);
    // The triangles from a point to the sides add up to the polygon only if the point is inside it.
    const fan = corners.map((a, at) => {
      const b = corners.at(at - 1);
      return Math.abs((a.x - point.x) * (b.y - point.y) - (b.x - point.x) * (a.y - point.y)) / 2;
    });
    expect(fan.reduce((sum, area) => sum + area)).toBeCloseTo(900, 6);
    expect(tiling.centreOf(centre)).toEqual(centre);
    for (const corner of corners) expect(distance(corner, centre)).toBeCloseTo(tiling.radius, 9);
  }
});
