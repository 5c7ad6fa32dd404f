// The ground of the battlefield, which never changes: mown grass, flowers, and bare earth round each pot.
import type { Point } from 'playmesh';
import { at, box, type Brush, oval, scatter, TURN } from '../../shared/draw/brush.js';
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

function drawPlant(brush: Brush, growth: number): void {
  if (growth < 0.2) {
    for (let petal = 0; petal < 5; petal++) {
      oval(brush, '#ffffff', 0.1 * Math.cos((petal * TURN) / 5), 0.1 * Math.sin((petal * TURN) / 5), 0.07);
    }
    oval(brush, '#ffc43d', 0, 0, 0.06);
  } else if (growth < 0.6) {
    for (const dx of [-0.1, 0, 0.1]) oval(brush, '#7fc672', dx, dx === 0 ? -0.04 : 0, 0.05, dx === 0 ? 0.16 : 0.11);
  }
}
