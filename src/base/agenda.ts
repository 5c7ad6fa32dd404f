// When each of many items is next due. The times lie side by side, so finding the due ones touches no other item.

export class Agenda<Item extends { agendaPlace: number }> {
  readonly #items: Item[] = [];
  readonly #duesMs: number[] = [];

  get soonestMs(): number {
    let soonestMs = Infinity;
    for (const dueMs of this.#duesMs) if (dueMs < soonestMs) soonestMs = dueMs;
    return soonestMs;
  }

  /** An item that is not listed has the place -1. */
  set(item: Item, dueMs: number): void {
    if (item.agendaPlace < 0) item.agendaPlace = this.#items.push(item) - 1;
    this.#duesMs[item.agendaPlace] = dueMs;
  }

  delete(item: Item): void {
    if (item.agendaPlace < 0) return;
    const [last, lastDueMs] = [this.#items.pop()!, this.#duesMs.pop()!];
    if (last !== item) {
      this.#items[(last.agendaPlace = item.agendaPlace)] = last;
      this.#duesMs[last.agendaPlace] = lastDueMs;
    }
    item.agendaPlace = -1;
  }

  dueBy(nowMs: number): Item[] {
    const due = [];
    for (let place = 0; place < this.#duesMs.length; place++) {
      if (this.#duesMs[place]! <= nowMs) due.push(this.#items[place]!);
    }
    return due;
  }
}
