// The overlay as this peer sees it: Voronoi cells, links, and where its neighbours truly were. commons.css has the key.
import type { Point } from 'playmesh';
import { type Brush, oval, polygon } from '../../shared/draw/brush.js';
import type { Mesh } from './scenes.js';

const COLORS = { cell: '#ffffff70', enclosing: '#7df9e6', other: '#9db8ff90', predicted: '#ffffff', actual: '#ffc43d' };

/** `pixel` is the size of one, in metres. */
export function drawMesh(brush: Brush, { info, paths }: Mesh, self: Point, pixel: number): void {
  const fill = (color: string, cell: readonly Point[]): void =>
    polygon(brush, color, ...cell.map(({ x, y }) => [x, y] as const));
  const stroke = (color: string, widthPx: number, points: readonly Point[], dashesPx: number[] = []): void => {
    brush.beginPath();
    for (const { x, y } of points) brush.lineTo(x, y);
    brush.strokeStyle = color;
    brush.lineWidth = widthPx * pixel;
    brush.setLineDash(dashesPx.map((length) => length * pixel));
    brush.stroke();
  };
  brush.lineJoin = 'round';

  fill('#7df9e650', info.cell);
  for (const { cell, enclosing } of [{ cell: info.cell, enclosing: false }, ...info.contacts]) {
    if (enclosing) fill('#7df9e618', cell);
    stroke(COLORS.cell, 1, [...cell, ...cell.slice(0, 1)]);
  }
  for (const contact of info.contacts) {
    const color = contact.enclosing ? COLORS.enclosing : COLORS.other;
    stroke(color, contact.enclosing ? 2 : 1.25, [self, contact], contact.hops > 0 ? [4, 5] : []);
    // The overlay knows more players than are sensed: those just out of sight, and those in cloaks.
    oval(brush, color, contact.x, contact.y, 4 * pixel);
  }
  for (const { actual, predicted } of paths) {
    stroke(COLORS.predicted, 2, predicted);
    for (const { x, y } of actual) oval(brush, COLORS.actual, x, y, 2.5 * pixel);
  }
}
