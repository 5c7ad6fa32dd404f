// What happens when two jellies meet: they shove, stack, or one bounces off the other.
import type { Level } from './level.js';
import { hasHeadroom, launch, SIZE, slide } from './movement.js';
import type { Body } from './schema.js';

/** Faster than the fall that follows a small bounce, so that bouncing ends in standing. */
const STOMP_SPEED = 0.23;
const SMALL_BOUNCE_SPEED = 0.15;
/** With jump held. Higher than a jump, which opens short cuts. */
const BIG_BOUNCE_SPEED = 0.37;
const STUN_TICKS = 24;
const MAX_SHOVE = 0.15;

/** Separates two bodies that overlap. Returns the one that stomped on the other, if one did. */
export function collide(level: Level, a: Body, b: Body): Body | undefined {
  if (Math.abs(a.x - b.x) >= SIZE || Math.abs(a.y - b.y) >= SIZE) return undefined;
  const [upper, lower] = a.y < b.y ? [a, b] : [b, a];
  const closingSpeed = upper.vy - lower.vy;
  const overlap = upper.y - (lower.y - SIZE);
  const cameFromAbove = closingSpeed >= 0 && overlap <= closingSpeed + 0.15;
  if (!cameFromAbove || !hasHeadroom(level, upper.x, lower.y - SIZE)) {
    shove(level, a, b);
    return undefined;
  }
  upper.y = lower.y - SIZE;
  if (upper.vy < STOMP_SPEED) {
    stack(level, upper, lower);
    return undefined;
  }
  launch(upper, upper.jumpHeld ? BIG_BOUNCE_SPEED : SMALL_BOUNCE_SPEED);
  lower.vy = Math.max(lower.vy, 0);
  lower.stunTicks = STUN_TICKS;
  return upper;
}

function stack(level: Level, upper: Body, lower: Body): void {
  upper.vy = lower.vy;
  upper.grounded = true;
  upper.jumping = false;
  slide(level, upper, lower.vx);
}

function shove(level: Level, a: Body, b: Body): void {
  const [left, right] = a.x <= b.x ? [a, b] : [b, a];
  const each = Math.min((SIZE - (right.x - left.x)) / 2, MAX_SHOVE);
  slide(level, left, -each);
  slide(level, right, each);
  if (left.vx > right.vx) left.vx = right.vx = (left.vx + right.vx) / 2;
}
