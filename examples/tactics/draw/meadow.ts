// The ground of the battlefield, which never changes: mown grass, flowers, and bare earth round each pot.
import type { Point } from 'playmesh';
import { at, box, type Brush, oval, scatter } from '../../shared/draw/brush.js';
import { drawPlant } from '../../shared/draw/plants.js';
import type { Area } from '../../shared/draw/viewport.js';

export function drawMeadow(brush: Brush, { left, top, right, bottom }: Area, pots: readonly Point[]): void {
  box(brush, '#a9e09a', [left, top, right - left, bottom - top]);
  const tiles: Point[] = [];
  for (let y = Math.floor(top / 2) * 2; y < bottom; y += 2) {
    for (let x = Math.floor(left / 2) * 2; x < right; x += 2) tiles.push({ x, y });
  }
  for (const { x, y } of tiles) if ((x + y) % 4 === 0) box(brush, '#a1db92', [x, y, 2, 2]);
  for (const { x, y } of tiles) {
    const seed = x * 31 + y * 7;
    at(brush, x + 2 * scatter(seed), y + 2 * scatter(seed + 1), () => drawPlant(brush, scatter(seed + 2)));
  }
  for (const { x, y } of pots) {
    oval(brush, '#8fce80', x, y + 0.08, 2.05);
    oval(brush, '#f0dfb0', x, y, 1.95);
  }
}
