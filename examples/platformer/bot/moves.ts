// The steps and leaps that the bot knows, and trying one out with the game's own movement.
import type { Level } from '../rules/level.js';
import { isAtGoal, isHurt, move } from '../rules/movement.js';
import { type Body, IDLE, type Input } from '../rules/schema.js';

/** An input for each tick, after which the buttons are let go. */
type Move = readonly Input[];

export interface Trial {
  readonly inputs: Input[];
  /** Where the body came to rest. */
  readonly body: Body;
  readonly finished: boolean;
}

/** Long enough for a flight from a spring. */
const MAX_TRIAL_TICKS = 130;

export const MOVES: readonly Move[] = [-1, 1].flatMap((way) => [
  ...[4, 8, 16, 28, 44, 64].map((ticks) => hold(ticks, way)),
  ...[8, 16, 23, 30, 37, 44, 70, 90].map((ticks) => leap(ticks, way, 24)),
  ...[16, 26].map((ticks) => leap(ticks, way, 8)),
  // With a run-up, for a wide gap.
  [...hold(7, way), ...leap(38, way, 24)],
  // Up first and then across, to get round the lip of a ledge.
  [...leap(12, 0, 12), ...leap(18, way, 12)],
  // Onto a spring or off a ledge, and then back the other way.
  [...hold(14, way), ...hold(10, 0), ...hold(28, -way)],
]);

export function hold(ticks: number, move: number): Input[] {
  return new Array<Input>(ticks).fill({ move, jump: false });
}

function leap(steerTicks: number, way: number, jumpTicks: number): Input[] {
  const length = Math.max(steerTicks, jumpTicks);
  return Array.from({ length }, (_, tick) => ({ move: tick < steerTicks ? way : 0, jump: tick < jumpTicks }));
}

/** Plays a move on a copy of `start` until it stands still. Undefined if it gets hurt or never does. */
export function attempt(level: Level, clock: number, start: Body, plan: Move): Trial | undefined {
  const body = { ...start };
  const inputs: Input[] = [];
  for (let tick = 0; tick < MAX_TRIAL_TICKS; tick++) {
    const input = plan[tick] ?? IDLE;
    inputs.push(input);
    move(level, clock + tick + 1, body, input);
    if (isHurt(level, clock + tick + 1, body)) return undefined;
    const finished = isAtGoal(level, body);
    const isOver = tick >= plan.length && body.grounded && body.vx === 0;
    if (finished || isOver) return { inputs, body, finished };
  }
  return undefined;
}
