// The order of play: who has an army, the countdown, the battle, its winner and a rematch.
import type { StepContext } from 'playmesh';
import { agreeOnRematch } from '../../shared/rematch.js';
import { planOrder } from './bot.js';
import { fullGuardOf, HOMES, SITES } from './map.js';
import { obey, readOrder } from './orders.js';
import { breed, countArmies, potsHeldBy, stepPots } from './pots.js';
import { type Input, NOBODY, Phase, type State, TICK_RATE } from './schema.js';
import { stepSwarm } from './swarm.js';

export const COUNTDOWN_TICKS = 3 * TICK_RATE;
const BATTLE_TICKS = 180 * TICK_RATE;
export const FIRST_ARMY = 70;

export function clearField(state: State): void {
  for (const id of state.units.ids()) state.units.despawn(id);
  SITES.forEach((site, pot) => Object.assign(state.pots.row(pot), { owner: NOBODY, guard: fullGuardOf(site) }));
  countArmies(state);
  state.phase = Phase.countdown;
  state.ticksLeft = COUNTDOWN_TICKS;
}

export function seatPlayers(state: State, { seats, away, joined, left, random }: StepContext): void {
  const { players, pots, units } = state;
  for (const seat of left) {
    players.despawn(seat);
    for (const id of units.ids()) if (units.seat[id] === seat) units.despawn(id);
    for (const pot of pots.ids()) if (pots.owner[pot] === seat) pots.owner[pot] = NOBODY;
  }
  for (const seat of joined) {
    players.spawn(seat);
    if (state.phase !== Phase.over) settle(state, seat, random);
  }
  for (const seat of seats) players.row(seat).isAway = away.includes(seat);
}

export function stepBattle(state: State, inputs: readonly Input[], context: StepContext): void {
  const { seats, emit } = context;
  if (state.ticksLeft > 0) state.ticksLeft--;
  if (state.phase !== Phase.over) giveOrders(state, inputs, context);
  // Orders given during the countdown stand, but nobody marches yet.
  if (state.phase !== Phase.countdown) stepSwarm(state);
  switch (state.phase) {
    case Phase.countdown:
      if (state.ticksLeft % TICK_RATE === 0) emit(state.ticksLeft === 0 ? 'go' : 'beep');
      if (state.ticksLeft === 0) Object.assign(state, { phase: Phase.battle, ticksLeft: BATTLE_TICKS });
      break;
    case Phase.battle:
      stepPots(state, context);
      if (state.ticksLeft === 0 || seats.filter((seat) => isFighting(state, seat)).length < 2) finish(state, context);
      break;
    default:
      if (!agreeOnRematch(state.players, context, (seat) => inputs[seat]!.autopilot) || seats.length < 2) return;
      clearField(state);
      for (const seat of seats) settle(state, seat, context.random);
  }
}

export function isFighting(state: State, seat: number): boolean {
  return state.players.army[seat]! > 0 || potsHeldBy(state, seat) > 0;
}

/** The seats, by pots and then by jellies. */
export function standings(state: State): number[] {
  return [...state.players.ids()].sort((a, b) => compare(state, a, b));
}

function compare(state: State, a: number, b: number): number {
  return potsHeldBy(state, b) - potsHeldBy(state, a) || state.players.army[b]! - state.players.army[a]!;
}

/** A latecomer whose corner is taken gets any free pot, and if there is none waits for the next battle. */
function settle(state: State, seat: number, random: () => number): void {
  const home = [HOMES[seat]!, ...SITES.keys()].find((pot) => state.pots.owner[pot] === NOBODY);
  if (home === undefined) return;
  state.pots.owner[home] = seat;
  breed(state, home, FIRST_ARMY, random, 4);
}

function giveOrders(state: State, inputs: readonly Input[], { seats, commands, tick }: StepContext): void {
  for (const command of commands) {
    const order = readOrder(command);
    if (order) obey(state, command.seat, order);
  }
  for (const seat of seats) {
    const order = inputs[seat]!.autopilot && state.phase === Phase.battle ? planOrder(state, seat, tick) : undefined;
    if (order) obey(state, seat, order);
  }
}

function finish(state: State, { emit }: StepContext): void {
  const [first = NOBODY, second] = standings(state);
  state.winner = second !== undefined && compare(state, first, second) === 0 ? NOBODY : first;
  if (state.winner !== NOBODY) state.players.row(state.winner).wins++;
  state.phase = Phase.over;
  emit('win');
}
