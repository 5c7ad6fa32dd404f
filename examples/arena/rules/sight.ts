// Who may know of whom. Replication, effects and bots all go by these rules, so none of them gives away more.
import type { Point, Sense } from 'playmesh';
import { distance, isClear } from './map.js';
import type { State, state } from './schema.js';

export const SIGHT_RANGE = 9;
export const SENSOR_RANGE = 16;
/** A jelly shows as soon as this much to either side of its middle does. */
const FLANK = 0.4;

/** The nimbus is how far a seat senses, and the aura from how far a row can be sensed. */
export const senses = {
  sight: {
    nimbus: SIGHT_RANGE,
    aura: (state, field, id) => (field === 'fighters' && isCloaked(state, id) ? 0 : Infinity),
  },
  sensor: {
    nimbus: (state, seat) => (isSensing(state, seat) ? SENSOR_RANGE : 0),
  },
} satisfies Record<string, Sense<typeof state>>;

function isCloaked({ fighters }: State, id: number): boolean {
  return fighters.row(id).cloakTicks > 0;
}

function isSensing({ fighters }: State, id: number): boolean {
  return fighters.has(id) && fighters.row(id).sensorTicks > 0;
}

/** Hedges hide things from all but the sensor. Range and the cloak are left to `senses`. */
export function isUnhidden(state: State, viewer: number, thing: Point): boolean {
  return state.fighters.has(viewer) && (isSensing(state, viewer) || isInView(state.fighters.row(viewer), thing));
}

function isInView(eye: Point, thing: Point): boolean {
  const gap = distance(eye, thing);
  if (gap < FLANK) return true;
  const [sideX, sideY] = [(FLANK * (eye.y - thing.y)) / gap, (FLANK * (thing.x - eye.x)) / gap];
  return [0, -1, 1].some((side) => isClear(eye, { x: thing.x + side * sideX, y: thing.y + side * sideY }));
}

/** Whether the viewer is sent that fighter: `senses` and `isUnhidden` together. */
export function knowsOf(state: State, viewer: number, id: number): boolean {
  if (viewer === id) return true;
  const fighter = state.fighters.row(id);
  const bySight = Math.min(senses.sight.nimbus, senses.sight.aura(state, 'fighters', id));
  const reach = Math.max(bySight, senses.sensor.nimbus(state, viewer));
  return distance(state.fighters.row(viewer), fighter) < reach && isUnhidden(state, viewer, fighter);
}

/** Those who may be told what a fighter does. */
export function witnessesOf(state: State, id: number): number[] {
  return [...state.fighters.ids()].filter((viewer) => knowsOf(state, viewer, id));
}
