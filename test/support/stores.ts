// Simulated players with a store open, for tests and benchmarks.
import type { Peer } from 'playmesh';
import type { Sim, SimPeerOptions } from 'playmesh/sim';
import { type Entry, openStore, type StoreOptions } from 'playmesh/store';
import type { StoreCore } from '../../src/store/store.js';

export interface Player {
  readonly peer: Peer;
  readonly store: StoreCore;
}

export type Options = Partial<StoreOptions>;

export const bytesOf = (text: string): Uint8Array => new TextEncoder().encode(text);
export const textOf = (entry: Entry | undefined): string | undefined => entry && new TextDecoder().decode(entry.value);

export async function player(sim: Sim, options: Options = {}, peerOptions: SimPeerOptions = {}): Promise<Player> {
  const peer = await sim.connect(peerOptions);
  return { peer, store: (await openStore(peer, { name: 'world', ...options })) as StoreCore };
}

/** They come all at once. */
export function players(
  sim: Sim,
  count: number,
  options: Options | ((index: number) => Options) = {},
): Promise<Player[]> {
  return Promise.all(
    Array.from({ length: count }, (_, index) => player(sim, typeof options === 'function' ? options(index) : options)),
  );
}

/** The code of the error that it rejects with. */
export function codeOf(promise: Promise<unknown>): Promise<string | undefined> {
  return promise.then(
    () => undefined,
    (error: unknown) => (error as { code: string }).code,
  );
}

export function holdersOf(everyone: readonly Player[], key: string, tier: 'records' | 'copies' = 'records'): Player[] {
  return everyone.filter(({ store }) => store.assembly.parts.vault[tier].has(key));
}
