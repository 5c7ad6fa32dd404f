// One copy of a game under a determinism check, which saves and sums up every tick that it computes.
import { hashBytes, hashText } from '../base/hash.js';
import { type Opening, type Outcome, Runner, UNEVENTFUL } from '../game/runner.js';
import type { Snapshot } from '../game/state.js';
import type { Game } from '../game/types.js';
import { encodeValue } from '../wire/value.js';
import type { AmbientWatch } from './determinism-ambient.js';
import { ambientCallError } from './determinism-error.js';
import type { Cue } from './determinism-script.js';

export const SETUP_TICK = -1;

/** What must be equal in every run of a tick. */
export interface Digest {
  readonly hash: number;
  readonly effects: string;
  readonly end: string | undefined;
}

export class Run {
  readonly runner: Runner;
  /** The state after the last tick computed. */
  readonly snapshot: Snapshot;
  digest: Digest;
  readonly #name: string;
  readonly #ambient: AmbientWatch;

  constructor(game: Game, opening: Opening, ambient: AmbientWatch) {
    this.#name = game.name;
    this.#ambient = ambient;
    this.runner = this.#watched(SETUP_TICK, () => new Runner(game, opening));
    this.snapshot = this.runner.state.createSnapshot();
    this.digest = this.#save(UNEVENTFUL);
  }

  step(tick: number, { seating, inputs, commands }: Cue): void {
    this.digest = this.#save(this.#watched(tick, () => this.runner.step(tick, seating, inputs, commands)));
  }

  #watched<Result>(tick: number, work: () => Result): Result {
    return this.#ambient.forbid(work, (call) => ambientCallError(this.#name, tick, call));
  }

  #save({ effects, end }: Outcome): Digest {
    this.runner.state.save(this.snapshot);
    const emitted = effects.map(({ name, data, to }) => {
      return `"${name}" (data ${hex(hashText(hashBytes(0, data), to?.join() ?? 'all'))})`;
    });
    return {
      hash: this.snapshot.hash(0),
      effects: emitted.join(', ') || 'not called',
      end: end && `called (result ${hex(hashOfResult(end.result))})`,
    };
  }
}

function hashOfResult(result: unknown): number {
  try {
    return hashBytes(0, encodeValue(result, 'result'));
  } catch {
    // A result need not be plain data, and then only its type can be compared.
    return hashText(0, typeof result);
  }
}

function hex(hash: number): string {
  return (hash >>> 0).toString(16);
}
