// A second object shaped like a game's state, which shows a snapshot while the live state goes on.
import { copyOf } from '../wire/bytes.js';
import { type GameState, Section, type Snapshot } from './state.js';

export class StateView {
  readonly values: Record<string, unknown> = {};
  readonly #source: GameState;
  readonly #section: Section;
  #customBytes: readonly Uint8Array[] = [];
  /** Loading a physics world is costly, so it waits until somebody looks. */
  readonly #loaded = new Map<number, unknown>();

  constructor(source: GameState) {
    this.#source = source;
    this.#section = new Section(source.schema, false);
    for (const name of Object.keys(source.schema)) {
      const customIndex = this.#section.custom.findIndex((field) => field.name === name);
      const property =
        customIndex >= 0
          ? { enumerable: true, get: () => this.#custom(customIndex) }
          : (this.#section.properties.get(name) ?? { enumerable: true, value: source.values[name] });
      Object.defineProperty(this.values, name, property);
    }
  }

  show(snapshot: Snapshot): void {
    const { memory, plain } = this.#section;
    memory.live.words.set(snapshot.flat.words);
    if (snapshot.plain !== undefined) {
      this.#source.heap.copy(snapshot.plain).forEach((value, index) => (this.values[plain[index]!.name] = value));
    }
    this.dispose();
    this.#customBytes = snapshot.custom.slice();
  }

  dispose(): void {
    for (const [index, value] of this.#loaded) this.#section.custom[index]!.hooks.dispose?.(value);
    this.#loaded.clear();
  }

  #custom(index: number): unknown {
    if (!this.#loaded.has(index)) {
      this.#loaded.set(index, this.#section.custom[index]!.hooks.load(copyOf(this.#customBytes[index]!)));
    }
    return this.#loaded.get(index);
  }
}
