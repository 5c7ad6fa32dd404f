// A player: a wobbly blob with a face and a name.
import type { Point } from 'playmesh';
import { FLAVORS } from '../flavors.js';
import { at, box, type Brush, INK, oval, polygon, TURN } from './brush.js';

const AWAY_COLOR = '#655d87';
const HAT_TILES = 0.42;

/** Its position is the middle of its feet. */
export interface JellyView extends Readonly<Point> {
  readonly seat: number;
  /** The seat whose colour the name tag has. By default its own. */
  readonly captain?: number;
  /** In tiles a tick. */
  readonly vx: number;
  readonly vy: number;
  readonly facing: number;
  readonly grounded: boolean;
  readonly name?: string;
  readonly isOwn?: boolean;
  readonly isAway?: boolean;
  readonly isGhost?: boolean;
  readonly isStunned?: boolean;
  readonly hasCrown?: boolean;
  readonly hasHat?: boolean;
}

/** Draws a crowd with one's own on top, and remembers who has just landed. */
export class Jellies {
  readonly #squashes = new Map<number, number>();
  readonly #size: number;

  /** `size` is in tiles. */
  constructor(size = 1) {
    this.#size = size;
  }

  squash(seat: number): void {
    this.#squashes.set(seat, 1);
  }

  draw(brush: Brush, jellies: readonly JellyView[], clock: number, elapsedSeconds: number): void {
    const ownLast = jellies.toSorted((a, b) => Number(a.isOwn ?? false) - Number(b.isOwn ?? false));
    for (const jelly of ownLast) {
      const squash = this.#squashes.get(jelly.seat) ?? 0;
      this.#squashes.set(jelly.seat, squash * Math.exp(-14 * elapsedSeconds));
      this.#at(brush, jelly, () => drawJelly(brush, jelly, clock, squash));
    }
    for (const jelly of ownLast)
      if (!isCrowded(jelly, jellies)) this.#at(brush, jelly, () => drawNameTag(brush, jelly));
  }

  #at(brush: Brush, { x, y }: Point, draw: () => void): void {
    at(brush, x, y, () => {
      brush.scale(this.#size, this.#size);
      draw();
    });
  }
}

/** In a crowd the names would cover each other, so only one's own shows. */
function isCrowded(jelly: JellyView, all: readonly JellyView[]): boolean {
  const isClose = (other: JellyView): boolean => Math.abs(other.x - jelly.x) < 2 && Math.abs(other.y - jelly.y) < 1;
  return !jelly.isOwn && all.some((other) => other !== jelly && isClose(other));
}

/** `squash` is from 0 to 1, and dies away after a landing. */
function drawJelly(brush: Brush, jelly: JellyView, clock: number, squash: number): void {
  const { color, shade } = FLAVORS[jelly.seat]!;
  const { isStunned = false, isAway = false } = jelly;
  const wobble = Math.abs(jelly.vx) > 0.03 ? 0.07 * Math.sin(clock * 0.55) : 0.03 * Math.sin(clock * 0.1 + jelly.seat);
  const stretch = isStunned ? 0.6 : 1 + (jelly.grounded ? wobble : Math.abs(jelly.vy) * 0.6) - 0.35 * squash;

  at(brush, 0, 0, () => {
    if (jelly.isGhost || isAway) brush.globalAlpha = 0.6;
    brush.transform(1 / stretch, 0, -jelly.vx * 1.1, stretch, 0, 0);
    box(brush, shade, [-0.48, -0.9, 0.96, 0.92], [0.46, 0.46, 0.2, 0.2]);
    box(brush, color, [-0.42, -0.84, 0.84, 0.78], [0.41, 0.41, 0.16, 0.16]);
    oval(brush, '#ffffff99', -0.19, -0.68, 0.1, 0.06);
    if (jelly.hasHat) drawHat(brush);
    if (jelly.hasCrown) at(brush, 0, jelly.hasHat ? -HAT_TILES : 0, () => drawCrown(brush));
    brush.translate(jelly.facing * 0.08, -0.45);
    drawFace(brush, jelly, isStunned || isAway || (clock + jelly.seat * 70) % 220 < 7);
  });
  for (let star = 0; isStunned && star < 3; star++) {
    const angle = clock * 0.2 + (star * TURN) / 3;
    oval(brush, '#ffe27a', 0.45 * Math.cos(angle), -0.75 + 0.1 * Math.sin(angle), 0.08);
  }
}

function drawNameTag(brush: Brush, { name, seat, captain = seat, hasCrown, hasHat, isAway }: JellyView): void {
  if (name === undefined) return;
  const [text, color] = isAway ? [`${name} · away`, AWAY_COLOR] : [name, FLAVORS[captain]!.shade];
  at(brush, 0, (hasCrown ? -1.55 : -1.25) - (hasHat ? HAT_TILES : 0), () => {
    polygon(brush, color, [-0.12, 0.1], [0.12, 0.1], [0, 0.24]);
    // Browsers round or refuse fonts smaller than a pixel.
    brush.scale(1 / 40, 1 / 40);
    brush.font = '700 15px ui-rounded, system-ui, sans-serif';
    brush.textAlign = 'center';
    const width = Math.min(brush.measureText(text).width, 150);
    box(brush, color, [-width / 2 - 7, -16, width + 14, 21], 10);
    brush.fillStyle = '#ffffff';
    brush.fillText(text, 0, 0, width);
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

function drawHat(brush: Brush): void {
  box(brush, INK, [-0.23, -0.86 - HAT_TILES, 0.46, HAT_TILES], 0.05);
  box(brush, '#ffc43d', [-0.23, -1, 0.46, 0.1]);
  box(brush, INK, [-0.38, -0.9, 0.76, 0.09], 0.045);
}

function drawCrown(brush: Brush): void {
  const points = [-0.26, -0.13, 0, 0.13, 0.26].map((x, index) => [x, index % 2 ? -1 : -1.17] as const);
  polygon(brush, '#ffb400', [-0.22, -0.84], ...points, [0.22, -0.84]);
}
