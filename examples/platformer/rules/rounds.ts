// The order of play: a countdown, a race and its results for each level, then the podium and a rematch.
import type { StepContext } from 'playmesh';
import { agreeOnRematch } from '../../shared/rematch.js';
import { bodyAt } from './movement.js';
import { type Input, levelOf, Phase, type State, TICK_RATE } from './schema.js';

/** As a match's `settings`: it ends on the podium, with a result for the ladder and no rematch. */
export const DECISIVE = 'decisive';

export const COUNTDOWN_TICKS = 3 * TICK_RATE;
const RACE_TICKS = 60 * TICK_RATE;
const RESULTS_TICKS = 3 * TICK_RATE;
/** So that a last hop does not count as asking for a rematch. */
const PODIUM_PAUSE_TICKS = TICK_RATE;

export function startRound(state: State, round: number, seats: readonly number[]): void {
  state.round = round;
  state.clock = state.finishers = state.gemsTaken = 0;
  enter(state, Phase.countdown, COUNTDOWN_TICKS);
  // The leader starts at the back.
  standings(state, seats).forEach((seat, rank) => lineUp(state, seat, rank));
}

/** A latecomer starts from the start, whatever the others are doing. */
export function seatPlayers(state: State, { seats, away, joined, left }: StepContext): void {
  for (const seat of left) state.jellies.despawn(seat);
  for (const seat of joined) lineUp(state, state.jellies.spawn(seat), seat);
  for (const seat of seats) state.jellies.row(seat).isAway = away.includes(seat);
}

function lineUp(state: State, seat: number, rank: number): void {
  const { start } = levelOf(state);
  const jelly = state.jellies.row(seat);
  Object.assign(jelly, bodyAt({ x: start.x + rank, y: start.y }));
  jelly.checkpointX = jelly.x;
  jelly.checkpointY = jelly.y;
  jelly.place = jelly.roundScore = jelly.respawnTicks = jelly.ghostTicks = 0;
}

/** The seats, best score first. */
export function standings({ jellies }: State, seats: readonly number[]): number[] {
  return [...seats].sort((a, b) => jellies.score[b]! - jellies.score[a]! || a - b);
}

export function stepRounds(state: State, inputs: readonly Input[], context: StepContext): void {
  const { seats, emit } = context;
  if (state.ticksLeft > 0) state.ticksLeft--;
  const isTimeUp = state.ticksLeft === 0;
  switch (state.phase) {
    case Phase.countdown:
      if (state.ticksLeft % TICK_RATE === 0) emit(isTimeUp ? 'go' : 'beep');
      if (isTimeUp) enter(state, Phase.race, RACE_TICKS);
      break;
    case Phase.race:
      if (isTimeUp || isRaceRun(state, seats)) enter(state, Phase.results, RESULTS_TICKS);
      break;
    case Phase.results:
      if (isTimeUp) endRound(state, context);
      break;
    default:
      gatherRematch(state, inputs, context);
  }
}

function endRound(state: State, { seats, settings, emit, end }: StepContext): void {
  const [first = 0, second] = standings(state, seats);
  const isTied = second !== undefined && state.jellies.score[first] === state.jellies.score[second];
  if (state.round + 1 < state.levels.length || isTied) return startRound(state, state.round + 1, seats);
  state.winner = first;
  state.jellies.row(first).wins++;
  enter(state, Phase.podium, PODIUM_PAUSE_TICKS);
  emit('win');
  if (settings === DECISIVE) end({ winner: first });
}

function gatherRematch(state: State, inputs: readonly Input[], context: StepContext): void {
  if (!agreeOnRematch(state.jellies, context, (seat) => state.ticksLeft === 0 && inputs[seat]!.jump)) return;
  state.jellies.score.fill(0);
  startRound(state, 0, context.seats);
}

function enter(state: State, phase: number, ticks: number): void {
  state.phase = phase;
  state.ticksLeft = ticks;
}

/** Nobody waits for a player who is away, unless no one has finished at all. */
function isRaceRun({ jellies, finishers }: State, seats: readonly number[]): boolean {
  return finishers > 0 && seats.every((seat) => jellies.row(seat).place > 0 || jellies.row(seat).isAway);
}
