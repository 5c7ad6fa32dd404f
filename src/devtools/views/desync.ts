// The two sides of a desync: what this peer and another had after the first tick that differed.
import { differences } from '../../game/diff.js';
import { StateView } from '../../game/state-view.js';
import type { GameState } from '../../game/state.js';
import { desyncFile } from '../../sync/desync-report.js';
import { count } from '../format.js';
import type { Desync, Desyncs } from '../subjects/subject.js';
import { bar, button, download, element, hint } from '../widgets/dom.js';
import { Table } from '../widgets/table.js';
import { Tree } from '../widgets/tree.js';
import type { View } from './view.js';

export function desyncView(desyncs: Desyncs): View {
  const heading = element('h2');
  const choice = element('select', { ariaLabel: 'Which desync' });
  const sides = element('div');
  const none = element(
    'div',
    {},
    bar('No desync'),
    hint('Players compare hashes of their states all the time. If they ever differ, both sides appear here.'),
  );
  const some = element('div', { hidden: true }, element('div', { className: 'bar' }, heading, choice), sides);
  let listed: Desync[] = [];
  let listedCount = 0;
  let shown: { desync: Desync; dispose(): void } | undefined;

  const choose = (): void => {
    const desync = listed[choice.selectedIndex]!;
    if (desync === shown?.desync) return;
    shown?.dispose();
    shown = { desync, dispose: showSides(sides, desyncs.state, desync) };
  };
  choice.onchange = choose;
  return {
    title: 'Desync',
    root: element('div', {}, none, some),
    refresh() {
      if (desyncs.count === listedCount) return;
      [listed, listedCount] = [[...desyncs.kept], desyncs.count];
      [none.hidden, some.hidden] = [true, false];
      heading.textContent = count(listedCount, 'desync');
      choice.replaceChildren(
        ...listed.map((each) => new Option(`Tick ${each.tick}`, '', false, each === shown?.desync)),
      );
      choose();
    },
    close: () => shown?.dispose(),
  };
}

/** Returns a function that lets go of the states. */
function showSides(parent: HTMLElement, state: GameState, { tick, paths, record, otherName }: Desync): () => void {
  const [mine, theirs] = [record?.mine, record?.theirs].map((bytes) =>
    bytes?.length ? state.decode(bytes) : undefined,
  );
  const known = mine && theirs ? differences(state, mine, theirs) : [];
  const others = paths.filter((path) => !known.some((each) => each.path === path));
  const table = new Table('Differences', ['Path', 'This peer', otherName], { className: 'sides' });
  table.show([...known, ...others.map((path) => ({ path, a: '?', b: '?' }))], ({ path, a, b }) => ({
    cells: [path, a, b],
  }));
  parent.replaceChildren(table.root);
  if (others.length > 0)
    parent.append(hint('A “?” differed in the inputs, at a third peer, or in a state that is no longer at hand.'));

  const views = (mine && theirs ? [mine, theirs] : []).map((snapshot) => {
    const view = new StateView(state);
    view.show(snapshot);
    return view;
  });
  if (views.length > 0) {
    const tree = new Tree();
    tree.show({ 'This peer': views[0]!.values, [`${otherName} `]: views[1]!.values });
    parent.append(bar('Both states in full'), tree.root);
  }
  if (record) {
    const save = button('Save report', () => download(`tick-${tick}.desync`, desyncFile(record)));
    parent.append(
      bar('Find the cause', save),
      hint('Give the report to reproduceDesync, which runs that tick again under your debugger.'),
    );
  }
  return () => views.forEach((view) => view.dispose());
}
