// What lies about in the commons: where chests and bunnies begin, how they behave, and the grid that blocks stand on.
import type { Point } from 'playmesh';
import type { Behavior, NewObject, WorldObject } from 'playmesh/world';
import { BLOCK, type Cell, LANE_SPACING, noise, obstacleNear, PLAZA, SIZE } from './map.js';

const MAX_GOLD = 50;
const REFILL_MS = 20_000;
/** In metres. A bunny keeps within `roam` of its crossing, and makes off when a player is within `shy`. */
const BUNNY = { hop: 5, roam: 20, shy: 4, everyMs: 2500 };
const PATH_SHARES = [0.2, 0.4, 0.6, 0.8, 1];

export const gapBetween = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);
export const blockIdOf = ({ column, row }: Cell): string => `block ${column} ${row}`;
export const centreOf = ({ column, row }: Cell): Point => ({ x: (column + 0.5) * BLOCK, y: (row + 0.5) * BLOCK });

/** Other players wrote an object's data, so it may be anything. */
export function numberIn({ data }: WorldObject, field: 'gold' | 'flavor', most: number): number {
  const value = (data as Record<string, unknown> | null | undefined)?.[field];
  return Number.isInteger(value) ? Math.max(0, Math.min(most, value as number)) : 0;
}

export const goldIn = (chest: WorldObject): number => numberIn(chest, 'gold', MAX_GOLD);

export function isClear(point: Point, radius: number): boolean {
  const obstacle = obstacleNear(point);
  const isInside = Math.min(point.x, point.y, SIZE - point.x, SIZE - point.y) >= radius;
  return isInside && (!obstacle || gapBetween(obstacle, point) >= obstacle.radius + radius);
}

function crossingNear({ x, y }: Point): Point {
  const nearest = (coordinate: number): number =>
    Math.max(LANE_SPACING, Math.min(SIZE - LANE_SPACING, LANE_SPACING * Math.round(coordinate / LANE_SPACING)));
  return { x: nearest(x), y: nearest(y) };
}

/** What belongs to the nearest crossing, by id. Whoever comes by first puts it there. */
export function nativesNear(point: Point): Map<string, NewObject> {
  const { x, y } = crossingNear(point);
  const isPlaza = x === PLAZA.x && y === PLAZA.y;
  const natives = new Map<string, NewObject>();
  const add = (kind: string, dx: number, dy: number, data?: unknown): void =>
    void natives.set(`${kind} ${x + dx} ${y + dy}`, { kind, at: { x: x + dx, y: y + dy }, data });
  const full = { gold: 10 + Math.floor(noise(x, y, 0) * (MAX_GOLD - 10)) };
  if (isPlaza) for (const dx of [-13, 13]) add('chest', dx, 0, full);
  else add('chest', 0, 0, full);
  for (const dy of [-7, 7]) add('bunny', 0, dy);
  if (isPlaza) for (const dx of [-7, 7]) add('bunny', dx, 0);
  return natives;
}

export function behaviorsAmong(isBlocked: (point: Point) => boolean): Record<string, Behavior> {
  return {
    chest: {
      everyMs: REFILL_MS,
      step: (chest, { random }) => (goldIn(chest) > 0 ? undefined : { data: { gold: Math.ceil(MAX_GOLD * random()) } }),
    },
    bunny: {
      everyMs: BUNNY.everyMs,
      step(bunny, { players: [nearest], random }) {
        const isStartled = nearest !== undefined && gapBetween(nearest, bunny) < BUNNY.shy;
        const away = isStartled ? Math.atan2(bunny.y - nearest.y, bunny.x - nearest.x) : 0;
        const angle = away + (isStartled ? 1 : 2) * Math.PI * (random() - 0.5);
        const length = BUNNY.hop * (isStartled ? 1 : 0.3 + 0.5 * random());
        const path = PATH_SHARES.map((share) => ({
          x: bunny.x + share * length * Math.cos(angle),
          y: bunny.y + share * length * Math.sin(angle),
        }));
        const at = path.at(-1)!;
        const isFree = path.every((point) => isClear(point, 0.5) && !isBlocked(point));
        return isFree && gapBetween(at, crossingNear(bunny)) <= BUNNY.roam ? { at } : undefined;
      },
    },
  };
}
