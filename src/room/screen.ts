// The state that a room's user draws. It stays one object, whoever fills it and whichever peer hosts.
import type { GameState, Snapshot } from '../game/state.js';
import { StateView } from '../game/state-view.js';
import { Bundle } from './replication/bundle.js';

export class Screen {
  readonly state: GameState;
  readonly #values: Bundle;
  /** Kept only once somebody has asked for it. */
  #previous: { view: StateView; saved: Snapshot; isShown: boolean } | undefined;

  constructor(state: GameState) {
    this.state = state;
    this.#values = new Bundle(state.schema, false);
  }

  get previous(): Record<string, unknown> {
    if (this.#previous === undefined) {
      this.#previous = { view: new StateView(this.state), saved: this.state.createSnapshot(), isShown: false };
      this.beforeChange();
    }
    const { view, saved, isShown } = this.#previous;
    if (!isShown) view.show(saved);
    this.#previous.isShown = true;
    return view.values;
  }

  beforeChange(): void {
    if (this.#previous === undefined) return;
    this.state.save(this.#previous.saved);
    this.#previous.isShown = false;
  }

  /** A room's first host draws the truth itself; one that took over draws a copy. */
  show(truth: GameState): void {
    if (truth === this.state) return;
    this.state.copyFlat(truth);
    this.#values.copy(truth, this.state);
  }

  dispose(): void {
    this.#previous?.view.dispose();
    this.state.dispose();
  }
}
