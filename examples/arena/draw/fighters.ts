// What the garden adds to a jelly: its blaster, its health, its shield, its sensor's waves, and its puddle.
import { at, box, type Brush, INK, oval, scatter, TURN } from '../../shared/draw/brush.js';
import type { JellyView } from '../../shared/draw/jelly.js';
import { FLAVORS } from '../../shared/flavors.js';
import { RADIUS } from '../rules/fighters.js';
import { FULL_HEALTH } from '../rules/schema.js';
import { SENSOR_RANGE } from '../rules/sight.js';
import type { FighterView } from './scenes.js';

const SENSOR_COLOR = '#7df9e6';
const WAVE_TICKS = 60;

export function jellyOf({ id, x, y, aim, name, isAway, isLeader, row }: FighterView, isOwn: boolean): JellyView {
  const pose = { x, y: y + RADIUS, vx: row.vx, vy: 0.3 * Math.sin(aim), facing: Math.cos(aim), grounded: true };
  return { ...pose, seat: id, name, isOwn, isAway, isGhost: row.cloakTicks > 0, hasCrown: isLeader };
}

export function drawUnderJelly(brush: Brush, { id, x, y, aim, row }: FighterView): void {
  const { color, shade } = FLAVORS[id]!;
  at(brush, x, y, () => {
    if (row.cloakTicks > 0) {
      brush.setLineDash([0.18, 0.18]);
      ring(brush, '#ffffff', 0.75, 0.06);
      brush.globalAlpha = 0.4;
    }
    oval(brush, '#2b235030', 0, RADIUS, 0.52, 0.16);
    for (let pip = 0; pip < FULL_HEALTH; pip++) {
      box(
        brush,
        pip < row.health ? shade : '#2b235030',
        [0.26 * (pip - FULL_HEALTH / 2) + 0.02, 0.7, 0.22, 0.13],
        0.05,
      );
    }
    brush.rotate(aim);
    brush.translate(-0.008 * row.reloadTicks, 0);
    box(brush, INK, [0.2, -0.13, 0.68, 0.26], 0.08);
    box(brush, color, [0.76, -0.17, 0.17, 0.34], 0.07);
  });
}

export function drawOverJelly(brush: Brush, { x, y, row }: FighterView, isOwn: boolean): void {
  at(brush, x, y, () => {
    if (row.shieldTicks > 0) {
      oval(brush, '#ffffff44', 0, 0, 0.72);
      ring(brush, '#ffffffcc', 0.72, 0.05);
    }
    if (row.sensorTicks === 0) return;
    const spread = 1 - (row.sensorTicks % WAVE_TICKS) / WAVE_TICKS;
    brush.globalAlpha = 1 - spread;
    ring(brush, SENSOR_COLOR, spread * (isOwn ? SENSOR_RANGE : 2), isOwn ? 0.25 : 0.08);
  });
}

export function drawPuddle(brush: Brush, { id, x, y }: FighterView): void {
  const { color, shade } = FLAVORS[id]!;
  at(brush, x, y + 0.2, () => {
    oval(brush, shade, 0, 0.05, 0.7, 0.38);
    for (let drop = 0; drop < 7; drop++) {
      const [angle, size] = [drop + id, 0.08 + 0.12 * scatter(drop + id)];
      oval(brush, color, 0.85 * Math.cos(angle), 0.5 * Math.sin(angle), size, 0.7 * size);
    }
    oval(brush, color, 0, 0, 0.66, 0.34);
    for (const eyeX of [-0.2, 0.2]) box(brush, INK, [eyeX - 0.09, -0.05, 0.18, 0.05], 0.02);
  });
}

function ring(brush: Brush, color: string, radius: number, width: number): void {
  brush.strokeStyle = color;
  brush.lineWidth = width;
  brush.beginPath();
  brush.arc(0, 0, radius, 0, TURN);
  brush.stroke();
}
