// A player: a wobbly blob with a face and a name.
import { FLAVORS } from '../branding.js';
import type { Body } from '../rules/schema.js';
import { at, box, type Brush, INK, oval, polygon, TURN } from './brush.js';

export interface JellyView extends Pick<Body, 'x' | 'y' | 'vx' | 'vy' | 'facing' | 'grounded' | 'stunTicks'> {
  readonly seat: number;
  readonly name: string;
  readonly isOwn: boolean;
  readonly isGhost: boolean;
  readonly hasCrown: boolean;
}

/** `squash` is from 0 to 1, and dies away after a landing. */
export function drawJelly(brush: Brush, jelly: JellyView, clock: number, squash: number): void {
  const { color, shade } = FLAVORS[jelly.seat]!;
  const isStunned = jelly.stunTicks > 0;
  const wobble = Math.abs(jelly.vx) > 0.03 ? 0.07 * Math.sin(clock * 0.55) : 0.03 * Math.sin(clock * 0.1 + jelly.seat);
  const stretch = isStunned ? 0.6 : 1 + (jelly.grounded ? wobble : Math.abs(jelly.vy) * 0.6) - 0.35 * squash;

  at(brush, jelly.x, jelly.y, () => {
    if (jelly.isGhost) brush.globalAlpha = 0.6;
    brush.transform(1 / stretch, 0, -jelly.vx * 1.1, stretch, 0, 0);
    box(brush, shade, [-0.48, -0.9, 0.96, 0.92], [0.46, 0.46, 0.2, 0.2]);
    box(brush, color, [-0.42, -0.84, 0.84, 0.78], [0.41, 0.41, 0.16, 0.16]);
    oval(brush, '#ffffff99', -0.19, -0.68, 0.1, 0.06);
    if (jelly.hasCrown) drawCrown(brush);
    brush.translate(jelly.facing * 0.08, -0.45);
    drawFace(brush, jelly, isStunned || (clock + jelly.seat * 70) % 220 < 7);
  });
  for (let star = 0; isStunned && star < 3; star++) {
    const angle = clock * 0.2 + (star * TURN) / 3;
    oval(brush, '#ffe27a', jelly.x + 0.45 * Math.cos(angle), jelly.y - 0.75 + 0.1 * Math.sin(angle), 0.08);
  }
}

export function drawNameTag(brush: Brush, { x, y, name, seat, hasCrown }: JellyView): void {
  at(brush, x, y - (hasCrown ? 1.55 : 1.25), () => {
    polygon(brush, FLAVORS[seat]!.shade, [-0.12, 0.1], [0.12, 0.1], [0, 0.24]);
    // Browsers round or refuse fonts smaller than a pixel.
    brush.scale(1 / 40, 1 / 40);
    brush.font = '700 15px ui-rounded, system-ui, sans-serif';
    brush.textAlign = 'center';
    const width = Math.min(brush.measureText(name).width, 110);
    box(brush, FLAVORS[seat]!.shade, [-width / 2 - 7, -16, width + 14, 21], 10);
    brush.fillStyle = '#ffffff';
    brush.fillText(name, 0, 0, width);
  });
}

function drawFace(brush: Brush, { facing, grounded, vy }: JellyView, hasEyesShut: boolean): void {
  for (const x of [-0.16, 0.16]) {
    oval(brush, '#ffffff55', x * 1.6, 0.17, 0.07, 0.045);
    if (hasEyesShut) {
      box(brush, INK, [x - 0.09, -0.02, 0.18, 0.05], 0.02);
    } else {
      oval(brush, '#ffffff', x, 0, 0.12, 0.14);
      oval(brush, INK, x + facing * 0.04, vy * 0.15, 0.065, 0.085);
    }
  }
  brush.fillStyle = INK;
  brush.beginPath();
  brush.arc(0, grounded ? 0.18 : 0.23, 0.07, 0, grounded ? TURN / 2 : TURN);
  brush.fill();
}

function drawCrown(brush: Brush): void {
  const points = [-0.26, -0.13, 0, 0.13, 0.26].map((x, index) => [x, index % 2 ? -1 : -1.17] as const);
  polygon(brush, '#ffb400', [-0.22, -0.84], ...points, [0.22, -0.84]);
}
