// Speed, input delay and rollbacks of the three models, over a range of networks.
import { simulate } from 'playmesh/sim';
import { disagreement, players } from '../test/support/tally.js';
import { mean } from './support/measure.js';
import type { Figure, Report, Setting } from './support/report.js';

const MAX_DELAY_TICKS = { rollback: 2, lockstep: 6, bucket: 10 };
const RTTS_MS = [20, 60, 120, 200, 300];
const LOSSES = [0, 0.01, 0.05];
const SECONDS = 30;

interface Run {
  readonly speed: number;
  readonly delayTicks: number;
  readonly rollbacksPerSecond: number;
}

function play(seed: number, sync: keyof typeof MAX_DELAY_TICKS, rttMs: number, loss: number): Promise<Run> {
  return simulate({ seed, network: { rttMs, jitterMs: 5, loss } }, async (sim) => {
    const group = await players(sim, seed % 2 === 0 ? 4 : 2, { options: () => ({ sync }) });
    let delayTicks = 0;
    for (let second = 0; second < SECONDS; second++) {
      await sim.sleep(1000);
      delayTicks = Math.max(delayTicks, ...group.map(({ match }) => match.stats.inputDelay));
    }
    const fault = disagreement(group);
    if (fault !== undefined) throw new Error(`${sync} at ${rttMs} ms, seed ${seed}: ${fault}`);
    const speed = (100 * Math.min(...group.map(({ match }) => match.ticks))) / (60 * SECONDS);
    return { speed, delayTicks, rollbacksPerSecond: mean(group.map(({ match }) => match.stats.rollbacks)) / SECONDS };
  });
}

export async function models({ seeds = 6, progress }: Setting): Promise<Report> {
  const figures: Figure[] = [];
  for (const sync of ['rollback', 'lockstep', 'bucket'] as const) {
    for (const [place, rttMs] of RTTS_MS.entries()) {
      progress(sync, place, RTTS_MS.length);
      for (const loss of LOSSES) {
        const runs: Run[] = [];
        for (let seed = 1; seed <= seeds; seed++) runs.push(await play(seed, sync, rttMs, loss));
        const name = `${sync}, ${rttMs} ms, ${100 * loss}% loss`;
        const hasTarget = rttMs === 120 && loss === 0.01;
        figures.push(
          {
            name: `${name}: speed`,
            value: Math.min(...runs.map(({ speed }) => speed)),
            unit: '%',
            ...(hasTarget && { atLeast: 95 }),
          },
          {
            name: `${name}: input delay`,
            value: Math.max(...runs.map(({ delayTicks }) => delayTicks)),
            unit: 'ticks',
            ...(hasTarget && { atMost: MAX_DELAY_TICKS[sync] }),
          },
          { name: `${name}: rollbacks`, value: mean(runs.map((run) => run.rollbacksPerSecond)), unit: 'a second' },
        );
      }
    }
  }
  const method = `${seeds} seeds each of 2 and 4 players in turn, for ${SECONDS} s with 5 ms of jitter. Speed and delay are the worst seen.`;
  return { figures, notes: [method] };
}
