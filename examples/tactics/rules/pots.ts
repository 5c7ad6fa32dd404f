// What pots do: breed jellies for their owner, swallow attackers, and change hands.
import type { StepContext } from 'playmesh';
import { fullGuardOf, length, radiusOf, SITES } from './map.js';
import { MAX_ARMY, NOBODY, type State, TICK_RATE } from './schema.js';

/** For a pot of size 1. It divides by every size. */
const BREED_TICKS = 24;
const MEND_TICKS = TICK_RATE;
/** With none, a pot between two swarms would change hands on every tick. */
const FIRST_GUARD = 5;

/** The data of the effect 'capture'. */
export interface Capture {
  readonly pot: number;
  readonly seat: number;
  readonly loser: number;
}

export function stepPots(state: State, { tick, random, emit }: StepContext): void {
  const { units, pots } = state;
  for (const id of units.ids()) {
    const post = units.post[id]!;
    const site = SITES[post]!;
    if (pots.owner[post] === units.seat[id]) continue;
    if (length(units.x[id]! - site.x, units.y[id]! - site.y) > radiusOf(site)) continue;
    if (pots.guard[post]! > 0) {
      pots.guard[post]!--;
      units.despawn(id);
    } else {
      emit('capture', { pot: post, seat: units.seat[id]!, loser: pots.owner[post]! } satisfies Capture);
      pots.owner[post] = units.seat[id]!;
      pots.guard[post] = FIRST_GUARD;
    }
  }

  countArmies(state);
  SITES.forEach((site, pot) => {
    if (pots.owner[pot] === NOBODY) return;
    if (tick % MEND_TICKS === 0 && pots.guard[pot]! < fullGuardOf(site)) pots.guard[pot]!++;
    if (tick % (BREED_TICKS / site.size) === 0) breed(state, pot, 1, random);
  });
}

/** `spread` is the width of the square in which they appear. */
export function breed(state: State, pot: number, count: number, random: () => number, spread = 1): void {
  const { units, pots, players } = state;
  const seat = pots.owner[pot]!;
  const { x, y } = SITES[pot]!;
  for (let born = 0; born < count && players.army[seat]! < MAX_ARMY; born++) {
    const place = { x: x + (random() - 0.5) * spread, y: y + (random() - 0.5) * spread };
    Object.assign(units.row(units.spawn()), { seat, post: pot, ...place });
    players.army[seat]!++;
  }
}

export function countArmies({ units, players }: State): void {
  players.army.fill(0);
  for (const id of units.ids()) players.army[units.seat[id]!]!++;
}

export function potsHeldBy({ pots }: State, seat: number): number {
  return pots.owner.reduce((count, owner) => count + Number(owner === seat), 0);
}
