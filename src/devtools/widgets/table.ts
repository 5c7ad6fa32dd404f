// A table of texts that is filled again and again, and shows only so many rows until it is asked for more.
import { button, element, hint, resize, setText } from './dom.js';

const PAGE_ROWS = 50;

/** How much of a long list to show, with a button that shows more. */
export class Pager {
  limit = PAGE_ROWS;
  readonly root: HTMLButtonElement;

  constructor(redraw: () => void) {
    this.root = button('', () => {
      this.limit += PAGE_ROWS;
      redraw();
    });
    this.root.hidden = true;
  }

  fit(length: number): void {
    this.root.hidden = length <= this.limit;
    setText(this.root, `Show more (${length - this.limit} left)`);
  }
}

export interface Row {
  readonly cells: readonly string[];
  /** From 0 to 1, drawn as a bar behind the row. */
  readonly share?: number;
}

export interface TableOptions {
  /** What stands in for a table with no rows. */
  readonly whenEmpty?: string;
  readonly className?: string;
}

export class Table {
  readonly root: HTMLElement;
  readonly #body = element('tbody');
  readonly #scroller: HTMLElement;
  readonly #empty: HTMLElement;
  readonly #pager = new Pager(() => this.#redraw());
  #redraw = (): void => undefined;

  constructor(label: string, headings: readonly string[], { whenEmpty = '', className = '' }: TableOptions = {}) {
    const head = element('tr', {}, ...headings.map((heading) => element('th', { scope: 'col' }, heading)));
    const table = element('table', { ariaLabel: label, className }, element('thead', {}, head), this.#body);
    this.#scroller = element('div', { className: 'scroller' }, table);
    this.#empty = hint(whenEmpty);
    this.root = element('div', {}, this.#scroller, this.#empty, this.#pager.root);
  }

  /** Only the items that are shown are made into rows. */
  show<Item>(items: readonly Item[], rowOf: (item: Item) => Row): void {
    this.#redraw = () => this.show(items, rowOf);
    this.#scroller.hidden = items.length === 0;
    this.#empty.hidden = items.length > 0;
    this.#pager.fit(items.length);
    resize(this.#body, Math.min(items.length, this.#pager.limit), () => element('tr')).forEach((row, place) => {
      const { cells, share = 0 } = rowOf(items[place]!);
      (row as HTMLElement).style.setProperty('--share', `${Math.round(100 * share)}%`);
      resize(row, cells.length, () => element('td')).forEach((cell, column) => setText(cell, cells[column]!));
    });
  }
}
