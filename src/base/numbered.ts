// Items by a rising number, of which only the latest are kept. A Map would do, but one that keeps gaining and losing keys
// leaves a chain of outgrown tables in V8, and with them its old items, which only a full collection frees.
import { Queue } from './queue.js';

export class Numbered<Item> {
  /** It has a place for every number from the oldest item's to the newest's. */
  readonly #places = new Queue<Item | undefined>();
  #firstNumber = 0;

  get oldest(): Item | undefined {
    return this.#places.at(0);
  }

  /** `number` must be higher than any before it. */
  add(number: number, item: Item): void {
    if (this.#places.length === 0) this.#firstNumber = number;
    while (this.#firstNumber + this.#places.length < number) this.#places.push(undefined);
    this.#places.push(item);
  }

  get(number: number): Item | undefined {
    const place = number - this.#firstNumber;
    return place >= 0 && place < this.#places.length ? this.#places.at(place) : undefined;
  }

  delete(number: number): void {
    if (this.get(number) === undefined) return;
    this.#places.set(number - this.#firstNumber, undefined);
    for (; this.#places.length > 0 && this.oldest === undefined; this.#firstNumber++) this.#places.shift();
  }
}
