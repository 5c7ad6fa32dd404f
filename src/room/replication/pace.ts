// Telling a teleport from fast motion, with no hint from the game: a jump is a step far longer than that row's own steps
// beside it, and than any that the column's rows have lately kept up.

const JUMP_FACTOR = 4;
/** So that one fast row does not hide short teleports for long. */
const MEMORY_PER_SNAPSHOT = 0.98;

export class Pace {
  #steady = 0;

  /** Two steps in a row, each for one snapshot's time. */
  observe(before: number, step: number): void {
    this.#steady = Math.max(this.#steady, Math.min(Math.abs(before), Math.abs(step)));
  }

  /** `beside` is the longer of the row's steps before and after this one, as far as they are known. */
  isJump(step: number, beside: number): boolean {
    return !(Math.abs(step) <= JUMP_FACTOR * Math.max(this.#steady, beside));
  }

  fade(): void {
    this.#steady *= MEMORY_PER_SNAPSHOT;
  }
}
