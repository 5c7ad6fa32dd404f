import { expect, test } from 'vitest';
import { LAYOUTS, touchingCells } from '../../test/support/layouts.js';
import { distance } from './geometry.js';
import { cellOf, encloses } from './voronoi.js';

const MAP = { width: 400, height: 400 };

const areaOf = (corners) =>
  corners.reduce((sum, a, at) => sum + a.x * corners.at(at - 1).y - corners.at(at - 1).x * a.y, 0) / -2;

test.each(Object.entries(LAYOUTS))('cells touch as a brute-force oracle says: %s', (_, sites) => {
  for (const site of sites) {
    const corners = cellOf(site, sites, MAP);
    const touching = sites.filter((other) => other !== site && encloses(other, site, corners));
    expect(touching).toEqual(touchingCells(site, sites, MAP));
  }
});

test.each(Object.entries(LAYOUTS))('cells fill the map: %s', (_, sites) => {
  const distinct = sites.filter((site, at) => sites.findIndex((other) => distance(site, other) === 0) === at);
  const area = distinct.reduce((sum, site) => sum + areaOf(cellOf(site, sites, MAP)), 0);
  expect(area).toBeCloseTo(MAP.width * MAP.height, 3);
});
