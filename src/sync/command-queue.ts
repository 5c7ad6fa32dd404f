// The commands of this peer's players, numbered in the order in which they were issued.
//
// Every timeline holds the first so many of them, and a new stint says how many. So those that were played only on a
// timeline that did not survive can be issued again, and each reaches the surviving one exactly once.
import { Queue } from '../base/queue.js';
import { ENTRY_NAME } from './entries.js';
import { chargeOf } from './seat-log.js';

/** While a seat is away, commands are remembered up to this much. */
const MAX_REMEMBERED_BYTES = 64 * 1024 * 1024;

/** `player` counts the local players from 0, since their seats may change. */
export interface Issued {
  readonly player: number;
  readonly name: string;
  readonly data: Uint8Array;
}

/** An entry was meant for the timeline that it was logged in. In another it only keeps its number. */
const BLANK: Issued = { player: 0, name: ENTRY_NAME, data: new Uint8Array() };

export class CommandQueue {
  waitingBytes = 0;
  /** The remembered ones that are in the log, and then those that wait. */
  readonly #commands = new Queue<Issued>();
  #firstNumber = 0;
  #logged = 0;
  #loggedBytes = 0;

  get next(): Issued | undefined {
    return this.#commands.at(this.#logged);
  }

  get waiting(): Issued[] {
    return Array.from({ length: this.#commands.length - this.#logged }, (_, place) =>
      this.#commands.at(this.#logged + place)!,
    );
  }

  push(issued: Issued): void {
    this.#commands.push(issued);
    this.waitingBytes += chargeOf(issued);
  }

  /** `next` has gone into the log. */
  advance(): void {
    this.#move(1);
    while (this.#loggedBytes > MAX_REMEMBERED_BYTES && this.#logged > 1) this.#forgetOldest();
  }

  /** No timeline can now survive that lacks any of the first `played` commands. */
  forget(played: number): void {
    while (this.#firstNumber < played && this.#logged > 0) this.#forgetOldest();
  }

  /** The log is now one that holds the first `played` commands. Undefined if that cannot be known. */
  resumeAt(played: number | undefined): void {
    const all = Array.from({ length: this.#commands.length }, () => this.#commands.shift()!);
    all.forEach((issued, place) =>
      this.#commands.push(issued.name === ENTRY_NAME && place < this.#logged ? BLANK : issued),
    );
    const logged = played === undefined ? this.#logged : Math.max(0, Math.min(all.length, played - this.#firstNumber));
    this.#logged = this.#loggedBytes = 0;
    this.waitingBytes = this.waiting.reduce((bytes, issued) => bytes + chargeOf(issued), 0);
    this.#move(logged);
    this.#firstNumber = (played ?? 0) - logged;
  }

  #move(count: number): void {
    for (; count > 0; count--) {
      const bytes = chargeOf(this.#commands.at(this.#logged++)!);
      this.waitingBytes -= bytes;
      this.#loggedBytes += bytes;
    }
  }

  #forgetOldest(): void {
    this.#loggedBytes -= chargeOf(this.#commands.shift()!);
    this.#logged--;
    this.#firstNumber++;
  }
}
