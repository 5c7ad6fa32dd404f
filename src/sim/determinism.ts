// `checkDeterminism`: plays one script in the three ways that peers do, and demands the same ticks from each.
// The ways are tried one at a time, so that the first to fail tells what kind of bug it is.
import { invariant, PlaymeshError } from '../base/errors.js';
import { Random } from '../base/random.js';
import { defineGame } from '../game/define.js';
import { type Difference, differences } from '../game/diff.js';
import type { Snapshot } from '../game/state.js';
import type { Fields, Game, Scalars } from '../game/types.js';
import { AmbientWatch } from './determinism-ambient.js';
import { ConstantsWatch } from './determinism-constants.js';
import { type Diagnosis, mismatchError } from './determinism-error.js';
import { type Digest, Run, SETUP_TICK } from './determinism-run.js';
import { type DeterminismOptions, Script } from './determinism-script.js';

/** How much a check that passed has tried. */
export interface DeterminismReport {
  /** Fewer than asked for if the game ended. */
  readonly ticks: number;
  readonly rollbacks: number;
  readonly restores: number;
}

const MAX_ROLLBACK_TICKS = 8;
// Each fresh restore runs `setup`, which may be slow.
const MAX_TICKS_PER_RESTORE = 32;
// Beyond this only digests are kept, and a state is recomputed if it is needed for a message.
const MAX_KEPT_BYTES = 64 << 20;

const OUTSIDE_STATE: Diagnosis = {
  symptom: 'two runs with the same inputs differed',
  advice: 'Something outside the state, such as a variable of a module, affects the game. Move it into the state.',
};
const CHANGED_CONSTANT: Diagnosis = {
  symptom: 'step changed a constant field',
  advice: 'Constants do not roll back. Change it only in setup, or take it out of t.constant.',
};
const AFTER_ROLLBACK: Diagnosis = {
  symptom: 'a run with rollbacks differed from one without',
  advice: 'Move whatever the game keeps outside the state into it, and make each t.custom save and load all it has.',
};
const AFTER_RESTORE: Diagnosis = {
  symptom: 'a run that was restored from bytes, as for a late joiner, differed from the original',
  advice:
    'The game depends on something that is not saved: a WeakMap, a symbol key, a named property of an array, ' +
    'a reference kept outside the state, or a part of a t.custom. Make it ordinary state.',
};

/** Throws a DeterminismError that names the tick, and the field or the call, unless the game is fit for a match. */
export function checkDeterminism<I extends Scalars, S extends Fields>(
  game: Game<I, S>,
  options: DeterminismOptions<I> = {},
): DeterminismReport {
  const checked = defineGame(game) as unknown as Game;
  const script = new Script(checked, options);
  const ambient = new AmbientWatch(options.allow ?? []);
  return ambient.during(() => new Check(checked, script, ambient).perform());
}

class Check {
  readonly #game: Game;
  readonly #script: Script;
  readonly #ambient: AmbientWatch;
  readonly #random: Random;
  readonly #running = new Set<Run>();
  /** The first run, by tick, from SETUP_TICK. */
  readonly #expected = new Map<number, { digest: Digest; snapshot: Snapshot | undefined }>();
  #keptBytes = 0;
  #baseHash: number | undefined;
  #constants: ConstantsWatch | undefined;
  #ticks = 0;

  constructor(game: Game, script: Script, ambient: AmbientWatch) {
    this.#game = game;
    this.#script = script;
    this.#ambient = ambient;
    this.#random = new Random().seed(script.opening.seed, 2);
  }

  perform(): DeterminismReport {
    try {
      this.#playTwins();
      return { ticks: this.#ticks, rollbacks: this.#playWithRollbacks(), restores: this.#playWithRestores() };
    } finally {
      for (const run of this.#running) this.#stop(run);
    }
  }

  /** Two copies take turns, so that even a flag that is set only once shows, and at the very tick that sets it. */
  #playTwins(): void {
    const first = this.#start();
    this.#baseHash = first.runner.baseHash;
    this.#constants = new ConstantsWatch(first.runner.state);
    this.#record(first, SETUP_TICK);
    const second = this.#startAgain();
    while (this.#ticks < this.#script.cues.length && first.digest.end === undefined) {
      const tick = this.#ticks++;
      first.step(tick, this.#script.cues[tick]!);
      const changes = this.#constants.changes();
      if (changes.length > 0) this.#fail(tick, CHANGED_CONSTANT, changes);
      this.#record(first, tick);
      this.#replay(second, tick, OUTSIDE_STATE);
    }
    this.#stop(second);
  }

  #playWithRollbacks(): number {
    const run = this.#startAgain();
    const { state } = run.runner;
    const agreed = state.createSnapshot();
    let rollbacks = 0;
    for (let tick = 0; tick < this.#ticks; rollbacks++) {
      const until = Math.min(this.#ticks, tick + 1 + this.#random.below(MAX_ROLLBACK_TICKS));
      state.save(agreed);
      for (let guessed = tick; guessed < until; guessed++) {
        run.step(guessed, this.#script.misguess(guessed));
        if (run.digest.end !== undefined) break;
      }
      state.restore(agreed);
      while (tick < until) this.#replay(run, tick++, AFTER_ROLLBACK);
    }
    this.#stop(run);
    return rollbacks;
  }

  #playWithRestores(): number {
    let run = this.#startAgain();
    let restores = 0;
    for (let tick = 0; tick < this.#ticks; restores++) {
      const bytes = run.runner.state.encode(run.snapshot);
      this.#stop(run);
      run = this.#startAgain();
      const snapshot = run.runner.state.decode(bytes);
      invariant(snapshot !== undefined, 'a snapshot could not be decoded from its own bytes');
      run.runner.state.restore(snapshot);
      const until = Math.min(this.#ticks, tick + 1 + this.#random.below(MAX_TICKS_PER_RESTORE));
      while (tick < until) this.#replay(run, tick++, AFTER_RESTORE);
    }
    return restores;
  }

  #start(): Run {
    const run = new Run(this.#game, this.#script.opening, this.#ambient);
    this.#running.add(run);
    return run;
  }

  #startAgain(): Run {
    const run = this.#start();
    if (run.runner.baseHash !== this.#baseHash) {
      this.#fail(SETUP_TICK, OUTSIDE_STATE, this.#constants!.changes(run.runner.state));
    }
    this.#compare(run, SETUP_TICK, OUTSIDE_STATE);
    return run;
  }

  #stop(run: Run): void {
    this.#running.delete(run);
    run.runner.state.dispose();
  }

  #record({ runner: { state }, snapshot, digest }: Run, tick: number): void {
    this.#keptBytes += snapshot.byteSize;
    const kept = this.#keptBytes <= MAX_KEPT_BYTES ? state.createSnapshot() : undefined;
    if (kept !== undefined) state.save(kept);
    this.#expected.set(tick, { digest, snapshot: kept });
  }

  #replay(run: Run, tick: number, diagnosis: Diagnosis): void {
    try {
      run.step(tick, this.#script.cues[tick]!);
    } catch (cause) {
      if (!(cause instanceof PlaymeshError) || cause.code !== 'step-threw') throw cause;
      const thrown = { path: 'step()', a: 'fine', b: `not: ${cause.message}` };
      throw mismatchError(this.#game.name, tick, { ...diagnosis, differences: [thrown], cause });
    }
    this.#compare(run, tick, diagnosis);
  }

  #compare(run: Run, tick: number, diagnosis: Diagnosis): void {
    const { digest, snapshot } = this.#expected.get(tick)!;
    const { hash, effects, end } = run.digest;
    if (hash === digest.hash && effects === digest.effects && end === digest.end) return;
    const found =
      hash === digest.hash ? [] : differences(run.runner.state, snapshot ?? this.#recall(tick), run.snapshot);
    if (effects !== digest.effects) found.push({ path: 'emit()', a: digest.effects, b: effects });
    if (end !== digest.end) found.push({ path: 'end()', a: digest.end ?? 'not called', b: end ?? 'not called' });
    this.#fail(tick, diagnosis, found);
  }

  /** The first run's state after a tick that was not kept. */
  #recall(tick: number): Snapshot {
    // The first run is never stopped, and stays at the last tick that it computed.
    const [first] = this.#running;
    if (tick === this.#ticks - 1) return first!.snapshot;
    const run = this.#start();
    for (let next = 0; next <= tick; next++) run.step(next, this.#script.cues[next]!);
    return run.snapshot;
  }

  #fail(tick: number, diagnosis: Diagnosis, found: readonly Difference[]): never {
    throw mismatchError(this.#game.name, tick, { ...diagnosis, differences: found });
  }
}
