// How far a shared clock strays from its keeper's, which the simulator can read at the same instant.
import { sharedClock } from 'playmesh';
import { type LinkConditions, simulate } from 'playmesh/sim';

const READ_EVERY_MS = 20;

export interface ClockTrial {
  readonly network: LinkConditions;
  readonly seeds: readonly number[];
  /** From the moment that the clock is ready. */
  readonly durationMs: number;
  /** The follower's clock is this much too fast and the keeper's this much too slow; the reverse for odd seeds. */
  readonly clockDrift?: number;
}

/** The worst error in any run at any time, and the longest wait for a clock to be ready. */
export async function worstClockError(trial: ClockTrial): Promise<{ errorMs: number; readyMs: number }> {
  const worst = { errorMs: 0, readyMs: 0 };
  for (const seed of trial.seeds) {
    await simulate({ seed, network: trial.network }, async (sim) => {
      const drift = trial.clockDrift && trial.clockDrift * (seed % 2 === 0 ? 1 : -1);
      const keeper = await sim.connect({ clockDrift: drift && -drift });
      const follower = await sim.connect({ clockDrift: drift });
      const startMs = sim.nowMs;
      const truth = await sharedClock(keeper, keeper.id);
      const clock = await sharedClock(follower, keeper.id);
      worst.readyMs = Math.max(worst.readyMs, sim.nowMs - startMs);
      for (let elapsedMs = 0; elapsedMs <= trial.durationMs; elapsedMs += READ_EVERY_MS) {
        worst.errorMs = Math.max(worst.errorMs, Math.abs(clock.nowMs - truth.nowMs));
        await sim.sleep(READ_EVERY_MS);
      }
    });
  }
  return worst;
}
