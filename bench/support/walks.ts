// Measuring a simulated world while its players walk.
import { type Sim, simulate } from 'playmesh/sim';
import { STEP_MS, type Tally, type Walk, type Walker, Walkers } from '../../test/support/walk.js';
import type { Setting } from './report.js';

export const WALK_NETWORK = { rttMs: 100, loss: 0.01 };
/** Odd, so that looks do not fall in step with anything that the engine does each second. */
const LOOK_EVERY_STEPS = 7;

export interface Cost {
  readonly walker: Walker;
  readonly bytesPerSecond: number;
  readonly linksMadePerSecond: number;
  readonly mostLinks: number;
  readonly meanLinks: number;
  /** Whether it held a post at any time. */
  readonly hasLed: boolean;
}

/** A side on which `count` players are as dense as 1,000 in a square of 1,200. */
export const sideFor = (count: number): number => 1200 * Math.sqrt(count / 1000);

export const newTally = (): Tally => ({ pairs: 0, aware: 0, listed: 0, ghosts: 0 });
export const awarenessOf = ({ aware, pairs }: Tally): number => (100 * aware) / pairs;
export const ghostsOf = ({ ghosts, listed }: Tally): number => (100 * ghosts) / listed;
export const meanOf = <Item>(items: readonly Item[], valueOf: (item: Item) => number): number =>
  items.reduce((sum, item) => sum + valueOf(item), 0) / items.length;
export const mostOf = <Item>(items: readonly Item[], valueOf: (item: Item) => number): number =>
  items.reduce((most, item) => Math.max(most, valueOf(item)), 0);

/** Everyone joins, and walks for `warmUpMs`, before `scenario` begins. */
export function walking<Result>(
  walk: Walk & { name: string; warmUpMs: number; network?: typeof WALK_NETWORK },
  { progress }: Setting,
  scenario: (walkers: Walkers, sim: Sim) => Promise<Result>,
): Promise<Result> {
  return simulate({ seed: walk.seed, network: walk.network ?? WALK_NETWORK }, async (sim) => {
    const walkers = new Walkers(sim, walk);
    await walkers.gather((count) => progress(`${walk.name}, joining`, count, walk.count));
    await walkers.run(walk.warmUpMs, (step) => progress(`${walk.name}, warming up`, step, walk.warmUpMs / STEP_MS));
    return scenario(walkers, sim);
  });
}

/** Links are counted by the peer and bytes by the simulated network, so both include all that a world causes. */
export async function measure(walkers: Walkers, sim: Sim, ms: number, look: () => void): Promise<Cost[]> {
  const { live } = walkers;
  const before = live.map(({ peer, world }) => [sim.traffic(peer).bytesSent, world.inspect().linksMade] as const);
  const seen = live.map(() => ({ mostLinks: 0, links: 0, hasLed: false }));
  let looks = 0;
  await walkers.run(ms, (step) => {
    if (step % LOOK_EVERY_STEPS > 0) return;
    looks++;
    look();
    live.forEach(({ peer, world }, index) => {
      const own = seen[index]!;
      const links = peer.links().length;
      own.mostLinks = Math.max(own.mostLinks, links);
      own.links += links;
      own.hasLed ||= world.leader === peer.id;
    });
  });
  return live.map((walker, index) => ({
    walker,
    bytesPerSecond: (1000 * (sim.traffic(walker.peer).bytesSent - before[index]![0])) / ms,
    linksMadePerSecond: (1000 * (walker.world.inspect().linksMade - before[index]![1])) / ms,
    meanLinks: seen[index]!.links / looks,
    ...seen[index]!,
  }));
}
