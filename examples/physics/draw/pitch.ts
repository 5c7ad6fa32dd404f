// The pitch and what lies on it: turf, walls, goals, the ball and crates.
import type { Point } from 'playmesh';
import { at, box, type Brush, INK, oval, polygon, TURN } from '../../shared/draw/brush.js';
import { drawGround, drawLandscape } from '../../shared/draw/landscape.js';
import { THEMES } from '../../shared/draw/themes.js';
import type { Area } from '../../shared/draw/viewport.js';
import { FLAVORS } from '../../shared/flavors.js';
import { BALL_RADIUS, CRATE_SIZE, CROSSBAR_Y, FLOOR_Y, GOAL_DEPTH, ROOF_Y, WIDTH } from '../rules/arena.js';

export interface Pose extends Readonly<Point> {
  readonly angle: number;
}

const THEME = THEMES[0]!;
const MESH = 0.4;

export function drawPitch(brush: Brush, area: Area): void {
  drawLandscape(brush, THEME, area);
  drawGoal(brush, 0);
  at(brush, WIDTH, 0, () => {
    brush.scale(-1, 1);
    drawGoal(brush, 1);
  });
  const isGround = (x: number, y: number): boolean => y >= FLOOR_Y || x < 0 || x >= WIDTH;
  for (let y = Math.ceil(area.bottom); y >= Math.floor(area.top); y--) {
    for (let x = Math.floor(area.left); x < area.right; x++) {
      if (!isGround(x, y)) continue;
      at(brush, x, y, () => drawGround(brush, THEME, x * 31 + y * 7, (dx, dy) => isGround(x + dx, y + dy)));
    }
  }
  for (const x of [GOAL_DEPTH, WIDTH / 2, WIDTH - GOAL_DEPTH])
    box(brush, '#ffffff', [x - 0.1, FLOOR_Y, 0.2, 0.3], 0.06);
}

function drawGoal(brush: Brush, team: number): void {
  const { color, shade } = FLAVORS[team]!;
  const height = FLOOR_Y - CROSSBAR_Y;
  box(brush, `${color}66`, [0, CROSSBAR_Y, GOAL_DEPTH, height]);
  for (let x = MESH; x < GOAL_DEPTH; x += MESH) box(brush, '#ffffffb0', [x - 0.02, CROSSBAR_Y, 0.04, height]);
  for (let y = CROSSBAR_Y + MESH; y < FLOOR_Y; y += MESH) box(brush, '#ffffffb0', [0, y - 0.02, GOAL_DEPTH, 0.04]);
  box(brush, '#ffffff', [GOAL_DEPTH - 0.16, CROSSBAR_Y, 0.16, height]);
  polygon(brush, color, [0, ROOF_Y], [GOAL_DEPTH, CROSSBAR_Y], [0, CROSSBAR_Y]);
  box(brush, shade, [-0.2, CROSSBAR_Y - 0.1, GOAL_DEPTH + 0.3, 0.22], 0.11);
}

export function drawBall(brush: Brush, { x, y, angle }: Pose): void {
  at(brush, x, y, () => {
    brush.scale(BALL_RADIUS, BALL_RADIUS);
    brush.rotate(angle);
    oval(brush, INK, 0, 0, 1.04);
    oval(brush, '#ffffff', 0, 0, 0.92);
    brush.clip();
    const around = (radius: number, corner: number): [number, number] => [
      radius * Math.sin((corner * TURN) / 5),
      radius * Math.cos((corner * TURN) / 5),
    ];
    const corners = [0, 1, 2, 3, 4];
    polygon(brush, INK, ...corners.map((corner) => around(0.38, corner)));
    for (const corner of corners) oval(brush, INK, ...around(0.98, corner), 0.3);
  });
}

export function drawCrate(brush: Brush, { x, y, angle }: Pose): void {
  at(brush, x, y, () => {
    brush.scale(CRATE_SIZE, CRATE_SIZE);
    brush.rotate(angle);
    box(brush, '#8a5636', [-0.5, -0.5, 1, 1], 0.09);
    box(brush, '#dfa468', [-0.44, -0.44, 0.88, 0.88], 0.05);
    box(brush, '#b97c47', [-0.3, -0.3, 0.6, 0.6]);
    polygon(brush, '#dfa468', [-0.38, 0.26], [0.26, -0.38], [0.38, -0.26], [-0.26, 0.38]);
  });
}
