// Which numbers have been seen, of those near the newest. Anything older counts as seen.

export class ReplayWindow {
  newest = -1;
  readonly #size: number;
  readonly #seen: Int32Array;

  /** `size` is a multiple of 32. */
  constructor(size: number) {
    this.#size = size;
    this.#seen = new Int32Array(size / 32);
  }

  isNew(number: number): boolean {
    if (number > this.newest) return true;
    return number > this.newest - this.#size && (this.#seen[this.#wordOf(number)]! & (1 << number)) === 0;
  }

  add(number: number): void {
    for (let skipped = Math.max(this.newest + 1, number - this.#size); skipped < number; skipped++) {
      this.#seen[this.#wordOf(skipped)]! &= ~(1 << skipped);
    }
    this.#seen[this.#wordOf(number)]! |= 1 << number;
    this.newest = Math.max(this.newest, number);
  }

  #wordOf(number: number): number {
    return (number % this.#size) >>> 5;
  }
}
