// What `playmesh sim` found, as text and as a page with charts.
import { type Panel, svgOf } from '../chart.js';
import type { Trial } from './trial.js';

export interface SimReport {
  readonly game: string;
  readonly players: number;
  readonly sync: string;
  readonly deterministic: boolean;
  readonly failures: readonly { readonly seed: number; readonly message: string; readonly command: string }[];
  readonly trials: readonly Trial[];
}

const MEASURES: { title: string; unit: string; digits: number; worst: 'min' | 'max'; of(trial: Trial): number }[] = [
  { title: 'Speed', unit: '% of full', digits: 1, worst: 'min', of: ({ speed }) => 100 * speed },
  { title: 'Rollbacks', unit: 'a second', digits: 1, worst: 'max', of: (trial) => trial.rollbacksPerSecond },
  { title: 'Recomputed', unit: 'ticks for each tick', digits: 2, worst: 'max', of: (trial) => trial.recomputedPerTick },
  {
    title: 'Time in step',
    unit: 'ms a tick, with rollbacks',
    digits: 3,
    worst: 'max',
    of: (trial) => trial.stepMs * (1 + trial.recomputedPerTick),
  },
  {
    title: 'Upload',
    unit: 'bytes a second for each player',
    digits: 0,
    worst: 'max',
    of: (trial) => trial.uploadBytesPerSecond,
  },
];

export function linesOf({ game, players, sync, deterministic, failures, trials }: SimReport): string[] {
  const passed = trials.filter(({ failure }) => failure === null);
  const figures = MEASURES.map((measure) => {
    const values = passed.map((trial) => measure.of(trial)).sort((a, b) => a - b);
    const [median, worst] = [values[values.length >> 1] ?? 0, Math[measure.worst](...values)].map((value) =>
      value.toFixed(measure.digits),
    );
    return `${measure.title.padEnd(14)}${median!} ${measure.unit}; at worst ${worst!}`;
  });
  return [
    `${game}: ${passed.length} of ${trials.length} trials passed, with ${players} players and ${sync}`,
    `${'Determinism'.padEnd(14)}${deterministic ? 'holds' : 'FAILS'}`,
    ...(passed.length > 0 ? figures : []),
    ...failures.flatMap(({ seed, message, command }) => [
      '',
      `Seed ${seed} failed. ${message}`,
      `  To see it again: ${command}`,
    ]),
  ];
}

export function pageOf(report: SimReport): string {
  const escape = (text: string): string => text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`);
  const passed = report.trials.filter(({ failure }) => failure === null).sort((a, b) => a.rttMs - b.rttMs);
  const panels = MEASURES.map((measure): Panel => ({
    title: measure.title,
    xLabel: 'The longest round trip, in ms',
    yLabel: measure.unit,
    series: [{ name: '', points: passed.map((trial) => [trial.rttMs, measure.of(trial)]) }],
  }));
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escape(report.game)} in the simulator</title>
<body style="max-width: 760px; margin: 2em auto; padding: 0 1em; font-family: system-ui">
<h1>${escape(report.game)} in the simulator</h1>
<pre style="white-space: pre-wrap">${escape(linesOf(report).join('\n'))}</pre>
${passed.length > 1 ? svgOf(panels) : ''}
</html>
`;
}
