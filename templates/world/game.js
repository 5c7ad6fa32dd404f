// The world: a large meadow with no server. Each player says where it is, and is told of those nearby.
import { t } from 'playmesh';
import { defineWorld } from 'playmesh/world';

export const SIGHT = 280;
export const START = { x: 2000, y: 2000 };
const UNITS_PER_MS = 0.18;

export const meadow = defineWorld({ name: 'my-game', width: 4000, height: 4000, avatar: { colour: t.u8 } });

export function walk({ x, y }, { left, right, up, down }, ms) {
  const within = (value, max) => Math.max(0, Math.min(max, value));
  return {
    x: within(x + UNITS_PER_MS * ms * (right - left), meadow.width),
    y: within(y + UNITS_PER_MS * ms * (down - up), meadow.height),
  };
}
