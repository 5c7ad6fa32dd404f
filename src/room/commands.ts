// This player's commands, numbered in the order issued. Played ones are kept a while, since a new host may lack them.
import { TokenBucket } from '../base/token-bucket.js';
import { backlogFull, commandData } from '../sync/command-data.js';
import { MAX_COMMAND_BYTES } from '../sync/limits.js';

/** What one command counts beyond its data, so that a flood of tiny ones is bounded too. */
const OVERHEAD_BYTES = 1024;
const BYTES_PER_SECOND = 512 * 1024;
const MAX_KEPT_BYTES = 8 * MAX_COMMAND_BYTES;
/** Far more than a change of host undoes, unless the network was split. */
const KEEP_PLAYED_MS = 60_000;

export interface Issued {
  readonly name: string;
  readonly data: Uint8Array;
  /** The tick that it was last meant for; undefined while it waits. */
  tick: number | undefined;
  playedAtMs: number;
}

export function chargeOf({ data }: { data: Uint8Array }): number {
  return data.length + OVERHEAD_BYTES;
}

/** A client keeps to a `slack` of 1, and its host allows more, since the network bunches messages. */
export function commandAllowance(slack: number): TokenBucket {
  return new TokenBucket(slack * BYTES_PER_SECOND, slack * (MAX_COMMAND_BYTES + OVERHEAD_BYTES));
}

export class Commands {
  readonly #allowance = commandAllowance(1);
  /** Those that were played, then those that were handed over, and then those that wait. */
  #kept: Issued[] = [];
  #keptBytes = 0;
  #firstNumber: number | undefined;
  #played = 0;
  #handed = 0;

  issue(name: string, value: unknown): void {
    const data = commandData(name, value);
    this.#forgetWhile(() => this.#keptBytes + chargeOf({ data }) > MAX_KEPT_BYTES);
    if (this.#keptBytes + chargeOf({ data }) > MAX_KEPT_BYTES) throw backlogFull();
    this.#kept.push({ name, data, tick: undefined, playedAtMs: Infinity });
    this.#keptBytes += chargeOf({ data });
  }

  /** A host says which number it expects next, and all from there on are handed over again. */
  resumeAt(number: number): void {
    const known = number - (this.#firstNumber ?? number);
    this.#played = this.#handed = Math.max(0, Math.min(this.#handed, known));
    this.#firstNumber = number - this.#played;
    for (const issued of this.#kept.slice(this.#played)) [issued.tick, issued.playedAtMs] = [undefined, Infinity];
  }

  /** Hands over those that wait, as far as the allowance goes. */
  take(tick: number, nowMs: number): (Issued & { number: number })[] {
    const taken = [];
    for (let next; (next = this.#kept[this.#handed]) && this.#allowance.take(chargeOf(next), nowMs); this.#handed++) {
      next.tick = tick;
      taken.push({ ...next, number: this.#firstNumber! + this.#handed });
    }
    return taken;
  }

  /** The host has played all below `number`. Returns the rest of those that it was handed. */
  played(number: number, nowMs: number): Issued[] {
    const count = Math.min(this.#handed, number - this.#firstNumber!);
    for (; this.#played < count; this.#played++) this.#kept[this.#played]!.playedAtMs = nowMs;
    this.#forgetWhile(({ playedAtMs }) => nowMs - playedAtMs > KEEP_PLAYED_MS);
    return this.#kept.slice(this.#played, this.#handed);
  }

  #forgetWhile(holds: (issued: Issued) => boolean): void {
    let count = 0;
    for (; count < this.#played && holds(this.#kept[count]!); count++) this.#keptBytes -= chargeOf(this.#kept[count]!);
    if (count === 0) return;
    this.#kept = this.#kept.slice(count);
    this.#firstNumber! += count;
    this.#played -= count;
    this.#handed -= count;
  }
}
