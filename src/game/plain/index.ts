// The `t.plain` fields of one running game: ordinary objects that are saved, restored and hashed every tick.
//
// Whatever a game can observe must come back the same from a restore as from another peer's bytes. Hence:
// - Array holes are kept, since `players[seat] = ...` makes them easily and `forEach` tells them from `undefined`.
// - A typed array must have its whole buffer to itself, or a write would reach another view on some peers only.
// - Getters and setters are refused, since a copy would hold a fixed value in their place.
// Looking for the following would cost more than a save does, so they are not state, and a game must not depend on
// them: symbol keys, non-enumerable keys, named properties of arrays and collections, whether an object is frozen or
// sealed, and a prototype or getter given to an object that is already in the state.

import { invariant } from '../../base/errors.js';
import { decodeValue, encodeValue } from '../../wire/value.js';
import { deepFreeze } from './freeze.js';
import { Loader } from './loader.js';
import { Saver } from './saver.js';
import { PlainSnapshot } from './snapshot.js';

export { deepFreeze };
export type { PlainSnapshot };

export class PlainHeap {
  readonly #rootNames: readonly string[];
  readonly #saver = new Saver();
  #constants: readonly object[] = [];

  constructor(rootNames: readonly string[]) {
    this.#rootNames = rootNames;
  }

  /**
   * Checks and freezes data that never changes, and returns its hash. From then on a reference to any object in it is
   * saved as an id, which is the same on every peer that has the same hash.
   */
  setConstants(names: readonly string[], roots: readonly unknown[]): number {
    invariant(this.#constants.length === 0, 'the constants were set twice');
    const snapshot = new PlainSnapshot();
    this.#saver.save(names, roots, snapshot);
    this.#saver.markConstant(snapshot.containers);
    this.#constants = snapshot.containers.map(({ object }) => object);
    deepFreeze([...roots]);
    return snapshot.hash(0);
  }

  createSnapshot(): PlainSnapshot {
    return new PlainSnapshot();
  }

  /** If this throws, `into` is of no use until it is saved into again. Other snapshots are unharmed. */
  save(roots: readonly unknown[], into: PlainSnapshot): void {
    this.#saver.save(this.#rootNames, roots, into);
  }

  /** Returns the roots as they were: nearly always the same objects, with their old contents. */
  restore(from: PlainSnapshot): unknown[] {
    return new Loader(from, this.#constants).restore(this.#rootNames.length) ?? this.copy(from);
  }

  /** Returns the roots as fresh objects, which share only the constants with the live state. */
  copy(from: PlainSnapshot): unknown[] {
    return new Loader(from, this.#constants).copy(this.#rootNames.length);
  }

  /** The roots, for a peer whose heap has equal constants. */
  encode(from: PlainSnapshot): Uint8Array {
    return encodeValue(this.copy(from), 'state', { externalId: (object) => this.#saver.constantId(object) });
  }

  /** Reads untrusted bytes. What it returns can be saved, but need not be a state that the game could reach. */
  decode(bytes: Uint8Array): unknown[] | undefined {
    const roots = decodeValue(bytes, this.#constants)?.value;
    return Array.isArray(roots) && roots.length === this.#rootNames.length ? Array.from<unknown>(roots) : undefined;
  }
}
