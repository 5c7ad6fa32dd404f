// Automatic input delay, rollback depth and pacing at three latencies.
import { simulate } from 'playmesh/sim';
import { players, scripted } from '../test/support/tally.js';
import { mean, quantile } from './support/measure.js';
import type { Figure, Report, Setting } from './support/report.js';

const MAX_DELAY_AT = [
  { rttMs: 20, ticks: 1 },
  { rttMs: 100, ticks: 2 },
  { rttMs: 250, ticks: 4 },
];
const MINUTES = 2;
const WATCH_MS = 50;

/** Watches one player from outside the engine: by the ticks that `step` runs and that `input` is asked for. */
class Observer {
  readonly depths: number[] = [];
  readonly delays: number[] = [];
  #lastStep = -1;
  #newestStep = -1;
  #newestInput = -1;

  readonly stepped = (tick: number): void => {
    if (tick <= this.#lastStep) this.depths.push(this.#lastStep + 1 - tick);
    this.#lastStep = tick;
    if (tick <= this.#newestStep) return;
    this.#newestStep = tick;
    if (this.#newestInput - tick !== this.delays.at(-1)) this.delays.push(this.#newestInput - tick);
  };

  asked(tick: number): void {
    this.#newestInput = tick;
  }
}

function play(seed: number, rttMs: number): Promise<{ observers: Observer[]; gaps: number[] }> {
  return simulate({ seed, network: { rttMs, jitterMs: 10 } }, async (sim) => {
    const observers = [new Observer(), new Observer()];
    const [a, b] = await players(sim, 2, {
      game: (seat) => ({ also: (_state, _inputs, { tick }) => observers[seat]!.stepped(tick) }),
      options: (seat) => ({ input: (tick) => (observers[seat]!.asked(tick), scripted(seed + seat, 5)(tick)) }),
    });
    const gaps: number[] = [];
    while (gaps.length < (MINUTES * 60_000) / WATCH_MS) {
      await sim.sleep(WATCH_MS);
      gaps.push(Math.abs(a!.match.ticks + a!.match.alpha - b!.match.ticks - b!.match.alpha));
    }
    return { observers, gaps };
  });
}

export async function delay({ seeds = 20, progress }: Setting): Promise<Report> {
  const figures: Figure[] = [];
  for (const { rttMs, ticks } of MAX_DELAY_AT) {
    const runs = [];
    for (let seed = 1; seed <= seeds; seed++) {
      progress(`${rttMs} ms`, seed - 1, seeds);
      runs.push(await play(seed, rttMs));
    }
    const observers = runs.flatMap((run) => run.observers);
    const gaps = runs.flatMap((run) => run.gaps);
    const changes = Math.max(...observers.map(({ delays }) => delays.length - 1));
    figures.push(
      {
        name: `${rttMs} ms: the longest input delay`,
        value: Math.max(...observers.flatMap(({ delays }) => delays)),
        unit: 'ticks',
        atMost: ticks,
      },
      { name: `${rttMs} ms: its most changes`, value: changes / MINUTES, unit: 'a minute', atMost: 2 },
      {
        name: `${rttMs} ms: rollback depth, 95th percentile`,
        value: quantile(
          observers.flatMap(({ depths }) => depths),
          0.95,
        ),
        unit: 'ticks',
        atMost: 6,
      },
      { name: `${rttMs} ms: one player ahead of the other, on average`, value: mean(gaps), unit: 'ticks' },
      { name: `${rttMs} ms: and at most`, value: quantile(gaps, 1), unit: 'ticks', atMost: 1 },
    );
  }
  return {
    figures,
    notes: [`${seeds} seeds each, two players for ${MINUTES} minutes with 10 ms of jitter, from the first tick on.`],
  };
}
