// Noticing that another peer's state differs, and finding the first tick at which it did.
import type { Message } from '../wire/hub-protocol.js';
import { CHECKPOINT_TICKS, HASH_HISTORY_TICKS, type InputHeader, type Notice } from './messages.js';
import type { Opponent } from './opponent.js';

type Checkpoint = NonNullable<InputHeader['checkpoint']>;

export class Desyncs {
  readonly #raise: (tick: number) => void;
  /** The hash after each tick. It covers the ticks before too, so two histories differ from one tick on. */
  readonly #history = new Uint32Array(HASH_HISTORY_TICKS);
  #confirmedTicks = 0;
  #sentTicks = 0;
  /** Checkpoints from peers that have confirmed more than this one. */
  readonly #early = new Map<Opponent, Checkpoint>();
  readonly #told = new Set<Opponent>();
  #raised = false;

  constructor(raise: (tick: number) => void) {
    this.#raise = raise;
  }

  confirmed(hash: number): void {
    this.#history[this.#confirmedTicks++ % HASH_HISTORY_TICKS] = hash;
    if (this.#early.size === 0) return;
    for (const [from, checkpoint] of this.#early) {
      if (checkpoint.ticks === this.#confirmedTicks && this.#early.delete(from)) this.compare(from, checkpoint);
    }
  }

  /** The newest checkpoint, unless it has been taken. */
  takeCheckpoint(): Checkpoint | undefined {
    const ticks = this.#confirmedTicks - (this.#confirmedTicks % CHECKPOINT_TICKS);
    if (ticks === this.#sentTicks) return undefined;
    this.#sentTicks = ticks;
    return { ticks, hash: this.#hashAfter(ticks - 1)! };
  }

  compare(from: Opponent, checkpoint: Checkpoint): void {
    if (checkpoint.ticks <= this.#confirmedTicks) {
      if ((this.#hashAfter(checkpoint.ticks - 1) ?? checkpoint.hash) !== checkpoint.hash) this.#tell(from);
    } else if (!this.#early.has(from)) this.#early.set(from, checkpoint);
  }

  receive(from: Opponent, { from: firstTick, hashes }: Message<Notice, 'hashes'>): void {
    const offset = hashes.findIndex((hash, offset) => (this.#hashAfter(firstTick + offset) ?? hash) !== hash);
    if (offset < 0) return;
    this.#tell(from);
    if (!this.#raised) this.#raise(firstTick + offset);
    this.#raised = true;
  }

  #hashAfter(tick: number): number | undefined {
    const isKept = tick >= 0 && tick < this.#confirmedTicks && tick >= this.#confirmedTicks - HASH_HISTORY_TICKS;
    return isKept ? this.#history[tick % HASH_HISTORY_TICKS] : undefined;
  }

  #tell(opponent: Opponent): void {
    if (opponent.gone || this.#told.has(opponent)) return;
    this.#told.add(opponent);
    const from = Math.max(0, this.#confirmedTicks - HASH_HISTORY_TICKS / 2);
    const hashes = Array.from({ length: this.#confirmedTicks - from }, (_, offset) => this.#hashAfter(from + offset)!);
    opponent.tell({ type: 'hashes', from, hashes });
  }
}
