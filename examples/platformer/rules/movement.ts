// How one jelly runs, jumps and meets the level. Speeds are in tiles a tick.
import type { Point } from 'playmesh';
import {
  GROUND,
  type Level,
  moverAt,
  PLANK,
  PLATFORM_WIDTH,
  SAW_RADIUS,
  SPIKES,
  SPRING,
  tileAt,
  WATER_Y,
} from './level.js';
import type { Body, Input } from './schema.js';

export const SIZE = 0.8;
const HALF = SIZE / 2;
/** Keeps a body that touches a tile from counting as inside it. */
const SKIN = 0.001;

const RUN_SPEED = 0.14;
const GROUND_GRIP = 0.02;
const AIR_GRIP = 0.012;
const JUMP_SPEED = 0.32;
const SPRING_SPEED = 0.47;
const RISING_GRAVITY = 0.014;
const FALLING_GRAVITY = 0.02;
/** Pulls down a jump whose button was let go, which makes a tap a hop. */
const CUT_GRAVITY = 0.04;
/** Below one tile, so that nothing falls through a floor. */
const MAX_FALL_SPEED = 0.4;
const HARD_LANDING_SPEED = 0.2;

/** A tenth of a second of grace each: for a jump just after leaving a ledge, and for one just before landing. */
const COYOTE_TICKS = 6;
const BUFFER_TICKS = 6;

/** A new body, standing still. */
export function bodyAt({ x, y }: Point): Body {
  const timers = { coyoteTicks: 0, bufferTicks: 0, stunTicks: 0 };
  return { x, y, vx: 0, vy: 0, facing: 1, grounded: true, riding: 0, jumpHeld: false, jumping: false, ...timers };
}

/** Advances a body to the tick at which the level's clock reads `clock`, and says what there was to hear. */
export function move(level: Level, clock: number, body: Body, input: Input): 'jump' | 'land' | 'spring' | undefined {
  ride(level, clock, body);
  run(body, body.stunTicks > 0 ? 0 : input.move);
  const jumped = jump(body, input.jump);
  if (body.stunTicks > 0) body.stunTicks--;

  const gravity = body.vy >= 0 ? FALLING_GRAVITY : body.jumping && !input.jump ? CUT_GRAVITY : RISING_GRAVITY;
  const fallSpeed = (body.vy = Math.min(body.vy + gravity, MAX_FALL_SPEED));
  if (!slide(level, body, body.vx)) body.vx = 0;
  if (fallSpeed < 0) rise(level, body);
  else fall(level, clock, body);

  if (body.vy >= 0 && tileAt(level, body.x, body.y - SKIN) === SPRING && body.y > Math.ceil(body.y) - 0.5) {
    launch(body, SPRING_SPEED);
    return 'spring';
  }
  if (jumped) return 'jump';
  return body.grounded && fallSpeed > HARD_LANDING_SPEED ? 'land' : undefined;
}

export function launch(body: Body, speed: number): void {
  body.vy = -speed;
  body.grounded = body.jumping = false;
  body.riding = body.coyoteTicks = 0;
}

/** Moves sideways as far as walls allow. False if one was in the way. */
export function slide(level: Level, body: Body, dx: number): boolean {
  const side = Math.sign(dx);
  const edge = body.x + dx + side * HALF;
  const blocked = tileAt(level, edge, body.y - SKIN) === GROUND || tileAt(level, edge, body.y - SIZE + SKIN) === GROUND;
  if (side === 0 || !blocked) {
    body.x += dx;
    return true;
  }
  body.x = side > 0 ? Math.floor(edge) - HALF - SKIN : Math.floor(edge) + 1 + HALF + SKIN;
  return false;
}

export function hasHeadroom(level: Level, x: number, y: number): boolean {
  return tileAt(level, x - HALF, y - SIZE) !== GROUND && tileAt(level, x + HALF, y - SIZE) !== GROUND;
}

/** Hazards are a little smaller than they look, so that a near miss is a miss. */
export function isHurt(level: Level, clock: number, { x, y }: Body): boolean {
  if (y > WATER_Y + SIZE) return true;
  const isLow = y > Math.ceil(y - SKIN) - 0.4;
  if (isLow && (tileAt(level, x - 0.15, y - SKIN) === SPIKES || tileAt(level, x + 0.15, y - SKIN) === SPIKES)) {
    return true;
  }
  return level.saws.some((saw) => isNear(x, y - HALF, moverAt(saw, clock), SAW_RADIUS + 0.25));
}

export function isAtGoal({ goal }: Level, { x, y }: Body): boolean {
  return Math.abs(x - goal.x) < 0.7 && y <= goal.y && y > goal.y - 2.5;
}

export function isNear(x: number, y: number, point: Point, distance: number): boolean {
  const dx = x - point.x;
  const dy = y - point.y;
  return dx * dx + dy * dy < distance * distance;
}

function ride(level: Level, clock: number, body: Body): void {
  if (body.riding === 0) return;
  const platform = level.platforms[body.riding - 1]!;
  const now = moverAt(platform, clock);
  slide(level, body, now.x - moverAt(platform, clock - 1).x);
  body.y = now.y;
}

function run(body: Body, direction: number): void {
  const grip = body.grounded ? GROUND_GRIP : AIR_GRIP;
  body.vx += Math.max(-grip, Math.min(grip, direction * RUN_SPEED - body.vx));
  if (direction !== 0) body.facing = direction;
}

function jump(body: Body, isHeld: boolean): boolean {
  body.coyoteTicks = body.grounded ? COYOTE_TICKS : Math.max(0, body.coyoteTicks - 1);
  body.bufferTicks = isHeld && !body.jumpHeld ? BUFFER_TICKS : Math.max(0, body.bufferTicks - 1);
  body.jumpHeld = isHeld;
  if (body.bufferTicks === 0 || body.coyoteTicks === 0 || body.stunTicks > 0) return false;
  launch(body, JUMP_SPEED);
  body.bufferTicks = 0;
  body.jumping = true;
  return true;
}

function rise(level: Level, body: Body): void {
  body.grounded = false;
  body.riding = 0;
  body.y += body.vy;
  if (hasHeadroom(level, body.x, body.y)) return;
  body.y = Math.floor(body.y - SIZE) + 1 + SIZE + SKIN;
  body.vy = 0;
}

function fall(level: Level, clock: number, body: Body): void {
  const fromY = body.y;
  let toY = fromY + body.vy;
  let landed = false;
  body.riding = 0;

  const row = Math.floor(toY);
  if (fromY <= row && (isFloor(level, body.x - HALF, row) || isFloor(level, body.x + HALF, row))) {
    toY = row;
    landed = true;
  }
  for (let index = 0; index < level.platforms.length; index++) {
    const top = moverAt(level.platforms[index]!, clock);
    // The margin catches a platform that rose past the feet during this tick.
    if (Math.abs(body.x - top.x) > PLATFORM_WIDTH / 2 + HALF || fromY > top.y + 0.15 || toY < top.y) continue;
    toY = top.y;
    landed = true;
    body.riding = index + 1;
  }
  body.y = toY;
  body.grounded = landed;
  if (landed) body.vy = 0;
}

function isFloor(level: Level, x: number, row: number): boolean {
  const tile = tileAt(level, x, row);
  return tile === GROUND || tile === PLANK;
}
