// Two simulated peers, for tests of what lies between them.
import { simulate } from 'playmesh/sim';

export function withPair({ direct = true, ...options }, scenario) {
  return simulate({ seed: 1, network: { rttMs: 50 }, timeLimitMs: 3_600_000, ...options }, async (sim) => {
    const a = await sim.connect({ direct });
    return scenario(sim, a, await sim.connect());
  });
}

/** Makes a link with a message on the channel 'greeting', and gives it time to find its path. */
export async function linkUp(sim, from, to) {
  from.channel('greeting').send(to.id, new Uint8Array());
  await sim.sleep(5000);
}

export const pathsOf = (...peers) => peers.flatMap((peer) => peer.links().map(({ path }) => path));
