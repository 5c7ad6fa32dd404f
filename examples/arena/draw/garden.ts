// The lawn, the fog that lies on whatever the eye cannot see, the hedges, and the small map.
import type { Point } from 'playmesh';
import { at, box, type Brush, oval, scatter } from '../../shared/draw/brush.js';
import { drawPlant } from '../../shared/draw/plants.js';
import { FLAVORS } from '../../shared/flavors.js';
import { castRay, HEDGES, HEIGHT, WIDTH } from '../rules/map.js';
import { SIGHT_RANGE } from '../rules/sight.js';
import type { Scene } from './scenes.js';

const FOG = '#141f5cb8';
const CORNERS = HEDGES.flatMap(([left, top, right, bottom]) =>
  [left, right].flatMap((x) => [top, bottom].map((y) => ({ x, y }))),
);

export function drawLawn(brush: Brush): void {
  box(brush, '#a9e09a', [0, 0, WIDTH, HEIGHT]);
  for (let y = 0; y < HEIGHT; y += 2) {
    for (let x = 0; x < WIDTH; x += 2) {
      if ((x + y) % 4 === 0) box(brush, '#a1db92', [x, y, 2, 2]);
      const seed = x * 31 + y * 7;
      at(brush, x + 0.2 + 1.6 * scatter(seed), y + 0.2 + 1.6 * scatter(seed + 1), () =>
        drawPlant(brush, scatter(seed + 2)),
      );
    }
  }
  oval(brush, '#f0dfb0', WIDTH / 2, HEIGHT / 2, 2.1);
}

/** Cuts what is seen out of the fog: a polygon, found by rays that pass just either side of each hedge's corners. */
export function drawFog(brush: Brush, eye: Point): void {
  const angles = CORNERS.map(({ x, y }) => Math.atan2(y - eye.y, x - eye.x)).flatMap((to) => [to - 1e-4, to + 1e-4]);
  const seen = new Path2D();
  for (const angle of angles.sort((a, b) => a - b)) {
    const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
    const reach = Math.min(castRay(eye, dx, dy), WIDTH + HEIGHT);
    seen.lineTo(eye.x + dx * reach, eye.y + dy * reach);
  }
  const light = brush.createRadialGradient(eye.x, eye.y, SIGHT_RANGE - 2, eye.x, eye.y, SIGHT_RANGE + 0.3);
  light.addColorStop(0, '#000000');
  light.addColorStop(1, '#00000000');
  box(brush, FOG, [0, 0, WIDTH, HEIGHT]);
  Object.assign(brush, { globalCompositeOperation: 'destination-out', fillStyle: light }).fill(seen);
}

/** All sides first and then all tops, so that hedges that touch grow into one. */
export function drawHedges(brush: Brush): void {
  for (const [color, drop] of [
    ['#1f5f4d', 0.08],
    ['#3b9464', -0.12],
  ] as const) {
    for (const [left, top, right, bottom] of HEDGES) {
      box(brush, color, [left - 0.06, top - 0.06 + drop, right - left + 0.12, bottom - top + 0.12], 0.12);
    }
  }
  for (const [left, top, right, bottom] of HEDGES) {
    for (let y = top; y < bottom; y++) {
      for (let x = left; x < right; x++) {
        const seed = x * 13 + y * 29;
        oval(brush, '#4fab72', x + 0.3 + 0.4 * scatter(seed), y + 0.22 + 0.3 * scatter(seed + 1), 0.24, 0.17);
        if (scatter(seed + 2) < 0.3) oval(brush, '#ffd3e0', x + 0.2 + 0.6 * scatter(seed + 3), y + 0.5, 0.07);
      }
    }
  }
}

export function drawJam(brush: Brush, { x, y }: Point, clock: number): void {
  oval(brush, '#2b235025', x, y + 0.35, 0.36, 0.12);
  at(brush, x, y - 0.05 + 0.06 * Math.sin(clock / 14), () => {
    box(brush, '#d6336c', [-0.3, -0.26, 0.6, 0.6], 0.16);
    box(brush, '#fffaf0', [-0.33, -0.38, 0.66, 0.18], 0.07);
    box(brush, '#fffaf0', [-0.05, -0.1, 0.1, 0.32], 0.03);
    box(brush, '#fffaf0', [-0.16, 0.01, 0.32, 0.1], 0.03);
  });
}

/** The sensor reaches beyond the screen, and this is where that shows. */
export function drawMap(brush: Brush, { fighters, own }: Scene): void {
  brush.setTransform(brush.canvas.width / WIDTH, 0, 0, brush.canvas.height / HEIGHT, 0, 0);
  brush.clearRect(0, 0, WIDTH, HEIGHT);
  for (const [left, top, right, bottom] of HEDGES) box(brush, '#4fab72', [left, top, right - left, bottom - top]);
  for (const fighter of fighters.filter(({ row }) => row.health > 0)) {
    if (fighter === own) oval(brush, '#ffffff', fighter.x, fighter.y, 1.3);
    oval(brush, FLAVORS[fighter.id]!.color, fighter.x, fighter.y, 0.9);
  }
}
