// Fits a field of tiles to the window, keeps its backdrop painted, and scrolls when the field does not fit.
import type { Point } from 'playmesh';
import type { Brush } from './brush.js';

/** In tiles. It may reach beyond the field. */
export interface Area {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

export interface Field {
  readonly columns: number;
  readonly rows: number;
  /** A window too narrow for tiles of this size shows part of the field. */
  readonly minTilePx: number;
  /** Of the room above and below the field in a tall window, the share that goes above. */
  readonly topShare: number;
  /** Called again only for another field or another window size. */
  paint(brush: Brush, area: Area): void;
}

interface Backdrop {
  readonly field: Field;
  readonly image: HTMLCanvasElement;
  readonly area: Area;
  /** Canvas pixels to a tile. Whole, so that tiles meet without seams. */
  readonly scale: number;
}

const MAX_PIXEL_RATIO = 2;

export class Viewport {
  readonly brush: Brush;
  readonly #canvas: HTMLCanvasElement;
  #backdrop: Backdrop | undefined;
  #centerX: number | undefined;

  constructor(canvas: HTMLCanvasElement) {
    this.#canvas = canvas;
    this.brush = canvas.getContext('2d', { alpha: false })!;
    addEventListener('resize', () => (this.#backdrop = undefined));
  }

  /** Draws the backdrop, and leaves the brush measuring in tiles. */
  begin(field: Field, focusX: number, elapsedSeconds: number): Area {
    if (this.#backdrop?.field !== field) this.#backdrop = this.#paint(field);
    const { image, area, scale } = this.#backdrop;
    const width = this.#canvas.width / scale;
    const slack = Math.max(0, (field.columns - width) / 2);
    const target = Math.max(field.columns / 2 - slack, Math.min(focusX, field.columns / 2 + slack));
    this.#centerX = target + ((this.#centerX ?? target) - target) * Math.exp(-8 * elapsedSeconds);
    const scrollPx = Math.round((this.#centerX - width / 2 - area.left) * scale);

    this.brush.resetTransform();
    this.brush.drawImage(image, -scrollPx, 0);
    this.brush.setTransform(scale, 0, 0, scale, -area.left * scale - scrollPx, -area.top * scale);
    return area;
  }

  /** Where a pointer is, in tiles. */
  locate({ clientX, clientY }: PointerEvent): Point {
    const ratio = this.#canvas.width / this.#canvas.clientWidth;
    return new DOMPoint(clientX * ratio, clientY * ratio).matrixTransform(this.brush.getTransform().inverse());
  }

  #paint(field: Field): Backdrop {
    const { columns, rows, minTilePx, topShare } = field;
    const canvas = this.#canvas;
    const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    canvas.width = Math.max(1, Math.round(canvas.clientWidth * ratio));
    canvas.height = Math.max(1, Math.round(canvas.clientHeight * ratio));
    const fit = Math.min(canvas.height / rows, Math.max(canvas.width / columns, minTilePx * ratio));
    const scale = Math.max(1, Math.floor(fit));

    const image = document.createElement('canvas');
    image.width = Math.max(canvas.width, columns * scale);
    image.height = canvas.height;
    const leftPx = Math.round((columns * scale - image.width) / 2);
    const topPx = Math.round((rows * scale - image.height) * topShare);
    const [left, top] = [leftPx / scale, topPx / scale];
    const area = { left, top, right: left + image.width / scale, bottom: top + image.height / scale };
    const brush = image.getContext('2d', { alpha: false })!;
    brush.setTransform(scale, 0, 0, scale, -leftPx, -topPx);
    field.paint(brush, area);
    this.#centerX = undefined;
    return { field, image, area, scale };
  }
}
