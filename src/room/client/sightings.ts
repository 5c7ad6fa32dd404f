// What `seenBy` gives a predicting client: a table as its screen had it when a tick was first computed. The screen has
// moved on by the time that tick is replayed, and a shot that missed must not then hit.
import type { Columns } from '../../game/t.js';
import { FlatTable } from '../../game/table.js';

export class Sightings {
  readonly #shown: FlatTable;
  readonly #create: () => FlatTable;
  /** Only of ticks that asked, and that the host has yet to play. */
  readonly #byTick = new Map<number, FlatTable>();
  readonly #spare: FlatTable[] = [];

  constructor(field: string, capacity: number, columns: Columns, shown: FlatTable) {
    this.#shown = shown;
    this.#create = () => FlatTable.alone(field, capacity, columns);
  }

  at(tick: number): FlatTable {
    const known = this.#byTick.get(tick);
    if (known) return known;
    const copy = this.#spare.pop() ?? this.#create();
    const [from, to] = [FlatTable.partsOf(this.#shown), FlatTable.partsOf(copy)];
    for (const part of ['count', 'live', 'generations'] as const) to[part].set(from[part]);
    to.columns.forEach((cells, index) => cells.set(from.columns[index]!));
    this.#byTick.set(tick, copy);
    return copy;
  }

  forgetBefore(tick: number): void {
    for (const [old, copy] of this.#byTick) {
      if (old >= tick) continue;
      this.#byTick.delete(old);
      this.#spare.push(copy);
    }
  }
}
