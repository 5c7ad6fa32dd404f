// The last few seconds as a chart of predictions, rollbacks and stalls, and as a list of what happened.
import { count } from '../format.js';
import { type Chronicle, type Column, KEPT_TICKS } from '../subjects/chronicle.js';
import { COLOURS } from '../style.js';
import { bar, element, freezeButton, resize, setText } from '../widgets/dom.js';
import { Table } from '../widgets/table.js';
import type { View } from './view.js';

/** So that one guessed tick does not look like a crisis. */
const LEAST_SCALE_TICKS = 8;
const STALL_HEIGHT = 0.06;

export function timelineView(chronicle: Chronicle): View {
  const freeze = freezeButton();
  const figures = element('dl', { className: 'figures' });
  const canvas = element('canvas', { role: 'img' });
  const [scale, span] = [element('span', { className: 'scale' }), element('span')];
  const keys = Object.entries({ predicted: 'Predicted', undone: 'Rolled back', stalled: 'Stalled' });
  const legend = keys.map(([kind, label]) => element('span', { className: `swatch ${kind}` }, label));
  const events = new Table('Latest events', ['Tick', 'Event'], {
    whenEmpty: 'No guess has been wrong yet.',
    className: 'events',
  });
  return {
    title: 'Timeline',
    root: element(
      'div',
      {},
      bar('Predictions and rollbacks', freeze.root),
      element('div', { className: 'chart' }, canvas, scale),
      element('p', { className: 'legend' }, ...legend, span),
      figures,
      events.root,
    ),
    refresh() {
      if (freeze.isFrozen) return;
      const values = chronicle.figures();
      resize(figures, values.length, () => element('div', {}, element('dt'), element('dd'))).forEach((pair, place) =>
        values[place]!.forEach((text, part) => setText(pair.children[part]!, text)),
      );
      const { columns } = chronicle;
      const deepest = Math.max(0, ...columns.map(({ predicted, undone }) => Math.max(predicted, undone)));
      const topTicks = LEAST_SCALE_TICKS * Math.max(1, Math.ceil(deepest / LEAST_SCALE_TICKS));
      const rollbacks = count(columns.filter(({ undone }) => undone > 0).length, 'rollback');
      draw(canvas, columns, topTicks);
      canvas.ariaLabel = `In the last ${count(columns.length, 'tick')}: ${rollbacks}, and up to ${deepest} predicted`;
      setText(scale, deepest > 0 ? `${topTicks} ticks` : 'Nothing was predicted here');
      setText(span, columns.length > 0 ? `${columns[0]!.tick} to ${columns.at(-1)!.tick}` : '');
      events.show([...chronicle.events], ({ tick, text }) => ({ cells: [String(tick), text] }));
    },
  };
}

/** The newest tick is at the right edge. */
function draw(canvas: HTMLCanvasElement, columns: readonly Column[], topTicks: number): void {
  const width = (canvas.width = Math.round(canvas.clientWidth * devicePixelRatio));
  const height = (canvas.height = Math.round(canvas.clientHeight * devicePixelRatio));
  const brush = canvas.getContext('2d')!;
  const edgeOf = (place: number): number => Math.round((width * (KEPT_TICKS - columns.length + place)) / KEPT_TICKS);
  const bars = (colour: string, extraWidth: number, shareOf: (column: Column) => number): void => {
    brush.fillStyle = colour;
    columns.forEach((column, place) => {
      const barWidth = edgeOf(place + 1) - edgeOf(place) + extraWidth;
      brush.fillRect(edgeOf(place) - extraWidth, height, barWidth, -Math.round(height * shareOf(column)));
    });
  };
  bars(COLOURS.predicted, 0, ({ predicted }) => predicted / topTicks);
  bars(COLOURS.undone, 1, ({ undone }) => undone / topTicks);
  bars(COLOURS.stalled, 2, ({ stalled }) => (stalled > 0 ? STALL_HEIGHT : 0));
}
