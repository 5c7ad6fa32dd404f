// Line charts and histograms as SVG, stacked into one figure.

export interface Series {
  readonly name: string;
  readonly points: readonly (readonly [x: number, y: number])[];
}

export interface Panel {
  readonly title: string;
  readonly xLabel: string;
  readonly yLabel: string;
  readonly series: readonly Series[];
}

const [WIDTH, HEIGHT] = [720, 300];
const PLOT = { left: 70, right: 700, top: 40, bottom: 250 };
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#555555'];
const BINS = 50;

/** The outline of a histogram from 0 to `max`. Larger values fall into the last bin. */
export function histogram(name: string, values: readonly number[], max: number): Series {
  const width = Math.ceil(max / BINS);
  const counts = new Array<number>(Math.ceil(max / width)).fill(0);
  for (const value of values) counts[Math.min(counts.length - 1, Math.floor(value / width))]!++;
  return {
    name,
    points: counts.flatMap((count, bin) => [[bin * width, count] as const, [(bin + 1) * width, count] as const]),
  };
}

/** Round numbers from 0 to at least `max`. */
function ticksTo(max: number): number[] {
  const unit = 10 ** Math.floor(Math.log10(Math.max(max, 1e-9) / 5));
  const step = [1, 2, 5, 10].map((factor) => factor * unit).find((each) => max / each <= 7)!;
  return Array.from({ length: Math.max(1, Math.ceil(max / step - 1e-9)) + 1 }, (_, index) =>
    Number((index * step).toPrecision(6)),
  );
}

function drawPanel({ title, xLabel, yLabel, series }: Panel): string[] {
  const { left, right, top, bottom } = PLOT;
  const all = series.flatMap(({ points }) => points);
  const [xTicks, yTicks] = [ticksTo(Math.max(...all.map(([x]) => x))), ticksTo(Math.max(...all.map(([, y]) => y)))];
  const xOf = (x: number): number => Math.round(left + ((right - left) * x) / xTicks.at(-1)!);
  const yOf = (y: number): number => Math.round(bottom - ((bottom - top) * y) / yTicks.at(-1)!);
  const text = (x: number, y: number, anchor: string, words: string | number, more = ''): string =>
    `<text x="${x}" y="${y}" text-anchor="${anchor}"${more}>${words}</text>`;
  return [
    text(left, top - 16, 'start', title, ' font-weight="bold"'),
    text((left + right) / 2, bottom + 38, 'middle', xLabel),
    text(-(top + bottom) / 2, 18, 'middle', yLabel, ' transform="rotate(-90)"'),
    ...xTicks.map((x) => text(xOf(x), bottom + 18, 'middle', x)),
    ...yTicks.map(
      (y) => `<path d="M${left} ${yOf(y)}H${right}" stroke="#ddd"/>${text(left - 8, yOf(y) + 4, 'end', y)}`,
    ),
    ...series.flatMap(({ name, points }, index) => [
      `<polyline points="${points.map(([x, y]) => `${xOf(x)},${yOf(y)}`).join(' ')}" fill="none" stroke="${COLOURS[index]!}" stroke-width="2"/>`,
      text(right - 6, top + 16 * (index + 1), 'end', name, ` fill="${COLOURS[index]!}"`),
    ]),
  ];
}

export function svgOf(panels: readonly Panel[]): string {
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT * panels.length}" font-family="sans-serif" font-size="13">`,
    '<rect width="100%" height="100%" fill="white"/>',
    ...panels.flatMap((panel, index) => [
      `<g transform="translate(0 ${HEIGHT * index})">`,
      ...drawPanel(panel),
      '</g>',
    ]),
    '</svg>\n',
  ].join('\n');
}
