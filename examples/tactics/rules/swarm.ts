// One tick for every jelly: it heads for its post, keeps clear of friends, and pops together with an enemy it meets.
import { Grid } from './grid.js';
import { HEIGHT, length, radiusOf, SITES, WIDTH } from './map.js';
import type { State } from './schema.js';

// Speeds are in tiles a tick.
const MARCH_SPEED = 0.11;
const CIRCLING_SPEED = 0.02;
const JOSTLE_SPEED = 0.16;
/** The share of the gap to the wanted velocity that a tick closes. */
const AGILITY = 0.25;
const ELBOW_ROOM = 0.62;
const SIGHT = 1;
const STRIKE_RANGE = 0.35;

export function stepSwarm(state: State): void {
  const { units } = state;
  const { x, y, vx, vy } = units;
  const grid = new Grid(units);
  // All steer before any moves, so that a low id is no advantage.
  for (const id of units.ids()) steer(state, grid, id);
  for (const id of units.ids()) {
    x[id] = Math.max(0, Math.min(x[id]! + vx[id]!, WIDTH));
    y[id] = Math.max(0, Math.min(y[id]! + vy[id]!, HEIGHT));
  }
}

function steer({ units, pots }: State, grid: Grid, id: number): void {
  const { x, y, vx, vy, seat, post } = units;
  let [wantX, wantY] = [0, 0];
  let enemy = -1;
  let enemyDistance = SIGHT;
  grid.forEachNear(x[id]!, y[id]!, (other) => {
    if (other === id || !units.has(other)) return;
    const dx = x[id]! - x[other]!;
    const dy = y[id]! - y[other]!;
    const distance = length(dx, dy);
    if (seat[other] !== seat[id]) {
      if (distance >= enemyDistance) return;
      enemy = other;
      enemyDistance = distance;
    } else if (distance < ELBOW_ROOM && distance > 0) {
      const push = (JOSTLE_SPEED * (1 - distance / ELBOW_ROOM)) / distance;
      wantX += dx * push;
      wantY += dy * push;
    }
  });

  if (enemyDistance < STRIKE_RANGE) {
    units.despawn(id);
    units.despawn(enemy);
    return;
  }
  const site = SITES[post[id]!]!;
  const isChasing = enemy >= 0;
  const dx = (isChasing ? x[enemy]! : site.x) - x[id]!;
  const dy = (isChasing ? y[enemy]! : site.y) - y[id]!;
  const distance = Math.max(length(dx, dy), 0.01);
  let [inward, around] = [MARCH_SPEED, 0];
  if (!isChasing && pots.owner[post[id]!] === seat[id]) {
    // Guards ring their pot. The pull fades near it, or a crowd would be crushed into a line.
    const outside = distance - radiusOf(site) - 0.5;
    inward = Math.max(-1, Math.min(outside < 0 ? 2 * outside : (outside * outside) / 4, 1)) * MARCH_SPEED;
    around = outside < 2 ? CIRCLING_SPEED : 0;
  }
  wantX += (dx * inward - dy * around) / distance;
  wantY += (dy * inward + dx * around) / distance;
  vx[id]! += (wantX - vx[id]!) * AGILITY;
  vy[id]! += (wantY - vy[id]!) * AGILITY;
}
