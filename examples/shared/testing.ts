// What the examples' tests ask of a simulated match.
import type { Fields, Scalars } from 'playmesh';
import type { Match } from 'playmesh/match';
import type { Sim } from 'playmesh/sim';

export async function until(sim: Sim, condition: () => boolean, limitMs = 30_000): Promise<void> {
  const deadlineMs = sim.nowMs + limitMs;
  while (!condition()) {
    if (sim.nowMs > deadlineMs) throw new Error(`Still false after ${limitMs} ms: ${String(condition)}`);
    await sim.sleep(50);
  }
}

/** Each match's hash after one tick that none has confirmed yet. */
export async function nextHashes<I extends Scalars, S extends Fields>(
  sim: Sim,
  matches: readonly Match<I, S>[],
): Promise<number[]> {
  const wanted = Math.max(...matches.map(({ confirmedTicks }) => confirmedTicks));
  const hashes: number[] = [];
  for (const match of matches) {
    match.on('confirmed', ({ tick }) => {
      if (tick === wanted) hashes.push(match.stats.confirmedHash);
    });
  }
  await until(sim, () => hashes.length === matches.length);
  return hashes;
}
