// The swarm workload: entities of four f64 and one i32, each moving and bouncing every tick.
import { defineGame, type Game, t } from 'playmesh';
import { Random } from '../../src/base/random.js';

const SIDE = 1000;

export interface Entity {
  x: number;
  y: number;
  vx: number;
  vy: number;
  bounces: number;
}

export interface Columns {
  readonly x: Float64Array;
  readonly y: Float64Array;
  readonly vx: Float64Array;
  readonly vy: Float64Array;
  readonly bounces: Int32Array;
}

export function createEntities(count: number): Entity[] {
  const random = new Random().seed(count);
  return Array.from({ length: count }, () => ({
    x: random.between(0, SIDE),
    y: random.between(0, SIDE),
    vx: random.between(-3, 3),
    vy: random.between(-3, 3),
    bounces: 0,
  }));
}

export function fillColumns(columns: Columns): void {
  createEntities(columns.x.length).forEach((entity, id) => {
    for (const name of ['x', 'y', 'vx', 'vy', 'bounces'] as const) columns[name][id] = entity[name];
  });
}

/** `push` comes from the players' inputs, so that a wrong guess really changes the state. */
export function moveColumns({ x, y, vx, vy, bounces }: Columns, push: number): void {
  bounces[0]! += push;
  for (let id = 0; id < x.length; id++) {
    if ((x[id]! += vx[id]!) < 0 || x[id]! > SIDE) {
      vx[id] = -vx[id]!;
      bounces[id]!++;
    }
    if ((y[id]! += vy[id]!) < 0 || y[id]! > SIDE) {
      vy[id] = -vy[id]!;
      bounces[id]!++;
    }
  }
}

export function moveEntity(entity: Entity): void {
  if ((entity.x += entity.vx) < 0 || entity.x > SIDE) {
    entity.vx = -entity.vx;
    entity.bounces++;
  }
  if ((entity.y += entity.vy) < 0 || entity.y > SIDE) {
    entity.vy = -entity.vy;
    entity.bounces++;
  }
}

export function swarmGame(count: number, move = moveColumns): Game<{ buttons: typeof t.u16 }> {
  return defineGame({
    name: 'swarm',
    maxPlayers: 2,
    input: { buttons: t.u16 },
    state: { swarm: t.table(count, { x: t.f64, y: t.f64, vx: t.f64, vy: t.f64, bounces: t.i32 }) },
    setup({ swarm }) {
      while (swarm.spawn() >= 0);
      fillColumns(swarm);
    },
    step: ({ swarm }, inputs) => move(swarm, inputs[0]!.buttons + inputs[1]!.buttons),
  });
}
