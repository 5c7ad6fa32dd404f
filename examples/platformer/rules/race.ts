// One tick on the course: moving, colliding, gems, checkpoints, mishaps and the goal.
import type { StepContext } from 'playmesh';
import { collide } from './contact.js';
import type { Level } from './level.js';
import { bodyAt, isAtGoal, isHurt, isNear, move } from './movement.js';
import { type EffectName, type Input, type Jelly, levelOf, Phase, type State, TICK_RATE } from './schema.js';

const POINTS_BY_PLACE: readonly number[] = [5, 3, 2, 1];
/** How long the rest have once somebody has finished. */
export const CHASE_TICKS = 10 * TICK_RATE;
const RESPAWN_TICKS = 40;
const GHOST_TICKS = 60;

type Announce = (name: EffectName) => void;

export function stepCourse(state: State, inputs: readonly Input[], { seats, emit }: StepContext): void {
  const level = levelOf(state);
  // Whoever goes first wins a dead heat, so the seats take turns.
  const order = seats.map((_, index) => seats[(index + state.round) % seats.length]!);
  for (const seat of order) {
    // No position in the data: a rollback that shifts a jump slightly should not make it a second sound.
    stepJelly(state, level, state.jellies.row(seat), inputs[seat]!, (name) => emit(name, { seat }));
  }

  const solid = order.filter((seat) => isSolid(state.jellies.row(seat)));
  solid.forEach((first, index) => {
    for (const second of solid.slice(index + 1)) {
      const body = state.jellies.row(first);
      const stomper = collide(level, body, state.jellies.row(second));
      if (stomper) emit('stomp', { seat: stomper === body ? second : first });
    }
  });
}

function isSolid({ respawnTicks, ghostTicks, isAway }: Jelly): boolean {
  return respawnTicks === 0 && ghostTicks === 0 && !isAway;
}

function stepJelly(state: State, level: Level, jelly: Jelly, input: Input, announce: Announce): void {
  if (jelly.respawnTicks > 0) {
    if (--jelly.respawnTicks > 0) return;
    Object.assign(jelly, bodyAt({ x: jelly.checkpointX, y: jelly.checkpointY }));
    jelly.ghostTicks = GHOST_TICKS;
    return;
  }
  if (jelly.ghostTicks > 0) jelly.ghostTicks--;

  // Before the start and after the goal a jelly may hop on the spot.
  const isRacing = state.phase === Phase.race && jelly.place === 0;
  const sound = move(level, state.clock, jelly, isRacing ? input : { move: 0, jump: input.jump });
  if (sound) announce(sound);

  if (isHurt(level, state.clock, jelly)) {
    jelly.respawnTicks = RESPAWN_TICKS;
    announce('pop');
  } else if (isRacing) {
    takeGems(state, level, jelly, announce);
    passCheckpoints(level, jelly, announce);
    if (isAtGoal(level, jelly)) finish(state, jelly, announce);
  }
  // A finisher must not block the flag.
  if (jelly.place > 0) jelly.ghostTicks = 1;
}

function takeGems(state: State, level: Level, jelly: Jelly, announce: Announce): void {
  level.gems.forEach((gem, index) => {
    if (state.gemsTaken & (1 << index) || !isNear(jelly.x, jelly.y, gem, 0.8)) return;
    state.gemsTaken |= 1 << index;
    award(jelly, 1);
    announce('gem');
  });
}

function passCheckpoints(level: Level, jelly: Jelly, announce: Announce): void {
  for (const { x, y } of level.checkpoints) {
    const isPassing = Math.abs(jelly.x - x) < 1 && jelly.y <= y && jelly.y > y - 3.5;
    if (!isPassing || (jelly.checkpointX === x && jelly.checkpointY === y)) continue;
    jelly.checkpointX = x;
    jelly.checkpointY = y;
    announce('checkpoint');
  }
}

function finish(state: State, jelly: Jelly, announce: Announce): void {
  // Seats can change hands during a race, so there may be more finishers than places.
  award(jelly, POINTS_BY_PLACE[state.finishers] ?? 0);
  jelly.place = ++state.finishers;
  state.ticksLeft = Math.min(state.ticksLeft, CHASE_TICKS);
  announce('finish');
}

function award(jelly: Jelly, points: number): void {
  jelly.score += points;
  jelly.roundScore += points;
}
