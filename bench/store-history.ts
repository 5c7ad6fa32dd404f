// Whether safe operations are linearizable under crashes, loss and moves, and whether the checker would notice if not.
import { type Bug, type HistoryRun, PLANTED_BUGS, playHistory } from '../test/support/store-history.js';
import { sum } from './support/measure.js';
import { inParallel } from './support/parallel.js';
import type { Report, Setting } from './support/report.js';

const SEEDS = 1000;
const MAX_SEEDS_PER_BUG = 49;

export { playHistory };

async function firstSeedToCatch(bug: Bug): Promise<number> {
  for (let seed = 1; seed <= MAX_SEEDS_PER_BUG; seed++) if (!(await playHistory(seed, bug)).isLinearizable) return seed;
  return Infinity;
}

export async function storeHistory({ seeds = SEEDS, progress }: Setting): Promise<Report> {
  const calls = Array.from({ length: seeds }, (_, index) => [index + 1]);
  const runs = await inParallel<HistoryRun>({ module: import.meta.url, name: 'playHistory' }, calls, (done) =>
    progress('histories', done, seeds),
  );
  const failed = runs.flatMap(({ isLinearizable }, index) => (isLinearizable ? [] : index + 1));
  const catches = [];
  for (const bug of Object.keys(PLANTED_BUGS) as Bug[]) {
    catches.push({
      name: `${bug}: caught by seed`,
      value: await firstSeedToCatch(bug),
      unit: '',
      atMost: MAX_SEEDS_PER_BUG,
    });
  }
  const operations = sum(runs.map((run) => run.operations));
  return {
    figures: [
      { name: `not linearizable, of ${seeds}`, value: failed.length, unit: 'histories', atMost: 0 },
      {
        name: 'operations that finished',
        value: 100 - (100 * sum(runs.map(({ unfinished }) => unfinished))) / operations,
        unit: '%',
        atLeast: 90,
      },
      ...catches,
    ],
    notes: [
      `${operations} operations, and ${sum(runs.map(({ faults }) => faults.length))} crashes, reloads, goodbyes, joins, freezes and moves.`,
      ...(failed.length > 0 ? [`The seeds that failed: ${failed.join(', ')}`] : []),
    ],
  };
}
