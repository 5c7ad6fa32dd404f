// The players: jellies on foot and in karts, what they say, and the rustle of those in cloaks.
import type { Point } from 'playmesh';
import { at, box, type Brush, INK, oval, polygon } from '../../shared/draw/brush.js';
import { Jellies, type JellyView } from '../../shared/draw/jelly.js';
import { FLAVORS } from '../../shared/flavors.js';
import type { Figure, Scene } from './scenes.js';

/** In metres. */
const JELLY_SIZE = 1.6;
const KART_SIZE = 0.85;
const TICKS_PER_SECOND = 60;
const MAX_LEAN = 0.12;
const MAX_BUBBLE_LETTERS = 34;

export class Folk {
  readonly #jellies = new Jellies(JELLY_SIZE);

  /** `pixel` is the size of one, in metres. */
  draw(brush: Brush, { figures, rustles, mesh }: Scene, seconds: number, pixel: number): void {
    for (const rustle of rustles) drawRustle(brush, rustle, seconds);
    for (const figure of figures) {
      if (figure.isDriving) drawKart(brush, figure);
      else oval(brush, '#2b235030', figure.x, figure.y + 0.4, 0.85, 0.35);
    }
    const views = figures.toSorted((a, b) => a.y - b.y).map((figure) => viewOf(figure, mesh === undefined));
    this.#jellies.draw(brush, views, seconds * TICKS_PER_SECOND, 0);
    for (const figure of figures) if (figure.speech) drawSpeech(brush, figure, figure.speech, pixel);
  }
}

function viewOf(
  { x, y, vx, vy, heading, flavor, isDriving, name, isOwn, isCloaked }: Figure,
  isNamed: boolean,
): JellyView {
  const lean = (speed: number): number => Math.max(-MAX_LEAN, Math.min(MAX_LEAN, speed / TICKS_PER_SECOND));
  const feetY = y + (isDriving ? 0.15 : 0.45);
  const pose = { x, y: feetY, vx: lean(vx), vy: lean(vy), facing: Math.cos(heading), grounded: true };
  return { ...pose, seat: flavor, name: isNamed ? name : undefined, isOwn, isGhost: isCloaked };
}

function drawKart(brush: Brush, { x, y, heading, flavor, isCloaked }: Figure): void {
  const { color, shade } = FLAVORS[flavor]!;
  at(brush, x, y, () => {
    if (isCloaked) brush.globalAlpha = 0.5;
    brush.rotate(heading);
    brush.scale(KART_SIZE, KART_SIZE);
    for (const axle of [-1.1, 0.45]) box(brush, INK, [axle, -1.1, 0.7, 2.2], 0.2);
    box(brush, shade, [-1.3, -0.8, 2.85, 1.6], [0.35, 0.8, 0.8, 0.35]);
    box(brush, '#fffaf0', [-1.15, -0.66, 2.55, 1.32], [0.25, 0.66, 0.66, 0.25]);
    box(brush, color, [-1.15, -0.2, 2.55, 0.4], 0.1);
    box(brush, shade, [-1.55, -0.95, 0.4, 1.9], 0.15);
  });
}

function drawRustle(brush: Brush, { x, y }: Point, seconds: number): void {
  for (const phase of [0, 0.5]) {
    const age = (seconds + phase) % 1;
    oval(brush, `rgb(113 65 189 / ${0.4 * (1 - age)})`, x, y, 1.4 * age, 0.9 * age);
  }
}

function drawSpeech(brush: Brush, { x, y }: Point, speech: string, pixel: number): void {
  const letters = Array.from(speech);
  const text = letters.length > MAX_BUBBLE_LETTERS ? `${letters.slice(0, MAX_BUBBLE_LETTERS).join('')}…` : speech;
  at(brush, x, y - 1.5 * JELLY_SIZE, () => {
    brush.scale(pixel, pixel);
    brush.font = '600 13px ui-rounded, system-ui, sans-serif';
    brush.textAlign = 'center';
    const width = brush.measureText(text).width + 18;
    box(brush, '#2b235030', [-width / 2, -28, width, 25], 12);
    box(brush, '#ffffff', [-width / 2, -30, width, 25], 12);
    polygon(brush, '#ffffff', [-5, -6], [5, -6], [0, 1]);
    brush.fillStyle = INK;
    brush.fillText(text, 0, -13);
  });
}
