// A world of drifting motes for regions, with a log by which an outsider can check each row's whole life.
import { defineGame, t } from 'playmesh';
import type { Room } from 'playmesh/room';
import { gridPartition, hostRegion, type Partition } from 'playmesh/server';
import type { Sim } from 'playmesh/sim';

export const SIDE = 400;
export const WORLD = { code: 'WORLD', serverKey: 'a secret' };

/** What every `step` of every region saw. A mote's `tag` is never used twice, and its `age` counts its steps. */
export class Census {
  crossings = 0;
  /** A step that was computed twice, or that a mote missed. */
  faults = 0;
  nextTag = 1;
  isBreeding = true;
  readonly alive = new Map<number, { age: number; table: object }>();

  see(tag: number, age: number, table: object): void {
    const last = this.alive.get(tag);
    if (last?.age !== age) this.faults++;
    if (last && last.table !== table && age > 0) this.crossings++;
    this.alive.set(tag, { age: age + 1, table });
  }
}

export function moteWorld(census = new Census(), count = 200) {
  const position = t.real(0, SIDE, 16);
  return defineGame({
    name: 'motes',
    tickRate: 20,
    maxPlayers: 8,
    input: { dx: t.int(-1, 1) },
    state: {
      walkers: t.table(8, { x: position, y: position }),
      purses: t.table(8, { coins: t.u32 }),
      motes: t.table(4 * count, { x: position, y: position, vx: t.f64, vy: t.f64, tag: t.u32, age: t.u32 }),
    },
    setup({ motes }, { random }) {
      for (let tag = 1; tag <= count; tag++) {
        const [x, y, vx, vy] = [SIDE * random(), SIDE * random(), 40 * random() - 20, 40 * random() - 20];
        Object.assign(motes.row(motes.spawn()), { x, y, vx, vy, tag });
        if (tag >= census.nextTag) census.alive.set(census.nextTag++, { age: 0, table: motes });
      }
    },
    step({ walkers, purses, motes }, inputs, { joined, left, seats, commands, random }) {
      for (const seat of left) for (const table of [walkers, purses]) table.despawn(seat);
      for (const seat of joined) {
        Object.assign(walkers.row(walkers.spawn(seat)), { x: 20, y: 20 });
        purses.spawn(seat);
      }
      for (const seat of seats) walkers.x[seat] = Math.max(0, Math.min(SIDE, walkers.x[seat]! + 5 * inputs[seat]!.dx));
      for (const { seat } of commands) purses.coins[seat]!++;
      for (const id of [...motes.ids()]) {
        const mote = motes.row(id);
        census.see(mote.tag, mote.age++, motes);
        if (mote.x + mote.vx < 0 || mote.x + mote.vx > SIDE) mote.vx *= -1;
        if (mote.y + mote.vy < 0 || mote.y + mote.vy > SIDE) mote.vy *= -1;
        [mote.x, mote.y] = [mote.x + mote.vx, mote.y + mote.vy];
        // Now and then a mote gives way to a child, so ids are freed and used again all over the world.
        const child = census.isBreeding && random() < 0.01 ? motes.spawn() : -1;
        if (child < 0) continue;
        Object.assign(motes.row(child), mote, { tag: census.nextTag, age: 0 });
        census.alive.set(census.nextTag++, { age: 0, table: motes });
        census.alive.delete(mote.tag);
        motes.despawn(id);
      }
    },
  });
}

export type MoteWorld = ReturnType<typeof moteWorld>;
export const QUARTERS = gridPartition({
  tables: ['walkers', 'motes'],
  width: SIDE,
  height: SIDE,
  columns: 2,
  rows: 2,
  margin: 60,
});

export async function hostWorld(sim: Sim, game: MoteWorld, partition: Partition = QUARTERS, regions = 4) {
  const peers = await Promise.all(Array.from({ length: regions }, () => sim.connect()));
  const rooms: Room<MoteWorld['input'], MoteWorld['state']>[] = await Promise.all(
    peers.map((peer, region) => hostRegion(peer, game, { ...WORLD, region, regions, partition })),
  );
  return { peers, rooms };
}

/** Motes that are in no step any more, by the ages that the census has for them. */
export async function lostMotes(sim: Sim, census: Census): Promise<number> {
  census.isBreeding = false;
  const before = new Map([...census.alive].map(([tag, { age }]) => [tag, age]));
  await sim.sleep(5000);
  return [...census.alive].filter(([tag, { age }]) => age === before.get(tag)).length;
}
