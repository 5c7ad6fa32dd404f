// An opponent that has only a player's buttons: it gets behind the ball and kicks, and thinks ten times a second.
import type { BotView } from '../shared/example.js';
import { BALL, forwardOf, GOAL_DEPTH, KICK_OFF, WIDTH } from './rules/arena.js';
import { distance, KICK_REACH } from './rules/play.js';
import { IDLE, type Input, Phase, type State } from './rules/schema.js';

/** It holds each decision this long, which is what makes it beatable. */
const THINK_TICKS = 7;
const LOOK_AHEAD_SECONDS = 0.2;

export function createBot(): (view: BotView<State>, tick: number) => Input {
  let input = IDLE;
  return ({ state, seat }, tick) => {
    if (tick % THINK_TICKS === 0) input = state.players.has(seat) ? decide(state, seat, input) : IDLE;
    return input;
  };
}

function decide(state: State, seat: number, last: Input): Input {
  // Hopping celebrates a goal, and after the match asks for another.
  if (state.phase !== Phase.play) return { ...IDLE, jump: !last.jump };
  const own = state.bodies.row(seat);
  const ball = state.bodies.row(BALL);
  const forward = forwardOf(seat);
  const behindBall = ball.x + ball.vx * LOOK_AHEAD_SECONDS - forward * 0.9;
  const gap = Math.max(GOAL_DEPTH / 2, Math.min(behindBall, WIDTH - GOAL_DEPTH / 2)) - own.x;
  const move = Math.abs(gap) < 0.4 ? 0 : Math.sign(gap);

  const ahead = (ball.x - own.x) * forward;
  const above = own.y - ball.y;
  const isBlocked = move !== 0 && move === last.move && Math.abs(own.vx) < 3;
  const mustHopOverBall = ahead < 0 && ahead > -3.2 && above < 1.2;
  const canHeadBall = ahead > 0 && ahead < 2.5 && above > 1.8 && above < 5;
  const { grounded } = state.players.row(seat);
  const jump = grounded ? !last.jump && (isBlocked || mustHopOverBall || canHeadBall) : last.jump && own.vy < 0;

  const isInReach = (id: number): boolean => distance(state, seat, id) < KICK_REACH;
  const isCrateInReach = KICK_OFF.some((_, id) => id > BALL && isInReach(id));
  const kick = !last.kick && (isInReach(BALL) ? ahead > -0.2 : isBlocked && isCrateInReach);
  return { move, jump, kick };
}
