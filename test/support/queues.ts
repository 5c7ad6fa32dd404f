// Seekers in the simulator, and a judge of what they were told.
import type { Peer } from 'playmesh';
import { findMatch, type FindMatchOptions, type FoundMatch, inspectRing, type Queue } from 'playmesh/matchmaking';
import type { Sim } from 'playmesh/sim';

export interface Seeking {
  readonly peer: Peer;
  readonly startMs: number;
  found?: FoundMatch;
  endMs?: number;
  error?: Error & { code?: string };
}

export function connectMany(sim: Sim, length: number): Promise<Peer[]> {
  return Promise.all(Array.from({ length }, () => sim.connect()));
}

/** A crashed peer's search never settles, so scenarios look at this record and do not await. */
export function seek(sim: Sim, peer: Peer, queue: Queue, options?: FindMatchOptions): Seeking {
  const seeking: Seeking = { peer, startMs: sim.nowMs };
  findMatch(peer, queue, options).then(
    (found) => Object.assign(seeking, { found, endMs: sim.nowMs }),
    (error: unknown) => Object.assign(seeking, { error }),
  );
  return seeking;
}

/** Resolves with whether it came true in time. */
export async function until(sim: Sim, limitMs: number, isTrue: () => unknown, stepMs = 100): Promise<boolean> {
  for (const endMs = sim.nowMs + limitMs; !isTrue() && sim.nowMs < endMs;) await sim.sleep(stepMs);
  return Boolean(isTrue());
}

export function coordinatorsOf(peers: readonly Peer[], queue: Queue): Peer[] {
  return peers.filter((peer) => inspectRing(peer, queue).role === 'coordinator');
}

/** Whether these peers have one ring, on which its members agree, and which names no other peer. */
export function haveOneRing(peers: readonly Peer[], queue: Queue): boolean {
  const members = peers.filter((peer) => inspectRing(peer, queue).role !== 'none');
  const views = new Set(members.map((peer) => inspectRing(peer, queue).members.join()));
  return views.size === 1 && inspectRing(members[0]!, queue).members.length === members.length;
}

/** How many living peers are named in a match that their own searches did not end in. */
export function doubleBookings(searches: readonly Seeking[], isAlive: (peer: Peer) => boolean): number {
  const living = new Set(searches.filter(({ peer }) => isAlive(peer)).map(({ peer }) => peer.id));
  const held = new Set(searches.map(({ peer, found }) => `${peer.id} ${found?.code ?? ''}`));
  const named = searches.flatMap(({ peer, found }) =>
    found && isAlive(peer) ? found.peers.filter((id) => living.has(id)).map((id) => `${id} ${found.code}`) : [],
  );
  return new Set(named.filter((booking) => !held.has(booking))).size;
}
