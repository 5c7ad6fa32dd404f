// A standby's copy of the room. It computes each of the host's turns as it comes, so it can take over at any moment, and
// it notices when the host's state is not what those turns give.
import type { Game } from '../../game/types.js';
import { type Genesis, Simulation } from '../host/simulation.js';
import type { Turn } from '../host/turn.js';
import { NO_BYTES } from '../replication/bundle.js';
import { applyDelta } from '../replication/delta.js';
import type { Replica } from '../replication/replica.js';
import { type Batch, MAX_CHECKPOINT_BYTES } from './protocol.js';

/** Turns are kept while a checkpoint is awaited, up to these. */
const MAX_KEPT_MS = 120_000;
const MAX_KEPT_BYTES = 64 * 1024 * 1024;

export interface Verdicts {
  /** The host's state at this tick is not the one computed here. `isSure` unless this copy had to guess. */
  astray(tick: number, isSure: boolean): void;
}

export class Understudy {
  readonly simulation: Simulation;
  hasState = false;
  readonly #verdicts: Verdicts;
  readonly #turns = new Map<number, { turn: Turn; bytes: number }>();
  readonly #hashes = new Map<number, number>();
  #keptBytes = 0;
  #checkpoint: Uint8Array = NO_BYTES;
  #awaitsCheckpoint = true;
  #lastTicks = Infinity;

  /** Runs the game's `setup`, and throws what that throws. */
  constructor(game: Game, genesis: Genesis, verdicts: Verdicts) {
    this.simulation = new Simulation(game, genesis);
    this.#verdicts = verdicts;
  }

  /** Whether the host has left, and all that it computed has been computed here. */
  get isHandedOver(): boolean {
    return this.hasState && this.simulation.ticks >= this.#lastTicks;
  }

  /** These two return false when there is no going on, and throw what the game throws. */
  takeCheckpoint(delta: Uint8Array): boolean {
    const checkpoint = applyDelta(this.#checkpoint, delta, MAX_CHECKPOINT_BYTES);
    if (!checkpoint || !this.simulation.restore(checkpoint)) return false;
    this.#checkpoint = checkpoint;
    this.hasState = true;
    this.#awaitsCheckpoint = false;
    this.#catchUp();
    return true;
  }

  takeBatch({ firstTick, turns, hash, isLast }: Batch, bytes: number): boolean {
    turns.forEach((turn, place) => {
      if (this.#turns.has(firstTick + place)) return;
      this.#turns.set(firstTick + place, { turn, bytes: bytes / turns.length });
      this.#keptBytes += bytes / turns.length;
    });
    if (hash !== undefined) this.#hashes.set(firstTick + turns.length, hash);
    if (isLast) this.#lastTicks = firstTick + turns.length;
    if (this.hasState) this.#catchUp();
    const keptMs = Math.max(this.#turns.size, this.#hashes.size) * this.simulation.tickMs;
    return keptMs <= MAX_KEPT_MS && this.#keptBytes <= MAX_KEPT_BYTES;
  }

  /** A host could keep honest books for its standby and show players something else, so what was shown is checked too. */
  checkShown({ tracks }: Replica): void {
    const { histories, kept, ticks } = this.simulation;
    const differs = histories.some((history, sheet) =>
      [...tracks[sheet]!].some(([id, track]) => {
        const sample = track.sampleAt(kept.newest);
        if (sample < 0 || track.snapshotOf(sample) < kept.oldest) return false;
        const { width } = history.sheet.layout;
        const own = history.at(track.snapshotOf(sample)).words.subarray(id * width, (id + 1) * width);
        return own.length < width || own.some((word, place) => word !== track.words[track.offsetOf(sample) + place]);
      }),
    );
    if (differs) this.#goAstray(ticks);
  }

  #catchUp(): void {
    const { simulation } = this;
    for (let next; (next = this.#turns.get(simulation.ticks));) {
      simulation.advance(next.turn);
      const hash = this.#hashes.get(simulation.ticks);
      if (hash !== undefined && !this.#awaitsCheckpoint && hash !== simulation.hash()) this.#goAstray(simulation.ticks);
    }
    // The checkpoint that is on its way may be from before the ticks that have been computed since.
    if (this.#awaitsCheckpoint) return;
    for (const [tick, { bytes }] of this.#turns) {
      if (tick < simulation.ticks && this.#turns.delete(tick)) this.#keptBytes -= bytes;
    }
    for (const tick of this.#hashes.keys()) if (tick <= simulation.ticks) this.#hashes.delete(tick);
  }

  #goAstray(ticks: number): void {
    if (this.#awaitsCheckpoint) return;
    this.#awaitsCheckpoint = true;
    this.#verdicts.astray(ticks - 1, !this.simulation.hasGuessed);
  }
}
