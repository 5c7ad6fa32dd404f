// The lab's page. Its address is the run, so whatever changes the run changes the address.
import { element, setText } from '../shared/dom.js';
import { linkBox } from '../shared/share.js';
import { Board } from './board.js';
import { SCENES, seconds } from './catalog.js';
import { modelsView } from './draw/models.js';
import { ringView } from './draw/ring.js';
import { storeView } from './draw/store.js';
import type { View } from './draw/view.js';
import { worldView } from './draw/world.js';
import { byId, showFigures, showLesson, showNotes, showProblems, showTabs, slider } from './panels.js';
import { LONGEST_RUN_MS, MAX_SEED, readAddress, type Run, writeAddress } from './run.js';
import { Session } from './session.js';

const VIEWS = { models: modelsView, world: worldView, store: storeView, ring: ringView };
/** Short enough to read out. */
const MAX_RANDOM_SEED = 99_999;
/** Browsers refuse a page that rewrites its address very often, as a held arrow key on a slider would. */
const SETTLE_MS = 300;

const opened = readAddress(location.search);
const view: View<unknown> = VIEWS[opened.run.scene];
const seedField = byId('seed') as HTMLInputElement;
const speedField = byId('speed') as HTMLSelectElement;
const focusField = element('select', { id: 'focus', onchange: () => setFocus(focusField.selectedIndex) });
const board = new Board(byId('board'), (peer) => session.crash(peer));

let { run, focus } = opened;
let isPaused = opened.pausedAtMs !== undefined;
let session = start(opened.pausedAtMs ?? 0);
let pendingStart: ReturnType<typeof setTimeout> | undefined;

function start(seekToMs: number): Session {
  setText(byId('wait'), 'The peers are connecting…');
  showNotes([]);
  return new Session(run, seekToMs, {
    frame({ atMs, crashes, notes }) {
      const isNews = JSON.stringify(crashes) !== JSON.stringify(run.crashes);
      run = { ...run, crashes };
      if (isNews || (isPaused && !session.isSeeking)) showAddress();
      const ending = atMs >= LONGEST_RUN_MS ? 'A run lasts an hour. Restart to go on.' : '';
      setText(byId('wait'), session.isSeeking ? `Repeating the run up to ${seconds(seekToMs)}…` : ending);
      setText(byId('clock'), seconds(atMs));
      showNotes(notes);
      paint();
    },
    failure: (message) => setText(byId('wait'), `The simulation stopped. ${message}`),
  });
}

function restart(changes: Partial<Run>): void {
  run = { ...run, ...changes };
  session.end();
  clearTimeout(pendingStart);
  pendingStart = setTimeout(() => {
    session = start(0);
    showProblems([]);
    showRun();
    setPaused(false);
  }, SETTLE_MS);
}

function paint(): void {
  const picture = session.frame?.picture;
  if (picture === undefined) return;
  board.paint((brush, size) => view.draw(brush, size, picture, focus));
  showFigures(view.figures(picture, focus));
}

function showAddress(): void {
  const pausedAtMs = session.isSeeking ? opened.pausedAtMs : session.frame?.atMs;
  const address = writeAddress({ run, focus, pausedAtMs: isPaused ? pausedAtMs : undefined });
  // A frame that was asked for before the pause is still to come, and will move the moment.
  byId('share').ariaBusy = String(isPaused && session.isBusy);
  history.replaceState(null, '', address);
  byId('share').replaceChildren(linkBox(address));
}

function showRun(): void {
  const choices = view.focus?.choices(run.settings) ?? [];
  if (focus >= choices.length) focus = 0;
  focusField.replaceChildren(...choices.map((name, index) => new Option(name, name, false, index === focus)));
  seedField.value = String(run.seed);
  showTabs(VIEWS, run.scene, run.seed);
}

function setPaused(isOn: boolean): void {
  isPaused = isOn;
  session.halt();
  setText(byId('pause'), isOn ? 'Play' : 'Pause');
  showAddress();
}

function setFocus(index: number): void {
  focus = index;
  showAddress();
  paint();
}

function takeSeed(): void {
  if (seedField.reportValidity() && seedField.valueAsNumber !== run.seed)
    restart({ seed: seedField.valueAsNumber, crashes: [] });
}

function animate(beforeMs: number): void {
  requestAnimationFrame((nowMs) => {
    if (!isPaused) session.advance(Math.max(0, nowMs - beforeMs), Number(speedField.value));
    animate(nowMs);
  });
}

if (view.focus)
  byId('settings').append(element('div', {}, element('label', { htmlFor: 'focus' }, view.focus.label), focusField));
for (const [name, setting] of Object.entries(SCENES[run.scene].settings)) {
  const change = (value: number): void => restart({ settings: { ...run.settings, [name]: value }, crashes: [] });
  byId('settings').append(slider(name, setting, run.settings[name]!, change));
}
seedField.max = String(MAX_SEED);
seedField.onchange = takeSeed;
byId('seeding').onsubmit = (event) => (event.preventDefault(), takeSeed());
byId('shuffle').onclick = () => restart({ seed: Math.ceil(Math.random() * MAX_RANDOM_SEED), crashes: [] });
byId('pause').onclick = () => setPaused(!isPaused);
byId('restart').onclick = () => restart({ crashes: [] });
byId('replay').onclick = () => restart({});
new ResizeObserver(paint).observe(byId('stage'));

showLesson(view);
showProblems(opened.problems);
showRun();
setPaused(isPaused);
animate(performance.now());
