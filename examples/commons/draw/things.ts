// Chests, blocks and bunnies. The store has only where a bunny is going, and each page draws its way there.
import type { Point } from 'playmesh';
import type { WorldObject } from 'playmesh/world';
import { at, box, type Brush, INK, oval, polygon } from '../../shared/draw/brush.js';
import { FLAVORS } from '../../shared/flavors.js';
import { BLOCK } from '../rules/map.js';
import { gapBetween, goldIn, numberIn } from '../rules/things.js';

const SHADOW = '#2b235030';
/** In metres, and metres a second. */
const BLOCK_HEIGHT = 0.6;
const HOP = { speed: 3.5, length: 1.1, height: 0.45 };

interface Bunny extends Point {
  facing: number;
  /** What is left of its way. */
  toGo: number;
}

export class ThingsPainter {
  #bunnies = new Map<string, Bunny>();

  draw(brush: Brush, things: readonly WorldObject[], seconds: number, elapsedSeconds: number): void {
    const bunnies = new Map<string, Bunny>();
    for (const thing of things.toSorted((a, b) => a.y - b.y)) {
      const { id, kind, x, y } = thing;
      if (kind === 'block') at(brush, x, y, () => drawBlock(brush, numberIn(thing, 'flavor', FLAVORS.length - 1)));
      if (kind === 'chest') at(brush, x, y, () => drawChest(brush, goldIn(thing) > 0, seconds));
      if (kind === 'bunny')
        bunnies.set(id, hopped(this.#bunnies.get(id) ?? { x, y, facing: 1, toGo: 0 }, thing, elapsedSeconds));
    }
    for (const bunny of bunnies.values()) at(brush, bunny.x, bunny.y, () => drawBunny(brush, bunny));
    this.#bunnies = bunnies;
  }
}

/** Where the next block would go. */
export function drawAim(brush: Brush, { x, y }: Point): void {
  at(brush, x, y, () => {
    Object.assign(brush, { strokeStyle: '#2b235040', lineWidth: 0.07, lineCap: 'round' });
    brush.setLineDash([0.2, 0.22]);
    brush.beginPath();
    brush.roundRect(0.1 - BLOCK / 2, 0.1 - BLOCK / 2, BLOCK - 0.2, BLOCK - 0.2, 0.3);
    brush.stroke();
  });
}

function hopped(bunny: Bunny, goal: Point, seconds: number): Bunny {
  const gap = gapBetween(bunny, goal);
  if (gap === 0) return bunny;
  const toGo = Math.max(0, gap - HOP.speed * seconds);
  const [x, y] = [goal.x + ((bunny.x - goal.x) * toGo) / gap, goal.y + ((bunny.y - goal.y) * toGo) / gap];
  return { x, y, facing: goal.x < bunny.x ? -1 : 1, toGo };
}

function drawBlock(brush: Brush, flavor: number): void {
  const { color, shade } = FLAVORS[flavor]!;
  const half = BLOCK / 2;
  box(brush, SHADOW, [0.1 - half, 0.2 - half, BLOCK, BLOCK], 0.3);
  box(brush, shade, [-half, -half, BLOCK, BLOCK], 0.25);
  box(brush, color, [-half, -half - BLOCK_HEIGHT, BLOCK, BLOCK], 0.25);
  box(brush, '#ffffff38', [0.25 - half, 0.25 - half - BLOCK_HEIGHT, BLOCK - 0.5, BLOCK - 0.5], 0.18);
  oval(brush, '#ffffffb0', 0.6 - half, 0.52 - half - BLOCK_HEIGHT, 0.2, 0.11);
}

function drawChest(brush: Brush, isFull: boolean, seconds: number): void {
  oval(brush, SHADOW, 0.05, 0.55, 1.15, 0.35);
  box(brush, '#8a4b23', [-0.9, -0.3, 1.8, 0.95], [0, 0, 0.15, 0.15]);
  if (isFull) box(brush, '#b96a32', [-0.95, -0.85, 1.9, 0.72], [0.45, 0.45, 0.06, 0.06]);
  else {
    box(brush, '#b96a32', [-0.9, -1.3, 1.8, 0.85], [0.35, 0.35, 0, 0]);
    box(brush, '#6b3719', [-0.75, -1.15, 1.5, 0.7], [0.25, 0.25, 0, 0]);
    box(brush, '#3a1f14', [-0.9, -0.5, 1.8, 0.42], 0.06);
  }
  const top = isFull ? -0.84 : -0.08;
  for (const x of [-0.62, 0.42]) box(brush, '#ffc43d', [x, top, 0.2, 0.65 - top]);
  if (!isFull) return;
  box(brush, '#ffe27a', [-0.17, -0.32, 0.34, 0.44], 0.1);
  oval(brush, INK, 0, -0.1, 0.06, 0.09);
  for (const [x, y, phase] of [[-0.95, -1, 0] as const, [1, -0.75, 2] as const]) {
    const size = 0.32 * Math.max(0, Math.sin(3 * seconds + phase));
    polygon(brush, '#ffffff', [x, y - size], [x + size / 4, y], [x, y + size], [x - size / 4, y]);
    polygon(brush, '#ffffff', [x - size, y], [x, y - size / 4], [x + size, y], [x, y + size / 4]);
  }
}

function drawBunny(brush: Brush, { facing, toGo }: Bunny): void {
  oval(brush, SHADOW, 0, 0.35, 0.6, 0.2);
  brush.translate(0, -HOP.height * Math.abs(Math.sin((Math.PI * toGo) / HOP.length)));
  brush.scale(facing, 1);
  for (const [color, rim] of [['#a79fc9', 0.05] as const, ['#ffffff', 0] as const]) {
    oval(brush, color, -0.55, 0.02, 0.16 + rim);
    oval(brush, color, -0.08, 0.03, 0.46 + rim, 0.35 + rim);
    for (const x of [0.18, 0.42]) oval(brush, color, x, -0.72, 0.11 + rim, 0.32 + rim);
    oval(brush, color, 0.34, -0.24, 0.31 + rim, 0.27 + rim);
  }
  for (const x of [0.18, 0.42]) oval(brush, '#ffbcd5', x, -0.74, 0.05, 0.2);
  oval(brush, INK, 0.44, -0.28, 0.045, 0.055);
  oval(brush, '#f08fb4', 0.63, -0.19, 0.05);
}
