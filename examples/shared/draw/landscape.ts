// The sky, hills and turf behind the games that are seen from the side.
import { at, box, type Brush, oval, polygon, scatter } from './brush.js';
import type { Theme } from './themes.js';
import type { Area } from './viewport.js';

const CORNER = 0.3;
const HORIZON_Y = 15;

export function drawLandscape(brush: Brush, theme: Theme, area: Area): void {
  drawSky(brush, theme, area);
  theme.hills.forEach((color, layer) => drawHills(brush, color, layer, area));
}

function drawSky(brush: Brush, theme: Theme, { left, top, right, bottom }: Area): void {
  const gradient = brush.createLinearGradient(0, 0, 0, HORIZON_Y);
  theme.sky.forEach((color, index) => gradient.addColorStop(index, color));
  brush.fillStyle = gradient;
  brush.fillRect(left, top, right - left, bottom - top);
  for (let star = 0; theme.isNight && star < 90; star++) {
    const [x, y] = [left + scatter(star) * (right - left), top + scatter(star + 0.5) * (11 - top)];
    oval(brush, '#ffffffb0', x, y, 0.025 + 0.04 * scatter(star + 0.2));
  }
  for (const radius of [2.3, 1.7]) oval(brush, `${theme.sun}26`, 23.5, 2.8, radius);
  oval(brush, theme.sun, 23.5, 2.8, 1.15);

  for (let cloud = 0; cloud < 7; cloud++) {
    const size = 0.7 + 0.5 * scatter(cloud + 9);
    at(brush, cloud * 6.1 - 4, 1.8 + 5 * scatter(cloud + 3), () => {
      brush.scale(size, size);
      brush.fillStyle = theme.cloud;
      brush.beginPath();
      brush.roundRect(-1.7, -0.4, 3.4, 0.8, 0.4);
      brush.roundRect(-1.1, -1.1, 1.5, 1.5, 0.75);
      brush.roundRect(0, -0.8, 1.1, 1.1, 0.55);
      brush.fill();
    });
  }
}

function drawHills(brush: Brush, color: string, layer: number, { left, right, bottom }: Area): void {
  const heightAt = (x: number): number =>
    10.5 + 3 * layer + 1.5 * Math.sin(x * 0.27 + layer * 2.4) + 0.6 * Math.sin(x * 0.63 + layer);
  const ridge: [number, number][] = [];
  for (let x = left; x < right + 0.25; x += 0.25) ridge.push([x, heightAt(x)]);
  polygon(brush, color, [left, bottom], ...ridge, [right, bottom]);
  for (let x = Math.floor(left); x < right; x++) {
    if (scatter(x + layer * 50) > 0.3) continue;
    const y = heightAt(x);
    box(brush, color, [x - 0.07, y - 0.6, 0.14, 0.8]);
    oval(brush, color, x, y - 0.9, 0.42, 0.6);
  }
}

/** One tile, with its top left corner at the origin. */
export function drawGround(
  brush: Brush,
  theme: Theme,
  seed: number,
  hasNeighbor: (dx: number, dy: number) => boolean,
): void {
  const corner = (dx: number, dy: number): number => (hasNeighbor(dx, 0) || hasNeighbor(0, dy) ? 0 : CORNER);
  const [topLeft, topRight] = [corner(-1, -1), corner(1, -1)];
  box(brush, theme.soil, [0, 0, 1, 1], [topLeft, topRight, corner(1, 1), corner(-1, 1)]);
  if (scatter(seed) < 0.6) oval(brush, theme.pebble, 0.25 + 0.5 * scatter(seed + 1), 0.68, 0.13, 0.09);
  if (hasNeighbor(0, -1)) return;

  for (const x of [1 / 6, 3 / 6, 5 / 6]) oval(brush, theme.pebble, x, 0.34, 1 / 6);
  for (const x of [1 / 6, 3 / 6, 5 / 6]) oval(brush, theme.turf, x, 0.26, 1 / 6);
  box(brush, theme.turf, [0, 0, 1, 0.27], [topLeft * 0.7, topRight * 0.7, 0, 0]);
  const x = 0.25 + 0.5 * scatter(seed + 2);
  const growth = scatter(seed + 3);
  if (growth < 0.22) {
    box(brush, theme.turf, [x - 0.025, -0.3, 0.05, 0.32]);
    for (let petal = 0; petal < 5; petal++) {
      oval(brush, theme.flower, x + 0.09 * Math.cos(petal * 1.257), -0.34 + 0.09 * Math.sin(petal * 1.257), 0.065);
    }
    oval(brush, '#ffc43d', x, -0.34, 0.055);
  } else if (growth < 0.5) {
    for (const dx of [-0.09, 0, 0.09]) oval(brush, theme.turf, x + dx, 0, 0.06, dx === 0 ? 0.22 : 0.14);
  }
}
