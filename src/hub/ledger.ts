// A list of keys or ids, each with a date, that the hub keeps as a text file which an operator can read and edit.
import type { Shelf } from '../base/env.js';
import { PlaymeshError } from '../base/errors.js';

export class Ledger {
  readonly #shelf: Shelf;
  readonly #name: string;
  #dates = new Map<string, number>();

  constructor(shelf: Shelf, name: string) {
    this.#shelf = shelf;
    this.#name = name;
    for (const [index, line] of (shelf.get(name) ?? '').split('\n').entries()) {
      const [, id, dateMs] = /^\s*((?:[0-9a-f]{32}){1,2})\s+(\d{1,15})\s*$/i.exec(line) ?? [];
      if (id !== undefined) this.#dates.set(id.toLowerCase(), Number(dateMs));
      else if (line.trim() !== '') {
        const where = `Line ${index + 1} of "${name}" in the hub's data folder`;
        const form = 'an id, a space, and a date in milliseconds since 1970';
        throw new PlaymeshError('bad-data-folder', `${where} must be ${form}. Mend it, or remove it.`);
      }
    }
  }

  has(id: string): boolean {
    return this.#dates.has(id);
  }

  /** Oldest first. */
  since(dateMs: number): string[] {
    return [...this.#dates].filter(([, atMs]) => atMs >= dateMs).map(([id]) => id);
  }

  add(id: string, dateMs: number): void {
    const dates = new Map(this.#dates);
    dates.delete(id);
    this.#replace(dates.set(id, dateMs));
  }

  remove(id: string): void {
    if (this.has(id)) this.#replace(new Map([...this.#dates].filter(([other]) => other !== id)));
  }

  clear(): void {
    this.#replace(new Map());
  }

  /** Written first, so that nothing is acted on that a restart would forget. */
  #replace(dates: Map<string, number>): void {
    this.#shelf.set(this.#name, [...dates].map((entry) => entry.join(' ')).join('\n'));
    this.#dates = dates;
  }
}
