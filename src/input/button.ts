// A button that is pressed at any moment but read once a tick, and loses no tap in between.

/** More than this were made while nothing was reading, and are stale. */
const MAX_UNREAD_PRESSES = 2;

/** A button that is pressed at any moment but read once a tick, and loses no tap in between. */
export class Button {
  /** The keys, fingers and pads that hold it down. */
  readonly #holders = new Set<string>();
  #unreadPresses = 0;
  #lastRead = false;

  /** `holder` names a key or a finger. The button is down while any holder is. */
  set(holder: string, down: boolean): void {
    if (down && this.#holders.size === 0) this.#unreadPresses = Math.min(this.#unreadPresses + 1, MAX_UNREAD_PRESSES);
    if (down) this.#holders.add(holder);
    else this.#holders.delete(holder);
  }

  get down(): boolean {
    return this.#holders.size > 0;
  }

  /** Every press reads as down for at least one tick, with a tick of up between two. */
  read(): boolean {
    if (this.#unreadPresses === 0) return (this.#lastRead = this.down);
    this.#lastRead = !this.#lastRead;
    if (this.#lastRead) this.#unreadPresses--;
    return this.#lastRead;
  }

  /** Lets go, and forgets the presses that were not read. */
  reset(): void {
    this.#holders.clear();
    this.#unreadPresses = 0;
  }
}
