// Draws a scene of the race on the canvas.
import type { Point } from 'playmesh';
import { Jellies, type JellyView } from '../../shared/draw/jelly.js';
import { Particles } from '../../shared/draw/particles.js';
import type { Theme } from '../../shared/draw/themes.js';
import { type Field, Viewport } from '../../shared/draw/viewport.js';
import { COLUMNS, type Level, ROWS } from '../rules/level.js';
import { drawProps, drawWater, type PropState } from './props.js';
import { drawScenery } from './scenery.js';

export interface Scene extends PropState {
  readonly level: Level;
  readonly theme: Theme;
  readonly jellies: readonly JellyView[];
  readonly focus: Point;
}

/** Any smaller and a jelly is hard to see. In a tall window, thumbs get most of the spare room. */
const FIT = { columns: COLUMNS, rows: ROWS, minTilePx: 28, topShare: 0.35 };

export class Stage {
  readonly particles = new Particles();
  readonly jellies = new Jellies();
  readonly #viewport: Viewport;
  #field: (Field & { level: Level }) | undefined;

  constructor(canvas: HTMLCanvasElement) {
    this.#viewport = new Viewport(canvas);
  }

  draw(scene: Scene, elapsedSeconds: number): void {
    const { level, theme, clock } = scene;
    if (this.#field?.level !== level) {
      this.#field = { ...FIT, level, paint: (brush, area) => drawScenery(brush, level, theme, area) };
    }
    const area = this.#viewport.begin(this.#field, scene.focus.x, elapsedSeconds);
    const { brush } = this.#viewport;
    drawProps(brush, level, scene);
    this.jellies.draw(brush, scene.jellies, clock, elapsedSeconds);
    drawWater(brush, theme.water, clock, area);
    this.particles.draw(brush, elapsedSeconds);
  }
}
