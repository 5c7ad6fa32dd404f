// One seed of searches under crashes and loss. The seed picks the queue, the network, and who fails when.
import type { Peer } from 'playmesh';
import { defineQueue, inspectRing } from 'playmesh/matchmaking';
import { simulate } from 'playmesh/sim';
import { Random } from '../../src/base/random.js';
import { connectMany, doubleBookings, seek, type Seeking, until } from './queues.js';

const PEERS = 16;
const SEARCHING_MS = 12_000;
const MAX_CRASHES = 5;
const SETTLING_MS = 90_000;

export interface QueueChaos {
  readonly seed: number;
  readonly matched: number;
  readonly crashes: number;
  readonly doubleBookings: number;
  /** Living seekers that failed, or that were left waiting although they could have filled a match. */
  readonly lostTickets: number;
}

export function queueChaos(seed: number): Promise<QueueChaos> {
  const random = new Random().seed(seed, 1);
  const queue = defineQueue({ name: 'chaos', players: 2 + random.below(3) });
  const rttMs = random.between(20, 200);
  const network = { rttMs, jitterMs: rttMs / 10, loss: random.between(0, 0.1), duplicate: 0.01 };
  return simulate({ seed, network }, async (sim) => {
    const peers = await connectMany(sim, PEERS);
    const living = new Set(peers);
    const searches: Seeking[] = [];
    const pick = (among: Peer[]): Peer | undefined => among[random.below(among.length)];
    const search = async (peer: Peer): Promise<void> => {
      await sim.sleep(random.between(0, SEARCHING_MS));
      if (living.has(peer)) searches.push(seek(sim, peer, queue, { rating: random.between(1400, 1600) }));
    };
    const crash = async (): Promise<void> => {
      await sim.sleep(random.between(1000, SEARCHING_MS + 3000));
      const role = ['coordinator', 'member', 'none'][random.below(3)];
      const victim = pick([...living].filter((peer) => inspectRing(peer, queue).role === role)) ?? pick([...living])!;
      living.delete(victim);
      sim.crash(victim);
    };
    const stopHub = async (): Promise<void> => {
      await sim.sleep(random.between(0, SEARCHING_MS));
      sim.stopHub();
      await sim.sleep(random.between(1000, 15_000));
      sim.startHub();
    };
    const faults = Array.from({ length: 1 + random.below(MAX_CRASHES) }, crash);
    await Promise.all([...peers.map(search), ...faults, random.next() < 0.5 ? stopHub() : undefined]);
    const unmatched = (): Seeking[] => searches.filter(({ peer, found }) => living.has(peer) && !found);
    await until(sim, SETTLING_MS, () => unmatched().length < queue.players);
    // Time for the last of a match to hear of it.
    await until(sim, 10_000, () => doubleBookings(searches, (peer) => living.has(peer)) === 0);
    const left = unmatched();
    return {
      seed,
      matched: searches.filter(({ found }) => found).length,
      crashes: PEERS - living.size,
      doubleBookings: doubleBookings(searches, (peer) => living.has(peer)),
      lostTickets: left.length >= queue.players ? left.length : left.filter(({ error }) => error).length,
    };
  });
}
