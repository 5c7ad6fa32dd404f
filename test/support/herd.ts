// The herd workload: entities that wander in a square, and players who walk among them and shoot.
import { defineGame, type Interest, math, t } from 'playmesh';

export const HERD_RADIUS = 4;
const WALK_PER_SECOND = 150;

export interface HerdOptions {
  readonly count?: number;
  readonly side?: number;
  readonly tickRate?: number;
  readonly maxPlayers?: number;
  /** With it, seat n sees this far each way round entity n. */
  readonly viewRadius?: number;
  readonly near?: number;
}

export function herdGame({
  count = 1000,
  side = 4096,
  tickRate = 20,
  maxPlayers = 8,
  viewRadius,
  near,
}: HerdOptions = {}) {
  const position = t.real(0, side, 16);
  const state = {
    clock: t.u32,
    herd: t.table(count, { x: position, y: position, angle: t.angle(8), health: t.u8, animation: t.u8 }),
    walkers: t.table(maxPlayers, { x: position, y: position, shots: t.u16, hits: t.u16 }),
  };
  // Speeds and turn rates are no part of the workload's state, so each running game keeps its own beside it.
  const motions = new WeakMap<object, { speeds: Float64Array; turns: Float64Array }>();
  const interest: Interest<typeof state> | undefined =
    viewRadius === undefined
      ? undefined
      : {
          tables: ['herd'],
          senses: { sight: { nimbus: viewRadius, shape: 'square' } },
          eye: ({ herd }, seat) => ({ x: herd.x[seat]!, y: herd.y[seat]! }),
          ...(near !== undefined && { near }),
        };
  const share = 20 / tickRate;
  return defineGame({
    name: 'herd',
    tickRate,
    maxPlayers,
    input: { dx: t.int(-1, 1), dy: t.int(-1, 1), fire: t.bool, aimX: t.f32, aimY: t.f32, target: t.u16 },
    state,
    ...(interest && { interest }),
    setup({ herd }, { random }) {
      const motion = { speeds: new Float64Array(count), turns: new Float64Array(count) };
      motions.set(herd, motion);
      for (let id = 0; id < count; id++) {
        const angle = (2 * random() - 1) * Math.PI;
        Object.assign(herd.row(herd.spawn()), { x: random() * side, y: random() * side, angle, health: 100 });
        motion.speeds[id] = 50 + 150 * random();
        motion.turns[id] = 2 * random() - 1;
      }
    },
    step(state, inputs, { joined, left, seats, random, seenBy }) {
      const { herd, walkers } = state;
      state.clock++;
      for (const seat of left) walkers.despawn(seat);
      for (const seat of joined) Object.assign(walkers.row(walkers.spawn(seat)), { x: side / 2, y: side / 2 });
      for (const seat of seats) {
        const { dx, dy, fire, aimX, aimY, target } = inputs[seat]!;
        walkers.x[seat]! += (dx * WALK_PER_SECOND) / tickRate;
        walkers.y[seat]! += (dy * WALK_PER_SECOND) / tickRate;
        if (!fire) continue;
        const seen = seenBy(seat, herd);
        walkers.shots[seat]!++;
        if (seen.has(target) && math.hypot(seen.x[target]! - aimX, seen.y[target]! - aimY) <= HERD_RADIUS)
          walkers.hits[seat]!++;
      }
      const motion = motions.get(herd);
      if (motion === undefined) return;
      const { x, y, angle, health, animation } = herd;
      for (let id = 0; id < count; id++) {
        if (random() < 0.02 * share) motion.turns[id] = 2 * random() - 1;
        if (random() < 0.01 * share) health[id] = 256 * random();
        if (random() < 0.02 * share) animation[id] = 256 * random();
        angle[id]! += motion.turns[id]! / tickRate;
        x[id]! += (Math.cos(angle[id]!) * motion.speeds[id]!) / tickRate;
        y[id]! += (Math.sin(angle[id]!) * motion.speeds[id]!) / tickRate;
        if (x[id]! < 0 || x[id]! > side)
          [x[id], angle[id]] = [x[id]! < 0 ? -x[id]! : 2 * side - x[id]!, Math.PI - angle[id]!];
        if (y[id]! < 0 || y[id]! > side) [y[id], angle[id]] = [y[id]! < 0 ? -y[id]! : 2 * side - y[id]!, -angle[id]!];
      }
    },
  });
}

export type HerdGame = ReturnType<typeof herdGame>;
