// Draws a scene of the battle on the canvas. In a tall window the field is turned on its side.
import type { Point } from 'playmesh';
import { at, type Brush, polygon } from '../../shared/draw/brush.js';
import { type Burst, DUST, Particles } from '../../shared/draw/particles.js';
import { type Field, Viewport } from '../../shared/draw/viewport.js';
import { FLAVORS } from '../../shared/flavors.js';
import { HEIGHT, length, SITES, WIDTH } from '../rules/map.js';
import { drawMeadow } from './meadow.js';
import { drawLabels, drawPot, type PotView } from './pots.js';
import { UnitSprites } from './units.js';

export interface UnitView extends Readonly<Point> {
  readonly id: number;
  /** Never the same for two jellies. When one goes missing, it has popped. */
  readonly key?: string;
  readonly seat: number;
  readonly goal: Point;
  readonly isSelected: boolean;
}

interface Arrow {
  readonly from: Point;
  readonly to: Point;
  /** Otherwise it is only being aimed. */
  readonly isOrdered: boolean;
}

export interface Scene {
  readonly seconds: number;
  readonly ownSeat: number;
  readonly units: readonly UnitView[];
  readonly pots: readonly PotView[];
  readonly arrows: readonly Arrow[];
}

/** More than this in one frame is a new battle or a tab that was hidden, and no fight. */
const MAX_POPS = 30;

/** It is its own inverse. */
type Orientation = (point: Point) => Point;
const AS_IT_IS: Orientation = ({ x, y }) => ({ x, y });
const ON_ITS_SIDE: Orientation = ({ x, y }) => ({ x: y, y: x });

interface Layout extends Field {
  readonly orient: Orientation;
  readonly headroom: number;
}

/** The room above and below the field, in tiles, is for the scores and buttons. */
function layoutOf(orient: Orientation, headroom: number, footroom: number): Layout {
  const { x: columns, y: rows } = orient({ x: WIDTH, y: HEIGHT });
  const paint: Field['paint'] = (brush, area) => {
    brush.translate(0, headroom);
    drawMeadow(brush, { ...area, top: area.top - headroom }, SITES.map(orient));
  };
  return { columns, rows: headroom + rows + footroom, minTilePx: 0, topShare: 0.5, paint, orient, headroom };
}

const WIDE = layoutOf(AS_IT_IS, 1.4, 0.2);
const TALL = layoutOf(ON_ITS_SIDE, 3.4, 1.4);

export class Stage {
  readonly #particles = new Particles();
  readonly #sprites = new UnitSprites();
  readonly #viewport: Viewport;
  #orient = AS_IT_IS;
  #lastUnits: readonly UnitView[] = [];

  constructor(canvas: HTMLCanvasElement) {
    this.#viewport = new Viewport(canvas);
  }

  /** Where a pointer is on the field. */
  locate(event: PointerEvent): Point {
    return this.#orient(this.#viewport.locate(event));
  }

  burstAt(pot: number, burst: Burst): void {
    this.#particles.burst(this.#orient(SITES[pot]!), burst);
  }

  draw({ seconds, ownSeat, units, pots, arrows }: Scene, elapsedSeconds: number): void {
    const layout = innerHeight > innerWidth ? TALL : WIDE;
    const { orient, headroom } = layout;
    this.#orient = orient;
    this.#viewport.begin(layout, 0, elapsedSeconds);
    const { brush } = this.#viewport;
    brush.translate(0, headroom);
    const eachPot = (draw: typeof drawLabels): void =>
      pots.forEach((view, pot) => {
        const { x, y } = orient(SITES[pot]!);
        at(brush, x, y, () => draw(brush, pot, view, ownSeat));
      });

    eachPot(drawPot);
    for (const unit of units) {
      const { x, y } = orient(unit);
      const hop = 0.07 * Math.abs(Math.sin(seconds * 7 + unit.id));
      this.#sprites.draw(brush, unit, x, y - hop, orient(unit.goal).x < x);
    }
    for (const { from, to, isOrdered } of arrows) {
      drawArrow(brush, orient(from), orient(to), isOrdered ? `${FLAVORS[ownSeat]!.shade}99` : '#ffffff', seconds);
    }
    eachPot(drawLabels);
    this.#popMissing(units);
    this.#particles.draw(brush, elapsedSeconds);
  }

  /** Hundreds of pops are cheaper to notice here than to send through the game as effects. */
  #popMissing(units: readonly UnitView[]): void {
    const alive = new Set(units.map(({ key }) => key));
    const popped = this.#lastUnits.filter(({ key }) => key !== undefined && !alive.has(key));
    this.#lastUnits = units;
    if (popped.length > MAX_POPS) return;
    for (const unit of popped) {
      this.#particles.burst(this.#orient(unit), { ...DUST, count: 3, colors: [FLAVORS[unit.seat]!.color, '#ffffff'] });
    }
  }
}

/** A row of darts that flows towards the target, and stops short of it. */
function drawArrow(brush: Brush, from: Point, to: Point, color: string, seconds: number): void {
  const span = length(to.x - from.x, to.y - from.y);
  at(brush, from.x, from.y, () => {
    brush.rotate(Math.atan2(to.y - from.y, to.x - from.x));
    for (let x = 1 + ((seconds * 2) % 0.7); x < span - 1.1; x += 0.7) {
      polygon(brush, color, [x + 0.2, 0], [x - 0.2, -0.22], [x - 0.08, 0], [x - 0.2, 0.22]);
    }
  });
}
