// Speed and agreement on a network that loses, duplicates and reorders packets.
import { simulate } from 'playmesh/sim';
import { disagreement, players, scripted } from '../test/support/tally.js';
import { inParallel } from './support/parallel.js';
import type { Figure, Report, Setting } from './support/report.js';

const NETWORK = { rttMs: 100, jitterMs: 10, loss: 0.05, duplicate: 0.02 };
const MINUTE_MS = 60_000;
const WATCH_MS = 10;
const FREEZE_MS = 250;

interface Run {
  readonly speed: number;
  readonly longestPauseMs: number;
  readonly fault: string | undefined;
}

export function play(seed: number, count: number): Promise<Run> {
  return simulate({ seed, network: NETWORK }, async (sim) => {
    const group = await players(sim, count, {
      options: (seat) => ({ input: scripted(seed + seat, 1 + ((seed + seat) % 12)) }),
    });
    const watched = group.map(({ match }) => ({
      match,
      firstTick: match.ticks,
      ticks: match.ticks,
      movedAtMs: sim.nowMs,
    }));
    let longestPauseMs = 0;
    for (const endMs = sim.nowMs + MINUTE_MS; sim.nowMs < endMs;) {
      await sim.sleep(WATCH_MS);
      for (const each of watched) {
        longestPauseMs = Math.max(longestPauseMs, sim.nowMs - each.movedAtMs);
        if (each.match.ticks > each.ticks) [each.ticks, each.movedAtMs] = [each.match.ticks, sim.nowMs];
      }
    }
    const speed = Math.min(...watched.map(({ ticks, firstTick }) => ticks - firstTick)) / 3600;
    const lostSeat = group.some(({ match }) => match.roster.length < count) ? 'A seat left.' : undefined;
    return { speed, longestPauseMs, fault: disagreement(group, 3000) ?? lostSeat };
  });
}

export async function loss({ seeds = 100, progress }: Setting): Promise<Report> {
  const figures: Figure[] = [];
  const notes = [`${seeds} seeds each, one minute at 100 ms with 10 ms of jitter, 5% loss and 2% duplicates.`];
  for (const count of [2, 4, 8]) {
    const calls = Array.from({ length: seeds }, (_, place) => [place + 1, count]);
    const runs = await inParallel<Run>({ module: import.meta.url, name: 'play' }, calls, (done) =>
      progress(`${count} players`, done, seeds),
    );
    runs.forEach(
      ({ fault }, place) => fault !== undefined && notes.push(`${count} players, seed ${place + 1}: ${fault}`),
    );
    figures.push(
      {
        name: `${count} players: the slowest run`,
        value: 100 * Math.min(...runs.map(({ speed }) => speed)),
        unit: '% of full speed',
        atLeast: 99,
      },
      {
        name: `${count} players: the longest pause`,
        value: Math.max(...runs.map((run) => run.longestPauseMs)),
        unit: 'ms',
        atMost: FREEZE_MS,
      },
      {
        name: `${count} players: runs unlike an offline run`,
        value: runs.filter(({ fault }) => fault !== undefined).length,
        unit: '',
        atMost: 0,
      },
    );
  }
  return { figures, notes };
}
