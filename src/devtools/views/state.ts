// The state as the game has it now, predictions included.
import { bar, element, freezeButton } from '../widgets/dom.js';
import { Tree } from '../widgets/tree.js';
import type { View } from './view.js';

export function stateView(read: () => object): View {
  const freeze = freezeButton();
  const tree = new Tree();
  return {
    title: 'State',
    root: element('div', {}, bar('As this peer has it', freeze.root), tree.root),
    refresh() {
      if (!freeze.isFrozen) tree.show(read());
    },
  };
}
