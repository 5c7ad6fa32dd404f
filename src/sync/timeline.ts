// The timeline: it computes the log's ticks ahead of what is known, and rolls back when a guess proves wrong.
import { invariant, PlaymeshError, wrapThrown } from '../base/errors.js';
import { type Input, sameInput } from '../game/input.js';
import { type Outcome, type Runner, type Seating, UNEVENTFUL } from '../game/runner.js';
import type { Snapshot } from '../game/state.js';
import type { Log } from './log.js';

/** No more ticks than this are ever unconfirmed. */
export const MAX_WINDOW_TICKS = 63;
const RECORDS = MAX_WINDOW_TICKS + 1;

// While every guess is wrong, saving the predicted ticks is wasted: the next rollback goes past them. So after a long
// run of wrong guesses a large state is saved only when confirmed, and the first right guess costs one recomputation.
const STREAK_TO_SKIP_SAVES = 8;
const CHEAP_SAVE_BYTES = 8 * 1024;

/** One computed tick: what went into it, and what came out. */
export interface TickRecord {
  seating: Seating;
  readonly inputs: Input[];
  outcome: Outcome;
  after: Snapshot | undefined;
}

export interface TimelineObserver {
  computed(tick: number, outcome: Outcome): void;
  /** `hash` covers this tick's state and all before it. The record is only lent. */
  confirmed(tick: number, record: Readonly<TickRecord>, hash: number): void;
}

export class Timeline {
  ticks = 0;
  confirmedTicks = 0;
  /** Set once the tick that ended play is confirmed. */
  ended = false;
  rollbacks = 0;
  rollbackDepth = 0;
  recomputedTicks = 0;
  readonly #runner: Runner;
  readonly #log: Log;
  readonly #observer: TimelineObserver;
  readonly #records: TickRecord[];
  /** Reused last in, first out, which keeps a large state in the processor's cache. */
  readonly #spare: Snapshot[] = [];
  /** The state after the confirmed ticks, and, once drawing has asked for it, the one before that. */
  #base: Snapshot;
  #beforeBase: Snapshot | undefined;
  #keepsPrevious = false;
  #hash: number;
  #wrongStreak = 0;

  constructor(runner: Runner, log: Log, maxPlayers: number, observer: TimelineObserver) {
    this.#runner = runner;
    this.#log = log;
    this.#observer = observer;
    this.#records = Array.from({ length: RECORDS }, () => ({
      seating: log.seatingAt(0),
      inputs: new Array<Input>(maxPlayers).fill(log.schema.neutral),
      outcome: UNEVENTFUL,
      after: undefined,
    }));
    this.#base = this.#save();
    this.#hash = runner.baseHash;
  }

  /** The state one tick ago. It may be missing at first, and is kept from then on. */
  previous(): Snapshot | undefined {
    this.#keepsPrevious = true;
    return this.ticks > this.confirmedTicks ? this.#snapshotBefore(this.ticks - 1) : this.#beforeBase;
  }

  /** Corrects what the log now shows to be wrong, and computes up to `targetTicks`. Throws what the game throws. */
  advance(targetTicks: number): void {
    const completeTicks = this.#log.completeTicks;
    const confirmedBefore = this.confirmedTicks;
    const wrongTick = this.#firstWrongTick();
    if (wrongTick < this.ticks) this.#wrongStreak++;
    else if (Math.min(completeTicks, this.ticks) > confirmedBefore) this.#wrongStreak = 0;

    let redoFrom = wrongTick;
    for (let tick = confirmedBefore; tick < Math.min(redoFrom, completeTicks); tick++) {
      if (this.#record(tick).after === undefined) redoFrom = tick;
    }
    if (redoFrom < this.ticks) this.#rollBack(redoFrom);

    const skipsSaves = this.#wrongStreak >= STREAK_TO_SKIP_SAVES && this.#base.byteSize > CHEAP_SAVE_BYTES;
    this.#confirm(completeTicks);
    // Nothing is computed past an end, even a predicted one.
    while (this.ticks < targetTicks && !(this.ticks > 0 && this.#record(this.ticks - 1).outcome.end)) {
      const isPrevious = this.#keepsPrevious && this.ticks >= targetTicks - 2;
      this.#compute(!skipsSaves || this.ticks < completeTicks || isPrevious);
      this.#confirm(completeTicks);
    }
  }

  #record(tick: number): TickRecord {
    return this.#records[tick % RECORDS]!;
  }

  #snapshotBefore(tick: number): Snapshot | undefined {
    return tick === this.confirmedTicks ? this.#base : this.#record(tick - 1).after;
  }

  #firstWrongTick(): number {
    const log = this.#log;
    for (let tick = this.confirmedTicks; tick < this.ticks; tick++) {
      const { seating, inputs } = this.#record(tick);
      if (seating !== log.seatingAt(tick)) return tick;
      for (const seat of log.seats) {
        if (tick < seat.complete && !sameInput(inputs[seat.seat]!, log.inputAt(seat, tick))) return tick;
      }
    }
    return this.ticks;
  }

  #rollBack(wrongTick: number): void {
    let tick = wrongTick;
    while (this.#snapshotBefore(tick) === undefined) tick--;
    try {
      this.#runner.state.restore(this.#snapshotBefore(tick)!);
    } catch (cause) {
      throw stateFailure(`Restoring the state of tick ${tick} failed`, cause);
    }
    this.rollbacks++;
    this.rollbackDepth = this.ticks - tick;
    this.recomputedTicks += this.rollbackDepth;
    while (this.ticks > tick) {
      const record = this.#record(--this.ticks);
      if (record.after) this.#spare.push(record.after);
      record.after = undefined;
    }
  }

  #compute(saves: boolean): void {
    const log = this.#log;
    const tick = this.ticks;
    invariant(tick - this.confirmedTicks < MAX_WINDOW_TICKS, 'predicted past the largest window');
    const record = this.#record(tick);
    record.seating = log.seatingAt(tick);
    for (const seat of log.seats) record.inputs[seat.seat] = log.inputAt(seat, tick);
    record.outcome = this.#runner.step(tick, record.seating, record.inputs, log.commandsAt(tick));
    record.after = saves ? this.#save() : undefined;
    this.ticks++;
    this.#observer.computed(tick, record.outcome);
  }

  #confirm(completeTicks: number): void {
    while (this.confirmedTicks < Math.min(completeTicks, this.ticks)) {
      const record = this.#record(this.confirmedTicks);
      invariant(record.after !== undefined, 'confirmed a tick that was not saved');
      const freed = this.#keepsPrevious ? this.#beforeBase : this.#base;
      if (this.#keepsPrevious) this.#beforeBase = this.#base;
      if (freed) this.#spare.push(freed);
      this.#base = record.after;
      record.after = undefined;
      this.#hash = this.#base.hash(this.#hash);
      this.ended = record.outcome.end !== undefined;
      this.#observer.confirmed(this.confirmedTicks++, record, this.#hash);
    }
  }

  #save(): Snapshot {
    const snapshot = this.#spare.pop() ?? this.#runner.state.createSnapshot();
    try {
      this.#runner.state.save(snapshot);
    } catch (cause) {
      throw stateFailure(`Saving the state at tick ${this.ticks} failed`, cause);
    }
    return snapshot;
  }
}

function stateFailure(what: string, cause: unknown): PlaymeshError {
  return wrapThrown(cause instanceof PlaymeshError ? cause.code : 'hook-threw', what, cause);
}
