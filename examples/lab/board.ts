// The canvas of a scene, with a real button over each peer, so that a pointer, a keyboard and a screen reader all reach it.
import { element } from '../shared/dom.js';
import type { Brush } from '../shared/draw/brush.js';
import type { Size, Spot } from './draw/view.js';

const MOVES: Record<string, number> = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

export class Board {
  readonly #root: HTMLElement;
  readonly #canvas = element('canvas', { ariaHidden: 'true' });
  readonly #buttons: HTMLButtonElement[] = [];
  readonly #crash: (peer: number) => void;
  #spots: readonly Spot[] = [];
  /** The peers are one stop for Tab, and this is the one that it reaches. */
  #current = 0;

  constructor(root: HTMLElement, crash: (peer: number) => void) {
    this.#root = root;
    this.#crash = crash;
    root.append(this.#canvas);
    root.onkeydown = (event) => {
      const move = MOVES[event.key];
      if (move === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      this.#buttons.at((this.#current + move) % this.#buttons.length)?.focus();
    };
  }

  paint(draw: (brush: Brush, size: Size) => Spot[]): void {
    const size = { width: this.#root.clientWidth, height: this.#root.clientHeight };
    this.#spots = draw(freshBrush(this.#canvas, size), size);
    for (const button of this.#buttons.splice(this.#spots.length)) button.remove();
    if (this.#current >= this.#spots.length) this.#current = 0;
    this.#spots.forEach(({ x, y, width, height, name, isCrashed }, index) => {
      const button = (this.#buttons[index] ??= this.#addButton(index));
      const title = isCrashed ? `${name} has crashed` : `Crash ${name}`;
      // It is not `disabled`, which would lose the focus.
      if (button.title !== title) Object.assign(button, { title, ariaLabel: title, ariaDisabled: String(isCrashed) });
      button.style.cssText = `left:${x - width / 2}px;top:${y - height / 2}px;width:${width}px;height:${height}px`;
    });
    this.#moveTabStop(this.#current);
  }

  #addButton(index: number): HTMLButtonElement {
    const onclick = (): void => this.#crash(this.#spots[index]!.peer);
    const onfocus = (): void => this.#moveTabStop(index);
    return this.#root.appendChild(element('button', { type: 'button', tabIndex: -1, onclick, onfocus }));
  }

  #moveTabStop(index: number): void {
    this.#buttons[this.#current]?.setAttribute('tabindex', '-1');
    this.#buttons[index]?.setAttribute('tabindex', '0');
    this.#current = index;
  }
}

/** Clears the canvas, and gives a brush that draws in CSS pixels. */
export function freshBrush(canvas: HTMLCanvasElement, size: Size): Brush {
  const [width, height] = [Math.round(size.width * devicePixelRatio), Math.round(size.height * devicePixelRatio)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const brush = canvas.getContext('2d')!;
  brush.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  brush.clearRect(0, 0, size.width, size.height);
  return brush;
}
