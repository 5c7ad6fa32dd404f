// Draws a scene with the eye in the middle of the window, and keeps what fades: beams, particles and a flinch.
import type { Point } from 'playmesh';
import type { Brush } from '../../shared/draw/brush.js';
import { Jellies } from '../../shared/draw/jelly.js';
import { Particles } from '../../shared/draw/particles.js';
import { FLAVORS } from '../../shared/flavors.js';
import { HEIGHT, WIDTH } from '../rules/map.js';
import { drawOverJelly, drawPuddle, drawUnderJelly, jellyOf } from './fighters.js';
import { drawFog, drawHedges, drawJam, drawLawn, drawMap } from './garden.js';
import type { Scene } from './scenes.js';

/** At most this many tiles fit along the window's shorter side, and along its longer one. */
const TILES = { short: 17, long: 32 };
const MAX_PIXEL_RATIO = 2;
const NIGHT = '#161a3a';
const BEAM_SECONDS = 0.2;
const FLINCH_SECONDS = 0.3;

export class Stage {
  readonly particles = new Particles();
  readonly jellies = new Jellies();
  readonly #brush: Brush;
  readonly #map = document.querySelector<HTMLCanvasElement>('canvas.map')!.getContext('2d')!;
  /** Each jelly's latest, with the share of its life that is left. */
  readonly #beams = new Map<number, { from: Point; to: Point; life: number }>();
  #layers: { scale: number; lawn: HTMLCanvasElement; hedges: HTMLCanvasElement } | undefined;
  #flinch = 0;

  constructor(canvas: HTMLCanvasElement) {
    this.#brush = canvas.getContext('2d')!;
    addEventListener('resize', () => (this.#layers = undefined));
  }

  addBeam(id: number, from: Point, to: Point): void {
    this.#beams.set(id, { from, to, life: 1 });
  }

  flinch(): void {
    this.#flinch = 1;
  }

  draw(scene: Scene, elapsedSeconds: number): void {
    const { clock, eye, own, fighters, jams } = scene;
    const brush = this.#brush;
    const { scale, lawn, hedges } = (this.#layers ??= this.#fit());
    const { width, height } = brush.canvas;
    const shake = 0.12 * this.#flinch * Math.sin(1.3 * clock);
    const [leftPx, topPx] = [Math.round(width / 2 - (eye.x + shake) * scale), Math.round(height / 2 - eye.y * scale)];
    const paste = (layer: HTMLCanvasElement): void => brush.drawImage(layer, -2, -2, WIDTH + 4, HEIGHT + 4);
    const standing = fighters.filter(({ row }) => row.health > 0);

    brush.resetTransform();
    brush.clearRect(0, 0, width, height);
    brush.setTransform(scale, 0, 0, scale, leftPx, topPx);
    drawFog(brush, eye);
    brush.globalCompositeOperation = 'destination-over';
    paste(lawn);
    brush.globalCompositeOperation = 'source-over';
    for (const fighter of fighters) if (fighter.row.health === 0) drawPuddle(brush, fighter);
    paste(hedges);
    for (const jam of jams) drawJam(brush, jam, clock);
    this.#drawBeams(elapsedSeconds);
    for (const fighter of standing) drawUnderJelly(brush, fighter);
    this.jellies.draw(
      brush,
      standing.map((each) => jellyOf(each, each === own)),
      clock,
      elapsedSeconds,
    );
    for (const fighter of standing) drawOverJelly(brush, fighter, fighter === own);
    this.particles.draw(brush, elapsedSeconds);

    if (own?.row.health === 0) this.#cover(NIGHT, 0.35);
    if (this.#flinch > 0) this.#cover('#d6336c', 0.22 * this.#flinch);
    this.#flinch = Math.max(0, this.#flinch - elapsedSeconds / FLINCH_SECONDS);
    drawMap(this.#map, scene);
  }

  #drawBeams(elapsedSeconds: number): void {
    const brush = this.#brush;
    for (const [id, beam] of this.#beams) {
      brush.beginPath();
      for (const { x, y } of [beam.from, beam.to]) brush.lineTo(x, y);
      for (const [color, width] of [
        [FLAVORS[id]!.color, 0.3],
        ['#ffffff', 0.12],
      ] as const) {
        Object.assign(brush, { strokeStyle: color, lineWidth: width * beam.life, lineCap: 'round' }).stroke();
      }
      if ((beam.life -= elapsedSeconds / BEAM_SECONDS) <= 0) this.#beams.delete(id);
    }
  }

  #cover(color: string, opacity: number): void {
    const brush = this.#brush;
    brush.resetTransform();
    Object.assign(brush, { fillStyle: color, globalAlpha: opacity });
    brush.fillRect(0, 0, brush.canvas.width, brush.canvas.height);
    brush.globalAlpha = 1;
  }

  /** Sizes the canvas, and paints once what never changes. `scale` is in canvas pixels to a tile. */
  #fit(): { scale: number; lawn: HTMLCanvasElement; hedges: HTMLCanvasElement } {
    const { canvas } = this.#brush;
    const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    const sides = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(1, Math.round(side * ratio)));
    [canvas.width, canvas.height] = sides as [number, number];
    const scale = Math.ceil(Math.max(Math.min(...sides) / TILES.short, Math.max(...sides) / TILES.long));
    const paint = (draw: (brush: Brush) => void): HTMLCanvasElement => {
      const layer = document.createElement('canvas');
      [layer.width, layer.height] = [(WIDTH + 4) * scale, (HEIGHT + 4) * scale];
      const brush = layer.getContext('2d')!;
      brush.setTransform(scale, 0, 0, scale, 2 * scale, 2 * scale);
      draw(brush);
      return layer;
    };
    return { scale, lawn: paint(drawLawn), hedges: paint(drawHedges) };
  }
}
