// Live charts of the hub's figures, from when the page was opened.
import uPlot from 'uplot';
import type { Admin } from '../social.js';
import { make } from './dom.js';

const POLL_MS = 1000;
/** Ten minutes. */
const MAX_POINTS = 600;
const LEAST_SPAN_SECONDS = 60;
const HEIGHT_PX = 150;

type Stats = Awaited<ReturnType<Admin['stats']>>;

interface Figure {
  readonly title: string;
  readonly read: (stats: Stats) => number;
  /** The hub gives a running total, and the chart shows how fast it grows. */
  readonly isRate?: boolean;
}

const FIGURES: readonly Figure[] = [
  { title: 'Peers', read: ({ peers }) => peers },
  { title: 'Matches and rooms', read: ({ codes }) => codes },
  { title: 'Requests a second', read: ({ requests }) => requests, isRate: true },
  { title: 'Relayed kB a second', read: ({ relayedBytes }) => relayedBytes / 1e3, isRate: true },
  { title: 'Drops a second', read: ({ dropped }) => dropped, isRate: true },
  { title: 'Memory in MB', read: ({ residentBytes }) => residentBytes / 1e6 },
];

export class Charts {
  readonly root: HTMLElement;
  readonly #charts = FIGURES.map((figure) => new Chart(figure));
  readonly #state = make('small', { role: 'status' });

  constructor(admin: Admin) {
    const grid = make('div', { className: 'charts' }, ...this.#charts.map(({ root }) => root));
    this.root = make('div', { className: 'panel' }, grid, this.#state);
    void this.#poll(admin);
  }

  async #poll(admin: Admin): Promise<void> {
    const stats = await admin.stats().catch(() => undefined);
    const state = stats ? 'In a cluster, these are the figures of one hub.' : 'The hub does not answer.';
    if (this.#state.textContent !== state) this.#state.textContent = state;
    for (const chart of this.#charts) chart.add(Date.now() / 1000, stats);
    setTimeout(() => void this.#poll(admin), POLL_MS);
  }
}

class Chart {
  readonly root: HTMLElement;
  readonly #figure: Figure;
  readonly #plot: uPlot;
  readonly #latest = make('span', {}, '…');
  readonly #times: number[] = [];
  /** Null is a gap in the line. */
  readonly #values: (number | null)[] = [];
  #lastReading = NaN;

  constructor(figure: Figure) {
    const frame = make('div', { ariaHidden: 'true' });
    const axis = { stroke: '#655d87', grid: { stroke: '#e2d9ee', width: 1 }, ticks: { show: false } };
    const clockOf = (seconds: number): string => new Date(1000 * seconds).toTimeString().slice(0, 8);
    const options: uPlot.Options = {
      width: 0,
      height: HEIGHT_PX,
      legend: { show: false },
      cursor: { show: false },
      scales: {
        x: { range: (_, first, last) => [Math.min(first, last - LEAST_SPAN_SECONDS), last] },
        y: { range: (_plot, _least, most) => [0, Math.max(1, 1.1 * most)] },
      },
      axes: [
        { ...axis, size: 26, space: 80, values: (_, times) => times.map(clockOf) },
        { ...axis, size: 46 },
      ],
      series: [{}, { stroke: '#d6336c', fill: '#d6336c22', width: 2, points: { show: false } }],
    };
    this.#figure = figure;
    this.#plot = new uPlot(options, [[], []], frame);
    this.root = make('section', {}, make('h2', {}, figure.title, this.#latest), frame);
    new ResizeObserver(() => this.#plot.setSize({ width: frame.clientWidth, height: HEIGHT_PX })).observe(frame);
  }

  add(seconds: number, stats: Stats | undefined): void {
    const { read, isRate } = this.#figure;
    const reading = stats ? read(stats) : NaN;
    const value = isRate ? (reading - this.#lastReading) / (seconds - (this.#times.at(-1) ?? NaN)) : reading;
    this.#lastReading = reading;
    // A total falls when the hub restarts.
    const isKnown = value >= 0;
    this.#latest.textContent = isKnown ? value.toLocaleString(undefined, { maximumFractionDigits: 1 }) : '…';
    this.#times.push(seconds);
    this.#values.push(isKnown ? value : null);
    for (const series of [this.#times, this.#values]) series.splice(0, series.length - MAX_POINTS);
    this.#plot.setData([this.#times, this.#values]);
  }
}
