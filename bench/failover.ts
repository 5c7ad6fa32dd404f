// How long a match is without packets when a direct path dies, and how well peers agree on the time.
import { type Sim, simulate } from 'playmesh/sim';
import { disagreement, players } from '../test/support/tally.js';
import { worstClockError } from './support/clock-error.js';
import { quantile, sum } from './support/measure.js';
import type { Figure, Report, Setting } from './support/report.js';

const NETWORK = { rttMs: 100, jitterMs: 20, loss: 0.01 };
const SEEDS = 20;
const WATCH_MS = 4000;

interface Case {
  readonly playerCount: number;
  /** Kills the direct path between the first two players. */
  strike(sim: Sim, block: () => void): void;
}

const CASES: Record<string, Case> = {
  'to the hub': { playerCount: 2, strike: (_, block) => block() },
  'one way only': {
    playerCount: 2,
    strike: (sim) => sim.setNetwork((from, to) => ({ ...NETWORK, ...(from === 0 && to === 1 && { loss: 1 }) })),
  },
  'to a neighbour, with the hub down': {
    playerCount: 4,
    strike(sim, block) {
      sim.stopHub();
      block();
    },
  },
};

/** The longest silence between the two, seen by a message that each sends the other every tick. */
async function trial(sim: Sim, seed: number, fault: Case): Promise<{ gapMs: number; upsets: number }> {
  const group = await players(sim, fault.playerCount);
  const [a, b] = [group[0]!.peer, group[1]!.peer];
  let gapMs = 0;
  const ends = [[a, b] as const, [b, a] as const].map(([peer, other]) => {
    const end = { channel: peer.channel('pulse', { delivery: 'unreliable' }), to: other.id, heardMs: sim.nowMs };
    end.channel.on('message', () => (end.heardMs = sim.nowMs));
    return end;
  });
  async function pulse(ms: number): Promise<void> {
    gapMs = 0;
    for (const endMs = sim.nowMs + ms; sim.nowMs < endMs;) {
      for (const { channel, to } of ends) void channel.send(to, new Uint8Array(1));
      await sim.sleep(16);
      for (const { heardMs } of ends) gapMs = Math.max(gapMs, sim.nowMs - heardMs + 16);
    }
  }
  const pathOf = (): string | undefined => a.links().find(({ peer }) => peer === b.id)?.path;
  await pulse(3000 + 37 * seed);
  if (pathOf() !== 'direct') throw new Error('The players had no direct path.');
  fault.strike(sim, () => sim.block(a, b));
  await pulse(WATCH_MS);
  const flaw = pathOf() === 'direct' ? 'The direct path did not die.' : disagreement(group, 300);
  if (flaw !== undefined) throw new Error(flaw);
  return { gapMs, upsets: sum(group.map((player) => player.saw('away').length + player.saw('leave').length)) };
}

export async function failover({ seeds = SEEDS, progress }: Setting): Promise<Report> {
  const figures: Figure[] = [];
  const allSeeds = Array.from({ length: seeds }, (_, index) => index + 1);
  for (const [name, fault] of Object.entries(CASES)) {
    const trials = [];
    for (const seed of allSeeds) {
      progress(name, seed, seeds);
      trials.push(await simulate({ seed, network: NETWORK, hubNetwork: NETWORK }, (sim) => trial(sim, seed, fault)));
    }
    const gapsMs = trials.map(({ gapMs }) => gapMs);
    figures.push(
      { name: `${name}: median silence`, value: quantile(gapsMs, 0.5), unit: 'ms' },
      { name: `${name}: longest silence`, value: quantile(gapsMs, 1), unit: 'ms', atMost: 1000 },
      { name: `${name}: away or left`, value: sum(trials.map(({ upsets }) => upsets)), unit: 'times', atMost: 0 },
    );
  }
  const { errorMs } = await worstClockError({ network: NETWORK, seeds: allSeeds, durationMs: 60_000 });
  figures.push({ name: 'shared clock: worst error', value: errorMs, unit: 'ms', atMost: 5 });
  const method = `${seeds} seeds each, at 100 ms with 20 ms of jitter and 1% loss, and as far from the hub.`;
  return { figures, notes: [method, 'The clock is read for a minute from the moment that it is ready.'] };
}
