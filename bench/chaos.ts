// Crashes, freezes, splits, reloads and late joins, picked by the seed; and whether the campaign catches planted bugs.
import { Opponent } from '../src/match/opponent.js';
import { Reunion } from '../src/match/reunion.js';
import { Stage } from '../src/sync/stage.js';
import { chaos as runChaos, type ChaosRun, FAULTS } from '../test/support/chaos.js';
import { sum } from './support/measure.js';
import { inParallel } from './support/parallel.js';
import type { Report, Setting } from './support/report.js';

const MAX_SEEDS_PER_BUG = 100;

/** Replaces a method, and returns a function that puts it back. */
function plant<Owner, Name extends keyof Owner>(
  owner: Owner,
  name: Name,
  bug: (original: Owner[Name]) => Owner[Name],
): () => void {
  const original = owner[name];
  owner[name] = bug(original);
  return () => (owner[name] = original);
}

const BUGS: Record<string, () => () => void> = {
  "a departed player's last inputs are not handed on": () =>
    plant(Opponent.prototype, 'tell', (tell) => {
      return function (this: Opponent, notice) {
        if (notice.type !== 'tail') tell.call(this, notice);
      };
    }),
  'a keyframe holds the state of the tick before': () =>
    plant(Stage.prototype, 'keyframe', (keyframe) => {
      return function (this: Stage, moment = this.timeline.history.newest) {
        return keyframe.call(this, {
          ...moment,
          snapshot: this.timeline.history.stateAt(moment.ticks - 1) ?? moment.snapshot,
        });
      };
    }),
  'neither side of a split gives way': () => plant(Reunion.prototype, 'hear', () => () => false),
};

/** An exception counts as a failure like any other. */
export async function play(seed: number): Promise<ChaosRun> {
  try {
    return await runChaos(seed);
  } catch (error) {
    return { model: 'unknown', players: 0, faults: [], resyncs: 0, failure: String(error) };
  }
}

export async function chaos({ seeds = 1000, progress }: Setting): Promise<Report> {
  const calls = Array.from({ length: seeds }, (_, place) => [place + 1]);
  const runs = await inParallel<ChaosRun>({ module: import.meta.url, name: 'play' }, calls, (done) =>
    progress('the campaign', done, seeds),
  );
  const tally = (names: readonly string[]): string =>
    [...new Set(names)].map((name) => `${names.filter((each) => each === name).length} ${name}`).join(', ');
  const notes = [
    `Models: ${tally(runs.map(({ model }) => model).sort())}. Up to ${Math.max(...runs.map(({ players }) => players))} players.`,
    `Faults: ${tally(FAULTS.flatMap((fault) => runs.flatMap(({ faults }) => faults.filter((each) => each === fault))))}.`,
    ...runs.flatMap(({ failure }, place) => (failure === undefined ? [] : [`Seed ${place + 1}: ${failure}`])),
  ];

  let caught = 0;
  for (const [name, plantBug] of Object.entries(BUGS)) {
    const uproot = plantBug();
    let note = `Planted and missed: ${name}.`;
    for (let seed = 1; seed <= Math.min(seeds, MAX_SEEDS_PER_BUG) && note.includes('missed'); seed++) {
      progress(name, seed - 1, MAX_SEEDS_PER_BUG);
      const { failure } = await play(seed);
      // Only a seed that passes without the bug says anything about it.
      if (failure === undefined || runs[seed - 1]!.failure !== undefined) continue;
      note = `Planted: ${name}. Seed ${seed}: ${failure}`;
      caught++;
    }
    uproot();
    notes.push(note);
  }
  const figures = [
    { name: 'seeds', value: seeds, unit: '' },
    { name: 'resyncs', value: sum(runs.map(({ resyncs }) => resyncs)), unit: '' },
    {
      name: 'runs that hang or differ from an offline run',
      value: runs.filter(({ failure }) => failure !== undefined).length,
      unit: '',
      atMost: 0,
    },
    { name: 'planted bugs caught', value: caught, unit: '', atLeast: Object.keys(BUGS).length },
  ];
  return { figures, notes };
}
