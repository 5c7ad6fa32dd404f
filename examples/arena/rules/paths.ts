// The bots' ways through the garden: for each landmark, how many steps away every tile is.
import type { Point } from 'playmesh';
import { distance, HEDGES, JAM_SPOTS, WIDTH } from './map.js';

/** The jam comes first. */
export const LANDMARKS: readonly Point[] = [
  ...JAM_SPOTS,
  ...[8.5, 15.5, 23.5].flatMap((x) => [2.5, 8.5, 15.5, 21.5].map((y) => ({ x, y }))),
];

const STEPS = LANDMARKS.map(stepsFrom);

export function nearestLandmark(to: Point, among = LANDMARKS): number {
  return LANDMARKS.indexOf(among.reduce((best, each) => (distance(to, each) < distance(to, best) ? each : best)));
}

/** The middle of the next tile on the way, or undefined on arrival. */
export function wayTo(landmark: number, from: Point): Point | undefined {
  const stepsAt = (point: Point): number => STEPS[landmark]!.get(tileOf(point)) ?? Infinity;
  const closer = neighboursOf(from).filter((next) => stepsAt(next) < stepsAt(from));
  return closer.sort((a, b) => distance(a, LANDMARKS[landmark]!) - distance(b, LANDMARKS[landmark]!))[0];
}

/** Breadth first: the loop also reaches the tiles that are added while it runs. */
function stepsFrom(start: Point): Map<number, number> {
  const steps = new Map([[tileOf(start), 0]]);
  const queue = [start];
  for (const point of queue) {
    for (const next of neighboursOf(point).filter((each) => !steps.has(tileOf(each)))) {
      steps.set(tileOf(next), steps.get(tileOf(point))! + 1);
      queue.push(next);
    }
  }
  return steps;
}

function tileOf({ x, y }: Point): number {
  return Math.floor(y) * WIDTH + Math.floor(x);
}

function neighboursOf(point: Point): Point[] {
  const [x, y] = [Math.floor(point.x) + 0.5, Math.floor(point.y) + 0.5];
  return [-1, 1]
    .flatMap((step) => [
      { x: x + step, y },
      { x, y: y + step },
    ])
    .filter(isOpen);
}

function isOpen({ x, y }: Point): boolean {
  return !HEDGES.some(([left, top, right, bottom]) => x > left && x < right && y > top && y < bottom);
}
