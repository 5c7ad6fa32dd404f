// What there is to draw: a room at this instant, or the garden behind the menu.
import type { Point } from 'playmesh';
import { TURN } from '../../shared/draw/brush.js';
import type { ArenaRoom } from '../game.js';
import type { Names } from '../hud.js';
import { distance, HEIGHT, JAM_SPOTS, WIDTH } from '../rules/map.js';
import { type Fighter, TICK_RATE } from '../rules/schema.js';
import { isUnhidden, knowsOf, SENSOR_RANGE, SIGHT_RANGE } from '../rules/sight.js';

export interface FighterView extends Readonly<Point> {
  readonly row: Readonly<Fighter>;
  readonly aim: number;
  readonly id: number;
  readonly name: string;
  readonly isAway: boolean;
  readonly isLeader: boolean;
}

export interface Scene {
  /** In ticks. */
  readonly clock: number;
  readonly eye: Point;
  readonly own?: FighterView;
  readonly fighters: readonly FighterView[];
  readonly jams: readonly Point[];
}

const MIDDLE = { x: WIDTH / 2, y: HEIGHT / 2 };

export function roomScene(room: ArenaRoom, names: Names): Scene {
  const { state, seat } = room;
  const clock = room.ticks + room.alpha;
  if (!state.fighters.has(seat)) return { clock, eye: MIDDLE, fighters: [], jams: [] };
  // A client is sent only what it may see, but a tab that hosts has everything, and must not show it.
  const fighters = [...state.fighters.ids()]
    .filter((id) => knowsOf(state, seat, id))
    .map((id) => viewOf(room, names, id));
  const own = fighters.find(({ id }) => id === seat)!;
  const reach = own.row.sensorTicks > 0 ? SENSOR_RANGE : SIGHT_RANGE;
  const jams = [...state.jams.ids()]
    .map((id) => state.jams.row(id))
    .filter((jam) => jam.growTicks === 0 && distance(own, jam) < reach && isUnhidden(state, seat, jam));
  return { clock, eye: own, own, fighters, jams };
}

/** `alpha` of the way from the last tick to this one, which is smooth at any frame rate. */
function viewOf({ state, previous, alpha }: ArenaRoom, names: Names, id: number): FighterView {
  const now = state.fighters.row(id);
  const wasThere = previous.fighters.has(id) && previous.fighters.generation(id) === state.fighters.generation(id);
  const before = wasThere ? previous.fighters.row(id) : now;
  const turned = now.aim - before.aim - TURN * Math.round((now.aim - before.aim) / TURN);
  const { zaps, isAway } = state.scores.row(id);
  return {
    row: now,
    x: before.x + alpha * (now.x - before.x),
    y: before.y + alpha * (now.y - before.y),
    aim: before.aim + alpha * turned,
    id,
    name: names.of(id),
    isAway,
    isLeader: [...state.scores.ids()].every((other) => other === id || state.scores.row(other).zaps < zaps) && zaps > 0,
  };
}

export function menuScene(nowSeconds: number): Scene {
  const eye = { x: MIDDLE.x + 7.5 * Math.cos(nowSeconds / 6), y: MIDDLE.y + Math.sin(nowSeconds / 6) };
  return { clock: nowSeconds * TICK_RATE, eye, fighters: [], jams: JAM_SPOTS };
}
