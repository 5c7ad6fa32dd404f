// The marks that the scenes and their legends are drawn with.
import type { Point } from 'playmesh';
import { at, type Brush, INK, oval, polygon, TURN } from '../../shared/draw/brush.js';
import { FLAVORS } from '../../shared/flavors.js';
import { MAP, nameOf } from '../catalog.js';
import type { Size, Spot } from './view.js';

export const [CHERRY, BLUEBERRY, MANGO, GRAPE, MINT, PEACH] = FLAVORS;
export const PLAIN = { color: '#a9a1cf', shade: '#655d87' };
const CRASHED = { color: '#4a436e', shade: '#7d75a3' };
export const FAINT_TEXT = '#c9c2e8';
/** The size of a jelly in a legend. */
export const KEY_PX = 16;
/** A spot is this much larger than its jelly, for a finger. */
const SLACK_PX = 12;

export interface Pen {
  readonly color: string;
  readonly width?: number;
  readonly dash?: number[];
}

export function stroke(brush: Brush, { color, width = 1, dash = [] }: Pen, trace: () => void): void {
  brush.strokeStyle = color;
  brush.lineWidth = width;
  brush.setLineDash(dash);
  brush.beginPath();
  trace();
  brush.stroke();
}

export function line(brush: Brush, pen: Pen, ...points: Point[]): void {
  stroke(brush, pen, () => points.forEach(({ x, y }) => brush.lineTo(x, y)));
}

export function circle(brush: Brush, pen: Pen, { x, y }: Point, radius: number): void {
  stroke(brush, pen, () => brush.arc(x, y, radius, 0, TURN));
}

export function label(
  brush: Brush,
  color: string,
  text: string,
  { x, y }: Point,
  px = 11,
  align: CanvasTextAlign = 'center',
): void {
  brush.font = `700 ${px}px ui-rounded, system-ui, sans-serif`;
  brush.textAlign = align;
  brush.textBaseline = 'middle';
  brush.fillStyle = color;
  brush.fillText(text, x, y);
}

const bodyOf = (px: number): [number, number, number, number, number[]] => [
  -px / 2,
  -px / 2,
  px,
  px,
  [px / 2, px / 2, px / 5, px / 5],
];

export function jelly(brush: Brush, { x, y }: Point, px: number, flavor: typeof PLAIN, isCrashed = false): void {
  const { color, shade } = isCrashed ? CRASHED : flavor;
  at(brush, x, y, () => {
    stroke(brush, { color: shade, width: 3 }, () => brush.roundRect(...bodyOf(px)));
    brush.fillStyle = color;
    brush.fill();
    for (const eye of [-0.2 * px, 0.2 * px]) {
      const reach = 0.12 * px;
      if (isCrashed) {
        for (const slope of [-reach, reach])
          line(brush, { color: '#fff', width: 1.5 }, { x: eye - reach, y: slope }, { x: eye + reach, y: -slope });
      } else {
        oval(brush, '#fff', eye, 0, 0.16 * px);
        oval(brush, INK, eye + 0.03 * px, 0, 0.09 * px);
      }
    }
  });
}

export function outline(brush: Brush, { x, y }: Point, px: number): void {
  at(brush, x, y, () =>
    stroke(brush, { color: '#fff', width: 1.5, dash: [3, 3] }, () => brush.roundRect(...bodyOf(px + 5))),
  );
}

/** For a jelly of this size at this point. */
export function crown(brush: Brush, { x, y }: Point, px: number): void {
  const teeth = [-2, -1, 0, 1, 2].map((step) => [x + step * 0.2 * px, y - (step % 2 ? 0.7 : 0.98) * px] as const);
  polygon(brush, '#ffe27a', [x - 0.33 * px, y - 0.42 * px], ...teeth, [x + 0.33 * px, y - 0.42 * px]);
}

/** Draws a peer with its number beneath, and gives the spot that crashes it. */
export function peerAt(
  brush: Brush,
  place: Point,
  px: number,
  flavor: typeof PLAIN,
  peer: number,
  isCrashed: boolean,
  role = '',
): Spot {
  jelly(brush, place, px, flavor, isCrashed);
  label(brush, FAINT_TEXT, String(peer + 1), { x: place.x, y: place.y + px / 2 + 8 }, 10);
  return {
    ...place,
    width: px + SLACK_PX,
    height: px + SLACK_PX,
    peer,
    name: nameOf(peer) + (role && ` (${role})`),
    isCrashed,
  };
}

export const jellyPxFor = ({ width }: Size): number => (width < 600 ? 16 : 22);

export interface Projection {
  readonly scale: number;
  readonly place: (point: Point) => Point;
}

/** Fits the map in, on its side if the board is upright. */
export function fitMap(size: Size, marginPx: number): Projection {
  const isUpright = size.height > size.width;
  const [width, height] = isUpright ? [MAP.height, MAP.width] : [MAP.width, MAP.height];
  const scale = Math.min((size.width - 2 * marginPx) / width, (size.height - 2 * marginPx) / height);
  const [left, top] = [(size.width - width * scale) / 2, (size.height - height * scale) / 2];
  return {
    scale,
    place: ({ x, y }) => ({ x: left + (isUpright ? y : x) * scale, y: top + (isUpright ? x : y) * scale }),
  };
}

type Key = (brush: Brush, at: Point) => void;

export const lineKey =
  (pen: Pen): Key =>
  (brush, { x, y }) =>
    line(brush, pen, { x: x - 11, y }, { x: x + 11, y });
export const jellyKey =
  (flavor: typeof PLAIN, isCrashed = false): Key =>
  (brush, place) =>
    jelly(brush, place, KEY_PX, flavor, isCrashed);
export const crownKey =
  (flavor: typeof PLAIN): Key =>
  (brush, { x, y }) => {
    jelly(brush, { x, y: y + 3 }, 13, flavor);
    crown(brush, { x, y: y + 3 }, 13);
  };
