// The camera, and the order in which things are drawn.
import { type Brush, TURN } from '../../shared/draw/brush.js';
import { NIMBUS } from '../realm.js';
import { Folk } from './folk.js';
import { drawMesh } from './mesh.js';
import { drawPark } from './park.js';
import type { Scene } from './scenes.js';
import { drawAim, ThingsPainter } from './things.js';

const MAX_PIXEL_RATIO = 2;
/** In metres, along the window's diagonal. All that is on screen is then within sight. */
const VIEW_DIAGONAL = 2 * NIMBUS.sight;
const MIN_METRE_PX = 16;
/** The mesh view fits this many metres across the window's shorter side, if they stay large enough to make out. */
const MESH_SPAN = 2.2 * NIMBUS.sight;
const MIN_MESH_METRE_PX = 8;
const ZOOM_RATE = 8;

export class Stage {
  readonly #canvas: HTMLCanvasElement;
  readonly #brush: Brush;
  readonly #folk = new Folk();
  readonly #things = new ThingsPainter();
  #metrePx: number | undefined;
  #seconds = 0;

  constructor(canvas: HTMLCanvasElement) {
    this.#canvas = canvas;
    this.#brush = canvas.getContext('2d', { alpha: false })!;
  }

  draw(scene: Scene, elapsedSeconds: number): void {
    const [canvas, brush, { focus, mesh }] = [this.#canvas, this.#brush, scene];
    const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    const [width, height] = [Math.round(canvas.clientWidth * ratio), Math.round(canvas.clientHeight * ratio)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const metrePx = this.#zoom(mesh !== undefined, elapsedSeconds);
    const scale = ratio * metrePx;
    brush.setTransform(scale, 0, 0, scale, width / 2 - focus.x * scale, height / 2 - focus.y * scale);
    const [reachX, reachY] = [width / 2 / scale, height / 2 / scale];
    const area = { left: focus.x - reachX, right: focus.x + reachX, top: focus.y - reachY, bottom: focus.y + reachY };
    this.#seconds += elapsedSeconds;

    drawPark(brush, area, this.#seconds);
    if (scene.aim) drawAim(brush, scene.aim);
    this.#things.draw(brush, scene.things ?? [], this.#seconds, elapsedSeconds);
    brush.beginPath();
    brush.rect(area.left, area.top, 2 * reachX, 2 * reachY);
    brush.fillStyle = '#1d1840a0';
    if (mesh) brush.fill();
    if (scene.sight !== undefined) {
      brush.moveTo(focus.x + scene.sight, focus.y);
      brush.arc(focus.x, focus.y, scene.sight, 0, TURN);
      brush.fillStyle = '#1d184060';
      brush.fill('evenodd');
    }
    if (mesh) drawMesh(brush, mesh, focus, 1 / metrePx);
    this.#folk.draw(brush, scene, this.#seconds, 1 / metrePx);
  }

  #zoom(showsMesh: boolean, elapsedSeconds: number): number {
    const { clientWidth, clientHeight } = this.#canvas;
    const wanted = showsMesh
      ? Math.max(MIN_MESH_METRE_PX, Math.min(clientWidth, clientHeight) / MESH_SPAN)
      : Math.max(MIN_METRE_PX, Math.hypot(clientWidth, clientHeight) / VIEW_DIAGONAL);
    return (this.#metrePx = wanted + ((this.#metrePx ?? wanted) - wanted) * Math.exp(-ZOOM_RATE * elapsedSeconds));
  }
}
