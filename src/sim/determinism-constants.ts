// Notices writes to the constant fields that JavaScript cannot freeze: tables, typed arrays and custom values.
import { type Difference, differences } from '../game/diff.js';
import type { Column } from '../game/scalars.js';
import { GameState, type Snapshot } from '../game/state.js';
import { type FieldType, t } from '../game/t.js';
import type { FlatTable } from '../game/table.js';
import type { Fields } from '../game/types.js';

export class ConstantsWatch {
  readonly #watched: GameState;
  /** Has the same values as ordinary fields, which can be saved and compared. */
  readonly #mirror: GameState;
  readonly #original: Snapshot;
  readonly #originalHash: number;
  readonly #current: Snapshot;

  constructor(watched: GameState) {
    const schema: Fields = {};
    for (const [name, type] of Object.entries(watched.schema as Record<string, FieldType>)) {
      if (!type.constant) continue;
      const create = (): unknown => undefined;
      schema[name] =
        'hooks' in type ? t.custom({ create, load: create, save: (value) => type.hooks.save(value) }) : t.plain(create);
    }
    this.#watched = watched;
    this.#mirror = new GameState(schema);
    this.#original = this.#mirror.createSnapshot();
    this.#current = this.#mirror.createSnapshot();
    this.#originalHash = this.#save(watched, this.#original);
  }

  /** From the constants as they were when this watch was made, to those of `state` now. */
  changes(state = this.#watched): Difference[] {
    if (this.#save(state, this.#current) === this.#originalHash) return [];
    return differences(this.#mirror, this.#original, this.#current);
  }

  #save({ schema, values }: GameState, into: Snapshot): number {
    for (const name of Object.keys(this.#mirror.schema)) {
      const type = schema[name] as FieldType;
      this.#mirror.values[name] = 'capacity' in type ? asPlain(values[name] as FlatTable, type.capacity) : values[name];
    }
    this.#mirror.save(into);
    return into.hash(0);
  }
}

/** No column can be named `count` or `generation`. Every spawn changes the second, and a despawn alone the first. */
function asPlain(table: FlatTable, capacity: number): object {
  const generation = new Uint32Array(capacity);
  for (let id = 0; id < capacity; id++) generation[id] = table.generation(id);
  const columns = Object.entries(table).map(([name, cells]) => [name, (cells as Column).slice()] as const);
  return { count: table.count, generation, ...Object.fromEntries(columns) };
}
