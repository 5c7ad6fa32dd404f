// Does guessing from many frames beat repeating the last one? Wrong guesses and rollbacks on recorded play.
import { learnHabits } from '../src/sync/habits.js';
import { type Cost, costOf, repeatLast, type Trace } from './support/guessing.js';
import type { Benchmark, Figure } from './support/report.js';
import { traceSets } from './support/traces.js';

const SETS = [
  { name: 'fighting buttons', source: 'fighting', fields: ['buttons'] },
  { name: 'fighting whole input', source: 'fighting' },
  { name: 'platformer', source: 'platformer' },
];
const TICKS_AHEAD = [1, 3, 6];
const HEADLINE = { name: 'fighting buttons, 6 ahead', fewerPercent: 12 };
const MAX_MORE_PERCENT = 1;
// A player would not notice one glitch fewer in twenty.
const NOTICEABLE_PERCENT = 5;

interface Result {
  readonly name: string;
  readonly repeating: Cost;
  readonly learning: Cost;
}

export const prediction: Benchmark = ({ data, progress }) => {
  const sources = traceSets(data);
  const results: Result[] = [];
  let learningMs = 0;
  let fieldTicks = 0;
  for (const set of SETS) {
    const source = sources.find(({ name }) => name === set.source)!;
    const fields = set.fields ?? Object.keys(source.input);
    const traces = source.traces.map((rows): Trace => rows.map((row) => fields.map((field) => row[field]!)));
    for (const ahead of TICKS_AHEAD) {
      progress(set.name, results.length, SETS.length * TICKS_AHEAD.length);
      const startMs = performance.now();
      const learning = costOf(traces, learnHabits, ahead);
      learningMs += performance.now() - startMs;
      fieldTicks += learning.guesses * fields.length;
      results.push({ name: `${set.name}, ${ahead} ahead`, repeating: costOf(traces, repeatLast, ahead), learning });
    }
  }
  return {
    figures: [
      ...results.flatMap((result) => figuresOf(result, data !== undefined)),
      { name: 'time to learn and guess', value: (1000 * learningMs) / fieldTicks, unit: 'µs a field a tick' },
    ],
    notes: [
      ...verdicts(results),
      'Each trace starts with a predictor that knows nothing. A guess is wrong if any of its fields is.',
      'Rollbacks are modelled for one remote player at 60 Hz, whose inputs all arrive that many ticks late.',
      ...(data === undefined ? [`The target of ${HEADLINE.fewerPercent}% applies to recorded play only.`] : []),
      ...sources.map(({ credit }) => credit),
    ],
  };
};

function figuresOf(result: Result, recorded: boolean): Figure[] {
  const { name, repeating, learning } = result;
  const both = (what: string, count: keyof Cost, scale: number, unit: string): Figure[] => [
    { name: `${name}: ${what}, repeating`, value: (scale * repeating[count]) / repeating.guesses, unit },
    { name: `${name}: ${what}, learning`, value: (scale * learning[count]) / learning.guesses, unit },
  ];
  const atLeast = recorded && name === HEADLINE.name ? HEADLINE.fewerPercent : -MAX_MORE_PERCENT;
  return [
    ...both('wrong guesses', 'wrong', 100, '%'),
    { name: `${name}: fewer wrong guesses`, value: fewerPercent(result, 'wrong'), unit: '%', atLeast },
    ...both('rollbacks', 'rollbacks', 3600, 'a minute'),
    ...both('recomputed ticks', 'recomputedTicks', 3600, 'a minute'),
  ];
}

function verdicts(results: readonly Result[]): string[] {
  const list = (lead: string, count: keyof Cost, from: number, below: number): string[] => {
    const cases = results
      .map((result) => ({ name: result.name, fewer: fewerPercent(result, count) }))
      .filter(({ fewer }) => fewer >= from && fewer < below)
      .map(({ name, fewer }) => `${name} (${fewer > 0 ? '-' : '+'}${Math.abs(fewer).toFixed(1)}%)`);
    return cases.length > 0 ? [`${lead}: ${cases.join('; ')}.`] : [];
  };
  const slight = `under ${NOTICEABLE_PERCENT}%`;
  return [
    ...list('More frames help, in wrong guesses', 'wrong', NOTICEABLE_PERCENT, Infinity),
    ...list(`More frames do not help, saving ${slight} of wrong guesses`, 'wrong', -Infinity, NOTICEABLE_PERCENT),
    ...list('Learning saves rollbacks and recomputed ticks', 'rollbacks', NOTICEABLE_PERCENT, Infinity),
    ...list(`Learning saves ${slight} of rollbacks and recomputed ticks`, 'rollbacks', 0, NOTICEABLE_PERCENT),
    ...list('Learning adds rollbacks, since a change guessed too early costs one more', 'rollbacks', -Infinity, 0),
  ];
}

function fewerPercent({ repeating, learning }: Result, count: keyof Cost): number {
  return (100 * (repeating[count] - learning[count])) / Math.max(1, repeating[count]);
}
