// The cards of the comparison: the choices before it, the question after each round, and the reveal.
import { button, element, link } from '../shared/dom.js';
import type { Screens } from '../shared/screens.js';
import { SETTINGS } from './plan.js';
import { type Result, summarize, toCsv } from './results.js';

export interface Choices {
  readonly blocks: number;
  readonly seconds: number;
  readonly addedRttMs: number;
}

const RATINGS = ['Awful', 'Poor', 'Fair', 'Good', 'Great'];

export function askForChoices(screens: Screens): Promise<Choices> {
  const rounds = choice('Rounds', [3, 6, 9], 9, '');
  const seconds = choice('Each lasts', [5, 10, 20, 40], 20, ' s');
  const latency = choice('Added latency', [60, 120, 180, 240], 120, ' ms');
  return new Promise((resolve) => {
    const start = (): void =>
      resolve({ blocks: rounds.value() / 3, seconds: seconds.value(), addedRttMs: latency.value() });
    screens.show(
      element(
        'p',
        {},
        'Race a bot over a slow link. Each round hides the lag in one of three ways, and you are not told which. Rate how it felt, and see at the end what you preferred.',
      ),
      element('div', { className: 'row choices' }, rounds.root, seconds.root, latency.root),
      element('div', { className: 'row' }, button('Start', start, 'primary'), link('More games', '../')),
      element(
        'p',
        { className: 'hint' },
        'Run with ← → or A D and jump with Space, or use the buttons on a touch screen. Your ratings stay on this device.',
      ),
    );
  });
}

export function askForRating(screens: Screens, round: number, rounds: number): Promise<number> {
  return new Promise((resolve) => {
    // None has the focus, since the player may still be pressing Space.
    const buttons = RATINGS.map((word, index) => {
      const rate = button('', () => resolve(index + 1));
      rate.append(element('b', {}, String(index + 1)), ' ', element('small', {}, word));
      return rate;
    });
    screens.show(
      element('h2', {}, `How did round ${round} of ${rounds} feel?`),
      element('p', {}, 'Judge how your jelly answered and how smoothly the other moved, not who won.'),
      element('div', { className: 'row ratings' }, ...buttons),
    );
  });
}

export function reveal(screens: Screens, results: readonly Result[]): void {
  const row = (tag: 'th' | 'td', ...cells: string[]): HTMLElement =>
    element('tr', {}, ...cells.map((cell) => element(tag, {}, cell)));
  const rows = summarize(results).map(({ setting, rating, inputDelay, rollbacks }) =>
    row(
      'td',
      `${SETTINGS[setting].label} (${setting})`,
      rating.toFixed(1),
      inputDelay.toFixed(1),
      rollbacks.toFixed(0),
    ),
  );
  const csv = link('Download CSV', URL.createObjectURL(new Blob([toCsv(results)], { type: 'text/csv' })));
  Object.assign(csv, { download: 'playmesh-comparison.csv', className: 'button primary' });
  const order = results.map(({ setting, rating }) => `${setting} ${rating}`).join(', ');
  screens.show(
    element('h2', {}, 'What you were playing'),
    element('table', {}, row('th', 'Mean of a round', 'Rating', 'Delay in ticks', 'Rollbacks'), ...rows),
    element(
      'p',
      { className: 'hint' },
      `In order, with your ratings: ${order}. So few rounds are a hint, not a proof.`,
    ),
    element('div', { className: 'row' }, csv, link('Again', location.pathname)),
  );
}

function choice(label: string, values: number[], preset: number, unit: string): { root: Node; value(): number } {
  const options = values.map((value) => new Option(`${value}${unit}`, String(value), false, value === preset));
  const select = element('select', {}, ...options);
  return { root: element('label', {}, label, select), value: () => Number(select.value) };
}
