// The ground and all that stands still on it.
import { at, box, type Brush, oval, TURN } from '../../shared/draw/brush.js';
import type { Area } from '../../shared/draw/viewport.js';
import {
  FOUNTAIN,
  isLawn,
  LANE_SPACING,
  LANE_WIDTH,
  noise,
  type Obstacle,
  obstacleIn,
  PLAZA,
  PLOT,
  SIZE,
} from '../rules/map.js';

const COLORS = {
  water: '#6cc3f0',
  grass: '#a8e098',
  stripe: '#9fdb90',
  tuft: '#7cc574',
  sand: '#f3e3b5',
  rim: '#e2cd94',
};
const PETALS = ['#ffffff', '#ffffff', '#ffc2d6', '#ffe27a'];
const CROWNS = [
  ['#2c7a55', '#3d9666', '#58b27a'],
  ['#38864a', '#54ab5c', '#7cc872'],
  ['#c9628c', '#f08fb4', '#ffbcd5'],
] as const;
const SHADOW = '#2b235022';

export function drawPark(brush: Brush, area: Area, seconds: number): void {
  const [left, top] = [Math.max(0, area.left), Math.max(0, area.top)];
  const [right, bottom] = [Math.min(SIZE, area.right), Math.min(SIZE, area.bottom)];
  const plots = steps(top, bottom, PLOT).flatMap((row) => steps(left, right, PLOT).map((column) => ({ column, row })));

  box(brush, COLORS.water, [area.left, area.top, area.right - area.left, area.bottom - area.top]);
  box(brush, COLORS.grass, [left, top, right - left, bottom - top]);
  for (const { column, row } of plots) drawPlot(brush, column, row);
  for (const [color, width] of [[COLORS.rim, LANE_WIDTH + 0.5] as const, [COLORS.sand, LANE_WIDTH] as const]) {
    for (const lane of steps(left, right + width, LANE_SPACING)) {
      box(brush, color, [lane * LANE_SPACING - width / 2, top, width, bottom - top]);
    }
    for (const lane of steps(top, bottom + width, LANE_SPACING)) {
      box(brush, color, [left, lane * LANE_SPACING - width / 2, right - left, width]);
    }
    oval(brush, color, PLAZA.x, PLAZA.y, PLAZA.radius + (width - LANE_WIDTH) / 2);
  }
  drawFountain(brush, seconds);
  for (const { column, row } of plots) {
    const obstacle = obstacleIn(column, row);
    if (obstacle) drawObstacle(brush, obstacle, noise(column, row, 5));
  }
}

/** The numbers of the stretches of length `size` that lie between two coordinates. */
function steps(from: number, to: number, size: number): number[] {
  const first = Math.floor(from / size);
  return Array.from({ length: Math.ceil(to / size) - first }, (_, index) => first + index);
}

function drawPlot(brush: Brush, column: number, row: number): void {
  if ((column + row) % 2 === 0) box(brush, COLORS.stripe, [column * PLOT, row * PLOT, PLOT, PLOT]);
  for (let plant = 0; plant < 3; plant++) {
    const dice = (which: number): number => noise(column, row, 10 + 3 * plant + which);
    const [x, y] = [(column + 0.1 + 0.8 * dice(0)) * PLOT, (row + 0.1 + 0.8 * dice(1)) * PLOT];
    if (!isLawn(x, y, 0.7)) continue;
    if (plant > 0) {
      for (const blade of [-1, 0, 1]) oval(brush, COLORS.tuft, x + 0.17 * blade, y, 0.06, blade === 0 ? 0.26 : 0.18);
      continue;
    }
    const petal = PETALS[Math.floor(dice(2) * PETALS.length)]!;
    oval(brush, petal, x, y, 0.32, 0.14);
    oval(brush, petal, x, y, 0.14, 0.32);
    oval(brush, '#ffb400', x, y, 0.11);
  }
}

function drawObstacle(brush: Brush, { kind, x, y, radius }: Obstacle, variety: number): void {
  at(brush, x, y, () => {
    brush.scale(radius, radius);
    oval(brush, SHADOW, 0.15, 0.35, 1.15, 0.95);
    if (kind === 'rock') {
      box(brush, '#7f7a9e', [-1, -0.9, 2, 1.85], [0.8, 1, 0.6, 0.7]);
      box(brush, '#aaa6c4', [-0.92, -0.88, 1.8, 1.45], [0.75, 0.95, 0.7, 0.6]);
      return oval(brush, '#cfcce2', -0.3, -0.42, 0.32, 0.18);
    }
    const [dark, middle, light] = CROWNS[Math.floor(variety * variety * CROWNS.length)]!;
    for (const [color, drop] of [[dark, 0.08] as const, [middle, -0.12] as const]) {
      oval(brush, color, 0, drop, 0.7);
      for (let lobe = 0; lobe < 6; lobe++) {
        const angle = TURN * (variety + lobe / 6);
        oval(brush, color, 0.62 * Math.cos(angle), drop + 0.58 * Math.sin(angle), 0.48);
      }
    }
    oval(brush, light, -0.3, -0.45, 0.3, 0.2);
    oval(brush, light, 0.35, -0.05, 0.2, 0.14);
  });
}

function drawFountain(brush: Brush, seconds: number): void {
  const { x, y, radius } = FOUNTAIN;
  oval(brush, '#ecd9a4', x, y, 0.72 * PLAZA.radius);
  oval(brush, COLORS.sand, x, y, 0.66 * PLAZA.radius);
  oval(brush, '#aaa6c4', x, y + 0.2, radius);
  oval(brush, '#e4e1f0', x, y, radius);
  oval(brush, COLORS.water, x, y, radius - 0.35);
  for (const phase of [0, 0.5]) {
    const age = (seconds / 2 + phase) % 1;
    oval(brush, `rgb(255 255 255 / ${0.5 * (1 - age)})`, x, y, age * (radius - 0.35));
  }
  oval(brush, '#ffffff', x, y, 0.35);
}
