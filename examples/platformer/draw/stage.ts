// The canvas: fits a level to the window, follows the player when it does not fit, and draws a scene.
import type { Point } from 'playmesh';
import { COLUMNS, type Level, ROWS } from '../rules/level.js';
import type { Brush } from './brush.js';
import { drawJelly, drawNameTag, type JellyView } from './jelly.js';
import { Particles } from './particles.js';
import { drawProps, drawWater, type PropState } from './props.js';
import { type Area, drawScenery } from './scenery.js';
import type { Theme } from './themes.js';

export interface Scene extends PropState {
  readonly level: Level;
  readonly theme: Theme;
  readonly jellies: readonly JellyView[];
  readonly focus: Point;
}

/** Any smaller and a jelly is hard to see, so a narrow window shows part of the level and scrolls. */
const MIN_TILE_PX = 28;
const MAX_PIXEL_RATIO = 2;
/** Of the room above and below the level in a tall window, the share that is sky. Thumbs get the rest. */
const SKY_SHARE = 0.35;

interface Backdrop {
  readonly level: Level;
  readonly image: HTMLCanvasElement;
  readonly area: Area;
  /** Canvas pixels to a tile. Whole, so that tiles meet without seams. */
  readonly scale: number;
}

export class Stage {
  readonly particles = new Particles();
  readonly #canvas: HTMLCanvasElement;
  readonly #brush: Brush;
  readonly #squashes = new Map<number, number>();
  #backdrop: Backdrop | undefined;
  #centerX: number | undefined;

  constructor(canvas: HTMLCanvasElement) {
    this.#canvas = canvas;
    this.#brush = canvas.getContext('2d', { alpha: false })!;
    addEventListener('resize', () => (this.#backdrop = undefined));
  }

  squash(seat: number): void {
    this.#squashes.set(seat, 1);
  }

  draw(scene: Scene, elapsedSeconds: number): void {
    const brush = this.#brush;
    if (this.#backdrop?.level !== scene.level) this.#backdrop = this.#paintBackdrop(scene);
    const { image, area, scale } = this.#backdrop;
    const width = this.#canvas.width / scale;
    const scrollPx = Math.round((this.#follow(scene.focus, width, elapsedSeconds) - width / 2 - area.left) * scale);

    brush.resetTransform();
    brush.drawImage(image, -scrollPx, 0);
    brush.setTransform(scale, 0, 0, scale, -area.left * scale - scrollPx, -area.top * scale);
    drawProps(brush, scene.level, scene);
    const ownLast = scene.jellies.toSorted((a, b) => Number(a.isOwn) - Number(b.isOwn));
    for (const jelly of ownLast) {
      const squash = this.#squashes.get(jelly.seat) ?? 0;
      this.#squashes.set(jelly.seat, squash * Math.exp(-14 * elapsedSeconds));
      drawJelly(brush, jelly, scene.clock, squash);
    }
    drawWater(brush, scene.theme.water, scene.clock, area);
    for (const jelly of ownLast) if (jelly.name !== '' && !isCrowded(jelly, ownLast)) drawNameTag(brush, jelly);
    this.particles.draw(brush, elapsedSeconds);
  }

  #follow(focus: Point, width: number, elapsedSeconds: number): number {
    const slack = Math.max(0, (COLUMNS - width) / 2);
    const target = Math.max(COLUMNS / 2 - slack, Math.min(focus.x, COLUMNS / 2 + slack));
    this.#centerX = target + ((this.#centerX ?? target) - target) * Math.exp(-8 * elapsedSeconds);
    return this.#centerX;
  }

  #paintBackdrop({ level, theme }: Scene): Backdrop {
    const canvas = this.#canvas;
    const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    canvas.width = Math.max(1, Math.round(canvas.clientWidth * ratio));
    canvas.height = Math.max(1, Math.round(canvas.clientHeight * ratio));
    const fit = Math.min(canvas.height / ROWS, Math.max(canvas.width / COLUMNS, MIN_TILE_PX * ratio));
    const scale = Math.max(1, Math.floor(fit));

    const image = document.createElement('canvas');
    image.width = Math.max(canvas.width, COLUMNS * scale);
    image.height = canvas.height;
    const leftPx = Math.round((COLUMNS * scale - image.width) / 2);
    const topPx = Math.round((ROWS * scale - image.height) * SKY_SHARE);
    const [left, top] = [leftPx / scale, topPx / scale];
    const area = { left, top, right: left + image.width / scale, bottom: top + image.height / scale };
    const brush = image.getContext('2d', { alpha: false })!;
    brush.setTransform(scale, 0, 0, scale, -leftPx, -topPx);
    drawScenery(brush, level, theme, area);
    this.#centerX = undefined;
    return { level, image, area, scale };
  }
}

/** In a crowd the names would cover each other, so only one's own shows. */
function isCrowded(jelly: JellyView, all: readonly JellyView[]): boolean {
  const isClose = (other: JellyView): boolean => Math.abs(other.x - jelly.x) < 2 && Math.abs(other.y - jelly.y) < 1;
  return !jelly.isOwn && all.some((other) => other !== jelly && isClose(other));
}
