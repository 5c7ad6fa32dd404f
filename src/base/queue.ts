// A first-in, first-out list. `Array.prototype.shift` copies the whole array once it is large.

export class Queue<Item> {
  #items: (Item | undefined)[] = [];
  #head = 0;

  get length(): number {
    return this.#items.length - this.#head;
  }

  at(index: number): Item | undefined {
    return this.#items[this.#head + index];
  }

  set(index: number, item: Item): void {
    this.#items[this.#head + index] = item;
  }

  push(item: Item): void {
    this.#items.push(item);
  }

  shift(): Item | undefined {
    if (this.length === 0) return undefined;
    const item = this.#items[this.#head];
    this.#items[this.#head++] = undefined;
    // An array keeps its room, and most of a peer's queues are empty most of the time.
    if (this.length === 0) this.#items.length = this.#head = 0;
    else if (this.#head >= 32 && this.#head >= this.length) {
      this.#items = this.#items.slice(this.#head);
      this.#head = 0;
    }
    return item;
  }
}
