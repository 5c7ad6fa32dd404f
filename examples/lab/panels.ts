// The parts of the page around the board: tabs, settings, figures, legend and log.
import { element, link, setText } from '../shared/dom.js';
import { freshBrush } from './board.js';
import { SCENE_NAMES, type SceneName, seconds, type Setting } from './catalog.js';
import type { Figures, View } from './draw/view.js';
import type { Frame } from './perform.js';

const KEY_SIZE = { width: 30, height: 26 };

export const byId = (id: string): HTMLElement => document.getElementById(id)!;

export function showTabs(views: Record<SceneName, { tab: string }>, current: SceneName, seed: number): void {
  const tabs = SCENE_NAMES.map((scene) =>
    Object.assign(link(views[scene].tab, `?scene=${scene}&seed=${seed}`), {
      ariaCurrent: scene === current ? 'page' : null,
    }),
  );
  byId('scenes').replaceChildren(...tabs);
}

export function showLesson({ title, lesson, legend }: View<unknown>): void {
  document.title = `${title} · playmesh lab`;
  setText(byId('title'), title);
  setText(byId('lesson'), lesson);
  for (const [meaning, draw] of Object.entries(legend)) {
    const key = element('canvas', { ariaHidden: 'true' });
    draw(freshBrush(key, KEY_SIZE), { x: KEY_SIZE.width / 2, y: KEY_SIZE.height / 2 });
    byId('legend').append(element('li', {}, key, meaning));
  }
}

export function showProblems(problems: readonly string[]): void {
  byId('problems').replaceChildren(...problems.map((problem) => element('p', {}, problem)));
  byId('problems').hidden = problems.length === 0;
}

export function slider(
  id: string,
  { label, unit, min, max }: Setting,
  value: number,
  change: (value: number) => void,
): HTMLElement {
  const input = element('input', { id, type: 'range', min: String(min), max: String(max), value: String(value) });
  // The slider says its own value to a screen reader.
  const output = element('output', { ariaHidden: 'true' }, `${value}${unit}`);
  input.oninput = () => setText(output, `${input.value}${unit}`);
  input.onchange = () => change(input.valueAsNumber);
  return element('div', {}, element('label', { htmlFor: id }, label), output, input);
}

export function showFigures(columns: Readonly<Record<string, Figures>>): void {
  const root = byId('figures');
  Object.entries(columns).forEach(([ariaLabel, figures], column) => {
    const list = root.children[column] ?? root.appendChild(element('dl', { ariaLabel }));
    Object.entries(figures).forEach(([name, value], row) => {
      const pair = list.children[row] ?? list.appendChild(element('div', {}, element('dt'), element('dd')));
      setText(pair.firstChild!, name);
      setText(pair.lastChild!, String(value));
    });
  });
}

/** Lines that are there already stay, so that a screen reader says only the new ones. */
export function showNotes(notes: Frame['notes']): void {
  const root = byId('notes');
  const newest = Number(root.firstElementChild?.getAttribute('value') ?? -1);
  for (const { serial, atMs, text } of notes.toReversed()) {
    if (serial > newest)
      root.prepend(element('li', { value: serial }, element('b', {}, seconds(atMs)), element('span', {}, text)));
  }
  while (root.children.length > notes.length) root.lastElementChild!.remove();
}
