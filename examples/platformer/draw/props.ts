// The parts of a level that move: platforms, saws, springs, gems, flags and water.
import type { Point } from 'playmesh';
import { type Level, type Mover, moverAt, PLATFORM_WIDTH, SAW_RADIUS, SPRING, WATER_Y } from '../rules/level.js';
import { at, box, type Brush, INK, oval, polygon, TURN } from '../../shared/draw/brush.js';
import type { Area } from '../../shared/draw/viewport.js';

export interface PropState {
  /** The level's clock, between ticks. */
  readonly clock: number;
  readonly gemsTaken: number;
  /** The viewer's own. */
  readonly checkpoint: (Point & { readonly color: string }) | undefined;
}

export function drawProps(brush: Brush, level: Level, { clock, gemsTaken, checkpoint }: PropState): void {
  const place = ({ x, y }: Point, draw: () => void): void => at(brush, x, y, draw);
  for (const mover of [...level.platforms, ...level.saws]) drawTrack(brush, mover);
  for (const platform of level.platforms) place(moverAt(platform, clock), () => drawPlatform(brush, clock));
  for (const saw of level.saws) place(moverAt(saw, clock), () => drawSaw(brush, clock));
  level.map.forEach((line, row) => {
    for (let x = line.indexOf(SPRING); x >= 0; x = line.indexOf(SPRING, x + 1)) {
      place({ x: x + 0.5, y: row + 1 }, () => drawSpring(brush, clock));
    }
  });
  for (const point of level.checkpoints) {
    const isReached = point.x === checkpoint?.x && point.y === checkpoint.y;
    place(point, () => drawPennant(brush, isReached ? checkpoint.color : '#ffffff', clock));
  }
  level.gems.forEach((gem, index) => {
    if (!(gemsTaken & (1 << index))) place(gem, () => drawGem(brush, clock + index * 20));
  });
  place(level.goal, () => drawGoal(brush, clock));
}

export function drawWater(brush: Brush, color: string, clock: number, { left, right, bottom }: Area): void {
  for (const layer of [0, 1]) {
    const surface: [number, number][] = [];
    for (let x = left; x < right + 0.3; x += 0.3) {
      surface.push([x, WATER_Y - 0.2 + 0.25 * layer + 0.09 * Math.sin(x * 1.7 + clock * (layer ? 0.04 : -0.03))]);
    }
    const floor = layer ? bottom : WATER_Y + 0.2;
    polygon(brush, layer ? color : `${color}88`, [left, floor], ...surface, [right, floor]);
  }
}

function drawTrack(brush: Brush, { from, to }: Mover): void {
  const dots = Math.round(2 * Math.hypot(to.x - from.x, to.y - from.y));
  for (let dot = 0; dot <= dots; dot++) {
    const along = dot / dots;
    oval(brush, '#ffffff80', from.x + (to.x - from.x) * along, from.y + (to.y - from.y) * along + 0.15, 0.05);
  }
}

function drawPlatform(brush: Brush, clock: number): void {
  const half = PLATFORM_WIDTH / 2;
  for (const x of [-0.9, 0.9]) {
    box(brush, INK, [x - 0.04, 0.3, 0.08, 0.3]);
    oval(brush, '#ffffffdd', x, 0.6, 0.1 + 0.3 * Math.abs(Math.sin(clock * 0.45)), 0.05);
  }
  box(brush, '#b5482f', [-half, 0, PLATFORM_WIDTH, 0.44], 0.18);
  box(brush, '#ff8c55', [-half, 0, PLATFORM_WIDTH, 0.32], 0.16);
  for (const x of [-1.1, -0.55, 0, 0.55, 1.1]) oval(brush, '#fff3df', x, 0.16, 0.055);
}

function drawSaw(brush: Brush, clock: number): void {
  const teeth = Array.from({ length: 20 }, (_, index): [number, number] => {
    const angle = (TURN * (index - (index % 2) * 0.7)) / 20 + clock * 0.15;
    const radius = SAW_RADIUS * (index % 2 ? 0.8 : 1.15);
    return [radius * Math.cos(angle), radius * Math.sin(angle)];
  });
  polygon(brush, '#6a6694', ...teeth);
  brush.closePath();
  brush.strokeStyle = '#f2f3fb';
  brush.lineWidth = 0.04;
  brush.stroke();
  oval(brush, '#e4e6f5', 0, 0, SAW_RADIUS * 0.68);
  oval(brush, '#f0455f', 0, 0, 0.17);
}

function drawSpring(brush: Brush, clock: number): void {
  const height = 0.5 + 0.04 * Math.sin(clock * 0.12);
  for (const along of [0.15, 0.42, 0.69]) oval(brush, '#4a4668', 0, -height * along, 0.26, 0.06);
  box(brush, '#f0455f', [-0.48, -height - 0.16, 0.96, 0.26], [0.2, 0.2, 0.06, 0.06]);
  for (const x of [-0.24, 0, 0.24]) oval(brush, '#ffffff', x, -height - 0.04, 0.05);
}

function drawPennant(brush: Brush, color: string, clock: number): void {
  polygon(brush, color, [0, -1.3], [0.68, -1.06 + 0.05 * Math.sin(clock * 0.1)], [0, -0.8]);
  box(brush, '#4a4668', [-0.04, -1.36, 0.08, 1.36], 0.04);
}

function drawGem(brush: Brush, clock: number): void {
  brush.translate(0, -0.45 + 0.1 * Math.sin(clock * 0.06));
  oval(brush, '#ffffff45', 0, 0, 0.55);
  brush.scale(0.85 + 0.15 * Math.cos(clock * 0.08), 1);
  polygon(brush, '#09a884', [-0.38, -0.1], [-0.2, -0.32], [0.2, -0.32], [0.38, -0.1], [0, 0.38]);
  polygon(brush, '#35e0b0', [-0.16, -0.1], [0.16, -0.1], [0, 0.38]);
  polygon(brush, '#a6ffe4', [-0.3, -0.1], [-0.16, -0.27], [0.16, -0.27], [0.3, -0.1]);
}

function drawGoal(brush: Brush, clock: number): void {
  const square = 0.3;
  for (let column = 0; column < 5; column++) {
    const flutter = 0.03 * column * Math.sin(clock * 0.12 - column);
    for (let row = 0; row < 3; row++) {
      const color = (column + row) % 2 ? '#ffffff' : INK;
      box(brush, color, [column * square, -2.3 + row * square + flutter, square + 0.01, square + 0.01]);
    }
  }
  box(brush, '#c98a2e', [-0.06, -2.4, 0.12, 2.4], 0.05);
  oval(brush, '#ffc43d', 0, -2.46, 0.15);
}
