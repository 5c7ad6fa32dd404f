// Draws a scene of the match on the canvas.
import { at, type Brush, oval, polygon, TURN } from '../../shared/draw/brush.js';
import { Jellies, type JellyView } from '../../shared/draw/jelly.js';
import { Particles } from '../../shared/draw/particles.js';
import { type Field, Viewport } from '../../shared/draw/viewport.js';
import { FLOOR_Y, JELLY_RADIUS, WIDTH } from '../rules/arena.js';
import { KICK_REACH } from '../rules/play.js';
import { drawBall, drawCrate, drawPitch, type Pose } from './pitch.js';

interface PlayerView extends JellyView {
  readonly ticksSinceKick: number;
}

export interface Scene {
  readonly clock: number;
  readonly players: readonly PlayerView[];
  readonly ball: Pose;
  readonly crates: readonly Pose[];
  readonly focusX: number;
}

const FIELD: Field = { columns: WIDTH, rows: FLOOR_Y + 2, minTilePx: 22, topShare: 0.4, paint: drawPitch };
const SHOCK_TICKS = 12;

export class Stage {
  readonly particles = new Particles();
  readonly jellies = new Jellies(2.2 * JELLY_RADIUS);
  readonly #viewport: Viewport;

  constructor(canvas: HTMLCanvasElement) {
    this.#viewport = new Viewport(canvas);
  }

  draw({ clock, players, ball, crates, focusX }: Scene, elapsedSeconds: number): void {
    this.#viewport.begin(FIELD, focusX, elapsedSeconds);
    const { brush } = this.#viewport;
    oval(brush, '#2b235030', ball.x, FLOOR_Y + 0.12, 0.25 + 0.03 * ball.y, 0.1);
    for (const crate of crates) drawCrate(brush, crate);
    for (const player of players) drawShock(brush, player);
    drawBall(brush, ball);
    this.jellies.draw(brush, players, clock, elapsedSeconds);
    this.particles.draw(brush, elapsedSeconds);
    drawPointer(brush, ball);
  }
}

/** The ring that shows how far a kick reaches. */
function drawShock(brush: Brush, { x, y, ticksSinceKick }: PlayerView): void {
  const progress = ticksSinceKick / SHOCK_TICKS;
  if (progress >= 1) return;
  brush.strokeStyle = '#ffffff';
  brush.lineWidth = 0.3 * (1 - progress);
  brush.beginPath();
  brush.arc(x, y - JELLY_RADIUS, JELLY_RADIUS + (KICK_REACH - JELLY_RADIUS - 0.3) * Math.sqrt(progress), 0, TURN);
  brush.stroke();
}

/** On a narrow screen the ball can be out of sight. */
function drawPointer(brush: Brush, ball: Pose): void {
  const { a: scale, e: originPx } = brush.getTransform();
  const [left, right] = [-originPx / scale, (brush.canvas.width - originPx) / scale];
  if (ball.x > left && ball.x < right) return;
  const side = ball.x <= left ? -1 : 1;
  at(brush, (side < 0 ? left : right) - side * 0.2, ball.y, () => {
    polygon(brush, '#2b2350c0', [0, 0], [-side * 0.7, -0.45], [-side * 0.7, 0.45]);
  });
}
