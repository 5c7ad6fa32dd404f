// Any value as a tree. Only what is unfolded is read, and it stays unfolded while the value changes under it.
import { show } from '../../base/errors.js';
import { FlatTable } from '../../game/table.js';
import { count, showScalar } from '../format.js';
import { element, setText } from './dom.js';
import { Pager, Table } from './table.js';

const PREVIEWED_ENTRIES = 4;

type Entry = readonly [key: string, value: unknown];

export class Tree {
  readonly root = element('div', { className: 'tree' });
  readonly #list = element('div');
  readonly #twigs: Twig[] = [];
  readonly #pager = new Pager(() => this.show(this.#value));
  #value: object = {};

  constructor() {
    this.root.append(this.#list, this.#pager.root);
  }

  show(value: object): void {
    const twigs = this.#twigs;
    const entries = entriesOf((this.#value = value), this.#pager.limit);
    for (const twig of twigs.splice(entries.length)) twig.root.remove();
    entries.forEach(([key, child], place) => {
      const [old, shape] = [twigs[place], shapeOf(child)];
      const twig = (twigs[place] = old?.shape === shape ? old : new Twig(shape));
      if (old === undefined) this.#list.append(twig.root);
      else if (old !== twig) old.root.replaceWith(twig.root);
      twig.show(key, child);
    });
    this.#pager.fit(sizeOf(value));
  }
}

/** One entry of a tree. */
class Twig {
  readonly root: HTMLElement;
  readonly shape: string;
  readonly #key = element('span', { className: 'key' });
  readonly #preview = element('span', { className: 'value' });
  #value: unknown;
  #tree: Tree | undefined;
  #table: Table | undefined;

  constructor(shape: string) {
    this.shape = shape;
    const line = element(shape === 'leaf' ? 'p' : 'summary', {}, this.#key, this.#preview);
    this.root = shape === 'leaf' ? line : element('details', { ontoggle: () => this.#fill() }, line);
  }

  show(key: string, value: unknown): void {
    this.#value = value;
    setText(this.#key, key);
    setText(this.#preview, previewOf(value, PREVIEWED_ENTRIES));
    this.#fill();
  }

  #fill(): void {
    const value = this.#value;
    if (!this.root.hasAttribute('open')) return;
    if (value instanceof FlatTable) {
      const columns = Object.keys(value);
      if (!this.#table) this.root.append((this.#table = new Table(this.#key.textContent, ['id', ...columns])).root);
      this.#table.show([...value.ids()], (id) => {
        const row: Record<string, unknown> = value.has(id) ? value.row(id) : {};
        return { cells: [String(id), ...columns.map((column) => previewOf(row[column], 0))] };
      });
    } else {
      if (!this.#tree) this.root.append((this.#tree = new Tree()).root);
      this.#tree.show(value as object);
    }
  }
}

/** A twig serves for as long as this stays the same. */
function shapeOf(value: unknown): string {
  if (value instanceof FlatTable) return `table ${Object.keys(value).join()}`;
  return typeof value === 'object' && value !== null ? 'branch' : 'leaf';
}

function isList(value: object): value is ArrayLike<unknown> & Iterable<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
}

function sizeOf(value: object): number {
  if (value instanceof Map || value instanceof Set) return value.size;
  return isList(value) ? value.length : Object.keys(value).length;
}

function entriesOf(value: object, limit: number): Entry[] {
  if (!(isList(value) || value instanceof Map || value instanceof Set)) {
    return Object.keys(value)
      .slice(0, limit)
      .map((key) => [key, propertyOf(value, key)]);
  }
  const entries: Entry[] = [];
  for (const item of value as Iterable<unknown>) {
    if (entries.length === limit) break;
    const [key, child] = value instanceof Map ? (item as unknown[]) : [entries.length, item];
    entries.push([previewOf(key, 0), child]);
  }
  return entries;
}

/** Another library's getter may throw, as when its memory has been freed. */
function propertyOf(value: object, key: string): unknown {
  try {
    return (value as Record<string, unknown>)[key];
  } catch (error) {
    return `It cannot be read: ${String(error)}`;
  }
}

function previewOf(value: unknown, entryCount: number): string {
  if (typeof value === 'number') return showScalar(value);
  if (typeof value !== 'object' || value === null) return show(value);
  if (value instanceof FlatTable) return count(value.count, 'row');
  if (isList(value) || value instanceof Map || value instanceof Set) return count(sizeOf(value), 'item');
  const shown = entriesOf(value, entryCount).map(([key, child]) => `${key}: ${previewOf(child, 0)}`);
  return `{${[...shown, ...(sizeOf(value) > entryCount ? ['…'] : [])].join(', ')}}`;
}
