// Names the places where two snapshots of one game differ. It reads only the snapshots, never the live state.
import { type Difference, differingElements, plainDifferences, showValue } from './plain/diff.js';
import type { Column } from './scalars.js';
import { type GameState, Section, type Snapshot } from './state.js';
import type { FieldType } from './t.js';
import type { FlatTable } from './table.js';

export type { Difference };

// Enough to see a pattern, and few enough to read and to send.
const MAX_DIFFERENCES = 32;
const MAX_PATH_LENGTH = 200;

/** Paths such as `score`, `shots.x[3]` and `world.players[2].hp`. Never empty if the hashes differ. */
export function differingPaths(state: GameState, a: Snapshot, b: Snapshot): string[] {
  return differences(state, a, b).map(({ path }) => path);
}

/** The same paths, each with a short text for what either snapshot has there. */
export function differences(state: GameState, a: Snapshot, b: Snapshot): Difference[] {
  const [left, right] = [sectionOf(state, a), sectionOf(state, b)];
  const names = left.plain.map(({ name }) => name);
  const [leftRoots, rightRoots] = [a, b].map(({ plain }) => (plain ? state.heap.copy(plain) : []));
  const plain = plainDifferences(names, leftRoots!, rightRoots!, MAX_DIFFERENCES);

  const byField = [...left.properties].map(([name, property]): Difference[] => {
    const type = state.schema[name] as FieldType;
    const other = right.properties.get(name)!;
    if (type.kind === 'scalar') return valueDifference(name, property.get!(), other.get!());
    if (type.label === 'plain') return plain[names.indexOf(name)]!;
    if (type.label === 'table') {
      return tableDifferences(name, type.capacity, property.value as FlatTable, other.value as FlatTable);
    }
    const index = left.custom.findIndex((field) => field.name === name);
    return bytesDifference(name, a.custom[index]!, b.custom[index]!);
  });
  if (differingElements(left.randomWords, right.randomWords, 1).length > 0) {
    byField.push([{ path: 'random()', a: showWords(left.randomWords), b: showWords(right.randomWords) }]);
  }

  const found = fairShare(byField).map((difference) => ({ ...difference, path: shortened(difference.path) }));
  // Forged bytes can differ where no game can look, such as in the padding between columns.
  if (found.length === 0) return valueDifference('(hash)', a.hash(0), b.hash(0));
  return found;
}

function sectionOf(state: GameState, snapshot: Snapshot): Section {
  const section = new Section(state.schema, false);
  section.memory.live.words.set(snapshot.flat.words);
  return section;
}

function valueDifference(path: string, a: unknown, b: unknown): Difference[] {
  return Object.is(a, b) ? [] : [{ path, a: showValue(a), b: showValue(b) }];
}

function tableDifferences(name: string, capacity: number, a: FlatTable, b: FlatTable): Difference[] {
  const found: Difference[] = [];
  const [left, right] = [a, b] as unknown as [Record<string, Column>, Record<string, Column>];
  const columns = Object.keys(a);
  for (let id = 0; id < capacity && found.length < MAX_DIFFERENCES; id++) {
    if (a.has(id) !== b.has(id) || a.generation(id) !== b.generation(id)) {
      found.push({ path: `${name}[${id}]`, a: showRow(a, id), b: showRow(b, id) });
    }
    if (a.has(id) !== b.has(id)) continue;
    // The cells of a despawned row count too: a game can still read them, so they are hashed.
    for (const column of columns) {
      const [x, y] = [left[column]![id], right[column]![id]];
      if (!Object.is(x, y)) found.push(...valueDifference(`${name}.${column}[${id}]`, x, y));
    }
  }
  return found.length > 0 ? found : valueDifference(`${name}.count`, a.count, b.count);
}

function bytesDifference(path: string, a: Uint8Array, b: Uint8Array): Difference[] {
  const [index] = differingElements(a, b, 1);
  if (index === undefined && a.length === b.length) return [];
  const describe = (bytes: Uint8Array): string =>
    `${bytes.length} bytes${index === undefined ? '' : ` with ${bytes[index]!} at byte ${index}`}`;
  return [{ path, a: describe(a), b: describe(b) }];
}

/** Cuts the longest lists first, so that a thousand moved rows cannot hide the one scalar that moved them. */
function fairShare(lists: readonly Difference[][]): Difference[] {
  const kept = lists.map((): Difference[] => []);
  let room = MAX_DIFFERENCES;
  for (let rank = 0; rank < MAX_DIFFERENCES; rank++) {
    lists.forEach((list, field) => {
      if (rank < list.length && room-- > 0) kept[field]!.push(list[rank]!);
    });
  }
  return kept.flat();
}

function shortened(path: string): string {
  const half = MAX_PATH_LENGTH / 2;
  return path.length <= MAX_PATH_LENGTH ? path : `${path.slice(0, half)}…${path.slice(1 - half)}`;
}

function showRow(table: FlatTable, id: number): string {
  return `${table.has(id) ? 'a live' : 'a free'} row of generation ${table.generation(id)}`;
}

function showWords(words: Int32Array): string {
  return Array.from(words, (word) => (word >>> 0).toString(16).padStart(8, '0')).join('');
}
