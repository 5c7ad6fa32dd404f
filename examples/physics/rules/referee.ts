// The order of play: who is on the pitch, kick-offs, goals, the clock, the winner and a rematch.
import type { StepContext } from 'playmesh';
import { agreeOnRematch } from '../../shared/rematch.js';
import { BALL, forwardOf, KICK_OFF, scorerAt } from './arena.js';
import { Phase, type State } from './schema.js';
import { bodiesOf, placeForKickOff, TICK_RATE } from './world.js';

export const GOALS_TO_WIN = 5;
const PLAY_TICKS = 120 * TICK_RATE;
const COUNTDOWN_TICKS = 3 * TICK_RATE;
const RESTART_TICKS = TICK_RATE;
const CELEBRATION_TICKS = 2 * TICK_RATE;
/** A newcomer drops in from here, clear of whatever lies on the floor. */
const ENTRY_Y = 4;

export function startMatch(state: State): void {
  state.teams.goals.fill(0);
  state.playTicksLeft = PLAY_TICKS;
  kickOff(state, COUNTDOWN_TICKS);
}

/** An absent player's jelly leaves the world, so that it blocks nobody. */
export function seatPlayers({ players, world }: State, { seats, away, joined, left }: StepContext): void {
  for (const seat of left) players.despawn(seat);
  for (const seat of joined) players.row(players.spawn(seat)).facing = forwardOf(seat);
  for (const seat of seats) players.row(seat).isAway = away.includes(seat);
  bodiesOf(world)
    .slice(0, BALL)
    .forEach((body, seat) => {
      const isPresent = players.has(seat) && !players.row(seat).isAway;
      if (isPresent === body.isEnabled()) return;
      body.setEnabled(isPresent);
      body.setLinvel({ x: 0, y: 0 }, true);
      if (joined.includes(seat)) body.setTranslation({ x: KICK_OFF[seat]!.x, y: ENTRY_Y }, true);
    });
}

export function referee(state: State, context: StepContext, jumps: (seat: number) => boolean): void {
  const { emit } = context;
  if (state.ticksLeft > 0) state.ticksLeft--;
  const isTimeUp = state.ticksLeft === 0;
  switch (state.phase) {
    case Phase.countdown:
      if (state.ticksLeft % TICK_RATE === 0) emit(isTimeUp ? 'go' : 'beep');
      if (isTimeUp) state.phase = Phase.play;
      break;
    case Phase.play:
      watchBall(state, context);
      break;
    case Phase.goal:
      if (isTimeUp && !finish(state, context)) kickOff(state, RESTART_TICKS);
      break;
    default:
      if (agreeOnRematch(state.players, context, (seat) => isTimeUp && jumps(seat))) startMatch(state);
  }
}

export function leaderOf({ teams: { goals } }: State): number | undefined {
  return goals[0] === goals[1] ? undefined : Number(goals[1]! > goals[0]!);
}

function watchBall(state: State, context: StepContext): void {
  if (state.playTicksLeft > 0) state.playTicksLeft--;
  const scorer = scorerAt(state.bodies.row(BALL));
  if (scorer === undefined) return void finish(state, context);
  state.teams.row(scorer).goals++;
  state.scorer = scorer;
  state.phase = Phase.goal;
  state.ticksLeft = CELEBRATION_TICKS;
  context.emit('goal', { body: BALL });
}

/** Ends the match if it is decided, and says whether it did. */
function finish(state: State, { emit }: StepContext): boolean {
  const leader = leaderOf(state);
  if (leader === undefined || (state.playTicksLeft > 0 && state.teams.goals[leader]! < GOALS_TO_WIN)) return false;
  state.teams.row(leader).wins++;
  state.phase = Phase.over;
  // So that a last hop does not count as asking for a rematch.
  state.ticksLeft = TICK_RATE;
  emit('win');
  return true;
}

function kickOff(state: State, ticks: number): void {
  bodiesOf(state.world).forEach(placeForKickOff);
  state.phase = Phase.countdown;
  state.ticksLeft = ticks;
}
