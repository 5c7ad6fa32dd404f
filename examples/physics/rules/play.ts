// One tick on the pitch: the players' inputs become velocities, Rapier steps, and the table takes the result.
import type { RigidBody } from '@dimforge/rapier2d-deterministic-compat';
import type { StepContext } from 'playmesh';
import { BALL, FLOOR_Y, forwardOf, JELLY_RADIUS } from './arena.js';
import { type Input, Phase, type State } from './schema.js';
import { bodiesOf } from './world.js';

// Speeds are in metres a second.
const RUN_SPEED = 9;
const JUMP_SPEED = 17;
const BALL_KICK_SPEED = 20;
const CRATE_KICK_SPEED = 13;
const MAX_BALL_SPEED = 26;
/** The share of the gap to the wanted speed that a tick closes. */
const GRIP = { ground: 0.25, air: 0.12 };
/** From centre to centre. */
export const KICK_REACH = 2.1;
export const KICK_TICKS = 30;
/** A change of speed within one tick that is loud enough to hear. */
const KNOCK_SPEED = 5;

type Emit = StepContext['emit'];

export function stepPitch(state: State, inputs: readonly Input[], { seats, emit }: StepContext): void {
  const bodies = bodiesOf(state.world);
  if (state.phase !== Phase.countdown) {
    for (const seat of seats) steer(state, seat, bodies[seat]!, inputs[seat]!, emit);
    kickAll(state, bodies, seats, inputs, emit);
  }
  limitSpeed(bodies[BALL]!);
  const before = bodies.map((body) => body.linvel());
  state.world.step();
  bodies.forEach((body, id) => {
    const { x, y } = body.translation();
    const { x: vx, y: vy } = body.linvel();
    Object.assign(state.bodies.row(id), { x, y, vx, vy, angle: body.rotation() });
    const isKnocked = length(vx - before[id]!.x, vy - before[id]!.y) > KNOCK_SPEED;
    if (isKnocked) emit(id < BALL ? 'land' : id === BALL ? 'bounce' : 'knock', { body: id });
  });
  for (const seat of seats) state.players.row(seat).grounded = isStanding(state, seat);
}

function steer(state: State, seat: number, body: RigidBody, { move, jump }: Input, emit: Emit): void {
  const player = state.players.row(seat);
  let { x, y } = body.linvel();
  x += (move * RUN_SPEED - x) * (player.grounded ? GRIP.ground : GRIP.air);
  if (jump && !player.jumpHeld && player.grounded) {
    y = -JUMP_SPEED;
    emit('jump', { body: seat });
  } else if (!jump && player.jumpHeld && y < 0) {
    y /= 2;
  }
  body.setLinvel({ x, y }, true);
  player.jumpHeld = jump;
  if (move !== 0) player.facing = move;
}

/** Kicks on the same tick add up, so that no seat wins a dead heat by its number. */
function kickAll(
  state: State,
  bodies: readonly RigidBody[],
  seats: readonly number[],
  inputs: readonly Input[],
  emit: Emit,
): void {
  const kickers = seats.filter((seat) => startsKick(state, seat, inputs[seat]!));
  for (const seat of kickers) emit('kick', { body: seat });
  for (let id = BALL; id < bodies.length; id++) {
    const near = kickers.filter((seat) => distance(state, seat, id) < KICK_REACH);
    if (near.length === 0) continue;
    const speed = id === BALL ? BALL_KICK_SPEED : CRATE_KICK_SPEED;
    const velocity = { x: 0, y: 0 };
    for (const seat of near) {
      // Away from the kicker, but bent upwards and towards the other goal, which forgives a rough aim.
      const x = state.bodies.x[id]! - state.bodies.x[seat]! + 0.4 * forwardOf(seat);
      const y = state.bodies.y[id]! - state.bodies.y[seat]! - 0.7;
      const scale = speed / Math.max(length(x, y), 0.1);
      velocity.x += x * scale;
      velocity.y += y * scale;
    }
    bodies[id]!.setLinvel(velocity, true);
    bodies[id]!.setAngvel(velocity.x / 2, true);
    if (id === BALL) emit('shot', { body: BALL });
  }
}

function startsKick(state: State, seat: number, { kick }: Input): boolean {
  const player = state.players.row(seat);
  if (player.kickTicks > 0) player.kickTicks--;
  const starts = kick && !player.kickHeld && player.kickTicks === 0;
  player.kickHeld = kick;
  if (starts) player.kickTicks = KICK_TICKS;
  return starts;
}

/** On the floor, or resting on any other body. */
function isStanding(state: State, seat: number): boolean {
  const { x, y, vy } = state.bodies.row(seat);
  if (vy < -JUMP_SPEED / 2) return false;
  if (y > FLOOR_Y - JELLY_RADIUS - 0.1) return true;
  const underfoot = { x, y: y + JELLY_RADIUS };
  const own = bodiesOf(state.world)[seat];
  const nearest = state.world.projectPoint(underfoot, true, undefined, undefined, undefined, own)?.point;
  return nearest !== undefined && length(nearest.x - underfoot.x, nearest.y - underfoot.y) < JELLY_RADIUS * 0.6;
}

function limitSpeed(body: RigidBody): void {
  const { x, y } = body.linvel();
  const excess = length(x, y) / MAX_BALL_SPEED;
  if (excess > 1) body.setLinvel({ x: x / excess, y: y / excess }, true);
}

export function distance({ bodies: { x, y } }: State, a: number, b: number): number {
  return length(x[a]! - x[b]!, y[a]! - y[b]!);
}

/** Engines agree on `Math.sqrt`, but not on `Math.hypot`. */
function length(x: number, y: number): number {
  return Math.sqrt(x * x + y * y);
}
