// What a jelly does in a tick: its gadgets, its shot, its move, and the jam that it finds.
import { math, type Point, type StepContext } from 'playmesh';
import { castRay, distance, lengthOf, pushOut } from './map.js';
import { type Effects, type Fighter, FULL_HEALTH, type Input, NOBODY, type State, TICK_RATE } from './schema.js';
import { SIGHT_RANGE, witnessesOf } from './sight.js';

export const RADIUS = 0.45;
export const GADGETS = {
  cloak: { lastsTicks: 4 * TICK_RATE, waitTicks: 11 * TICK_RATE },
  sensor: { lastsTicks: 3 * TICK_RATE, waitTicks: 9 * TICK_RATE },
};
const SPEED = 5.4 / TICK_RATE;
const CLOAKED_SPEED = 7 / TICK_RATE;
/** The share of the way to the wanted speed that each tick makes up. */
const GRIP = 0.25;
const RELOAD_TICKS = 20;
const DOWN_TICKS = 2.5 * TICK_RATE;
const JAM_GROW_TICKS = 12 * TICK_RATE;
const COUNTDOWNS = [
  'reloadTicks',
  'shieldTicks',
  'cloakTicks',
  'cloakWaitTicks',
  'sensorTicks',
  'sensorWaitTicks',
] as const;

export function useGadgets(state: State, id: number, input: Input, { emit }: StepContext): void {
  const fighter = state.fighters.row(id);
  for (const countdown of COUNTDOWNS) if (fighter[countdown] > 0) fighter[countdown]--;
  for (const gadget of ['cloak', 'sensor'] as const) {
    if (!input[gadget] || fighter[`${gadget}WaitTicks`] > 0) continue;
    emit(gadget, { id }, { to: witnessesOf(state, id) });
    fighter[`${gadget}Ticks`] = GADGETS[gadget].lastsTicks;
    fighter[`${gadget}WaitTicks`] = GADGETS[gadget].waitTicks;
  }
}

export function shoot(state: State, id: number, { aim, fire }: Input, context: StepContext): void {
  const fighter = state.fighters.row(id);
  fighter.aim = aim;
  if (!fire || fighter.reloadTicks > 0) return;
  Object.assign(fighter, { reloadTicks: RELOAD_TICKS, cloakTicks: 0, shieldTicks: 0 });
  const shot: Effects['shot'] = { id, x: fighter.x, y: fighter.y, aim };
  context.emit('shot', shot, { to: witnessesOf(state, id) });
  // The others are put back to where this player's screen had them, so nobody has to aim ahead of their lag.
  const { target } = trace(context.seenBy(id, state.fighters), shot);
  if (target !== NOBODY) hurt(state, target, id, context);
}

/** Follows a shot to the first jelly or hedge. The page draws beams with it too. */
export function trace(fighters: State['fighters'], shot: Effects['shot']): { target: number; end: Point } {
  const [dx, dy] = [math.cos(shot.aim), math.sin(shot.aim)];
  let [target, reach] = [NOBODY, Math.min(SIGHT_RANGE, castRay(shot, dx, dy))];
  for (const id of fighters.ids()) {
    const { x, y, health } = fighters.row(id);
    const ahead = (x - shot.x) * dx + (y - shot.y) * dy;
    const aside = (y - shot.y) * dx - (x - shot.x) * dy;
    if (id !== shot.id && health > 0 && ahead > 0 && ahead < reach && Math.abs(aside) < RADIUS) {
      [target, reach] = [id, ahead];
    }
  }
  return { target, end: { x: shot.x + dx * reach, y: shot.y + dy * reach } };
}

function hurt(state: State, id: number, by: number, { emit }: StepContext): void {
  const { fighters, scores, secrets } = state;
  const victim = fighters.row(id);
  if (victim.health === 0 || victim.shieldTicks > 0) return;
  victim.health--;
  victim.cloakTicks = 0;
  emit('hit', { id, by }, { to: [by, ...witnessesOf(state, id)] });
  if (victim.health > 0) return;
  Object.assign(victim, { vx: 0, vy: 0, sensorTicks: 0 });
  scores.row(by).zaps++;
  scores.row(id).splats++;
  if (secrets.has(id)) secrets.row(id).downTicks = DOWN_TICKS;
  emit('splat', { id, by });
}

/** Jellies pass through each other, so that a client needs nobody else's position to predict its own. */
export function move(fighter: Fighter, { moveX, moveY }: Input): void {
  const speed = (fighter.cloakTicks > 0 ? CLOAKED_SPEED : SPEED) / Math.max(1, lengthOf(moveX, moveY));
  fighter.vx += GRIP * (moveX * speed - fighter.vx);
  fighter.vy += GRIP * (moveY * speed - fighter.vy);
  fighter.x += fighter.vx;
  fighter.y += fighter.vy;
  pushOut(fighter, RADIUS);
}

export function takeJam(state: State, id: number, { emit }: StepContext): void {
  const fighter = state.fighters.row(id);
  for (const spot of state.jams.ids()) {
    const jam = state.jams.row(spot);
    if (jam.growTicks > 0 || fighter.health >= FULL_HEALTH || distance(fighter, jam) > 2 * RADIUS) continue;
    jam.growTicks = JAM_GROW_TICKS;
    fighter.health = FULL_HEALTH;
    emit('jam', { id }, { to: witnessesOf(state, id) });
  }
}
