// Which numbers have been seen, of those near the newest. Anything older counts as seen.

export class ReplayWindow {
  newest = -1;
  readonly #size: number;
  /** Undefined while the numbers have come one after another from 0, as on most quiet links. */
  #seen: Int32Array | undefined;

  /** `size` is a multiple of 32. */
  constructor(size: number) {
    this.#size = size;
  }

  isNew(number: number): boolean {
    if (number > this.newest) return true;
    return (
      !!this.#seen && number > this.newest - this.#size && (this.#seen[this.#wordOf(number)]! & (1 << number)) === 0
    );
  }

  add(number: number): void {
    if (!this.#seen && number === this.newest + 1) {
      this.newest = number;
      return;
    }
    this.#seen ??= new Int32Array(this.#size / 32).fill(-1);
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
