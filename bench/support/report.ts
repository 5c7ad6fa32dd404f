// What a benchmark is given and what it gives back.

export interface Setting {
  /** The folder of public data, if one was named. */
  readonly data: string | undefined;
  /** Overrides the number of seeds, for a quick look. Targets are stated for the default. */
  readonly seeds: number | undefined;
  /** Overrides the size of a crowd, likewise. */
  readonly peers: number | undefined;
  readonly objects: number | undefined;
  readonly progress: (what: string, done: number, total: number) => void;
}

export interface Figure {
  readonly name: string;
  readonly value: number;
  readonly unit: string;
  readonly atMost?: number;
  readonly atLeast?: number;
}

export interface Report {
  readonly figures: readonly Figure[];
  readonly notes: readonly string[];
}

export type Benchmark = (setting: Setting) => Promise<Report> | Report;

/** Undefined for a figure that has no target. */
export function meetsTarget({ value, atMost, atLeast }: Figure): boolean | undefined {
  if (atMost === undefined && atLeast === undefined) return undefined;
  return value <= (atMost ?? Infinity) && value >= (atLeast ?? -Infinity);
}

export function format(name: string, { figures, notes }: Report): string {
  const width = Math.max(...figures.map((figure) => figure.name.length));
  const lines = figures.map((figure) => {
    const { value, unit, atMost, atLeast } = figure;
    const shown = `${Number.isInteger(value) ? value : Number(value.toPrecision(4))} ${unit}`;
    const target = atMost === undefined ? `at least ${atLeast ?? ''}` : `at most ${atMost}`;
    const met = meetsTarget(figure);
    const verdict = met === undefined ? '' : `${met ? 'met' : 'MISSED'}: ${target}`;
    return `  ${figure.name.padEnd(width)}  ${shown.padEnd(20)}  ${verdict}`.trimEnd();
  });
  return [name, ...lines, ...notes.map((note) => `  ${note}`), ''].join('\n');
}
