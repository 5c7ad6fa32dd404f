// The timeline: it computes the log's ticks ahead of what is known, and rolls back when a guess proves wrong.
import { invariant, PlaymeshError, wrapThrown } from '../base/errors.js';
import { mix } from '../base/hash.js';
import { type Input, sameInput } from '../game/input.js';
import { type Outcome, type Runner, UNEVENTFUL } from '../game/runner.js';
import type { Snapshot } from '../game/state.js';
import type { Seats } from './epochs.js';
import { type Guess, repeatLast } from './guesser.js';
import { History, type Moment } from './history.js';
import { MAX_WINDOW_TICKS } from './limits.js';
import type { Log } from './log.js';

const RECORDS = MAX_WINDOW_TICKS + 2;

// While every guess is wrong, saving the predicted ticks is wasted: the next rollback goes past them. So after a long
// run of wrong guesses a large state is saved only when confirmed, and the first right guess costs one recomputation.
const STREAK_TO_SKIP_SAVES = 8;
const CHEAP_SAVE_BYTES = 8 * 1024;

/** One computed tick: what went into it, and what came out. */
export interface TickRecord {
  seats: Seats;
  readonly inputs: Input[];
  outcome: Outcome;
  after: Snapshot | undefined;
}

export interface TimelineObserver {
  computed(tick: number, outcome: Outcome): void;
  /** The record is only lent. */
  confirmed(tick: number, record: Readonly<TickRecord>, hash: number): void;
}

export class Timeline {
  readonly history: History;
  ticks = 0;
  /** Set once the tick that ended play is confirmed. */
  ended = false;
  guess: Guess = repeatLast;
  /** For devtools: hears of the first wrong guess of each rollback. */
  onWrongGuess: ((seat: number, guessed: Input, actual: Input) => void) | undefined;
  rollbacks = 0;
  rollbackDepth = 0;
  recomputedTicks = 0;
  /** Grows whenever the state may have changed. */
  revision = 0;
  #log: Log;
  readonly #runner: Runner;
  readonly #observer: TimelineObserver;
  readonly #records: TickRecord[];
  /** Reused last in, first out, which keeps a large state in the processor's cache. */
  readonly #spare: Snapshot[] = [];
  #wrongStreak = 0;

  /** The runner's state must be as `setup` left it. */
  constructor(runner: Runner, log: Log, maxPlayers: number, observer: TimelineObserver) {
    this.#runner = runner;
    this.#log = log;
    this.#observer = observer;
    this.#records = Array.from({ length: RECORDS }, () => ({
      seats: log.seatsAt(0),
      inputs: new Array<Input>(maxPlayers).fill(log.schema.neutral),
      outcome: UNEVENTFUL,
      after: undefined,
    }));
    const first = { ticks: 0, snapshot: this.#save(), hash: runner.baseHash >>> 0 };
    this.history = new History(first, (snapshot) => this.#spare.push(snapshot));
  }

  get confirmedTicks(): number {
    return this.history.ticks;
  }

  /** The state one tick ago. It may be missing at first, and is kept from then on. */
  previous(): Snapshot | undefined {
    this.history.keepsPrevious = true;
    return this.#stateAt(this.ticks - 1);
  }

  /** Corrects what the log now shows to be wrong, and computes up to `targetTicks`. Throws what the game throws. */
  advance(targetTicks: number): void {
    const { completeTicks } = this.#log;
    const wrongTick = this.#firstWrongTick();
    if (wrongTick < this.ticks) this.#wrongStreak++;
    else if (Math.min(completeTicks, this.ticks) > this.confirmedTicks) this.#wrongStreak = 0;

    let redoFrom = wrongTick;
    for (let tick = this.confirmedTicks; tick < Math.min(redoFrom, completeTicks); tick++) {
      if (this.#record(tick).after === undefined) redoFrom = tick;
    }
    if (redoFrom < this.ticks) this.#rollBack(redoFrom);

    const skipsSaves =
      this.#wrongStreak >= STREAK_TO_SKIP_SAVES && this.#stateAt(this.confirmedTicks)!.byteSize > CHEAP_SAVE_BYTES;
    this.#confirm(completeTicks);
    // Nothing is computed past an end, even a predicted one.
    while (this.ticks < targetTicks && !this.#isAtEnd) {
      const mayBeDrawn = this.history.keepsPrevious && this.ticks >= targetTicks - 2;
      const record = this.#compute(!skipsSaves || this.ticks < completeTicks || mayBeDrawn);
      this.#observer.computed(this.ticks - 1, record.outcome);
      this.#confirm(completeTicks);
    }
  }

  /** Goes on from another moment, of this log or of a new one. */
  restartAt(moment: Moment, log = this.#log): void {
    this.#log = log;
    this.#undo(this.confirmedTicks);
    this.history.restartAt(moment);
    this.ticks = moment.ticks;
    this.#restore(moment.snapshot);
  }

  /** Computes the confirmed ticks again from `moment`, and tells nobody but `each`. Predictions are dropped. */
  recomputeFrom(moment: Moment, each?: (ticks: number, state: Snapshot) => void): void {
    const { confirmedTicks } = this;
    this.restartAt(moment);
    while (this.ticks < confirmedTicks) {
      const state = this.#compute(true).after!;
      this.#confirmNext();
      each?.(this.ticks, state);
    }
  }

  get #isAtEnd(): boolean {
    return this.ended || (this.ticks > this.confirmedTicks && this.#record(this.ticks - 1).outcome.end !== undefined);
  }

  #record(tick: number): TickRecord {
    return this.#records[tick % RECORDS]!;
  }

  #stateAt(ticks: number): Snapshot | undefined {
    return ticks <= this.confirmedTicks ? this.history.stateAt(ticks) : this.#record(ticks - 1).after;
  }

  #firstWrongTick(): number {
    const log = this.#log;
    for (let tick = this.confirmedTicks; tick < this.ticks; tick++) {
      const record = this.#record(tick);
      const seats = log.seatsAt(tick);
      if (record.seats.key !== seats.key) return tick;
      record.seats = seats;
      for (const stint of log.stints) {
        if (tick < stint.startTick || tick >= stint.complete) continue;
        for (const seat of stint.logs) {
          if (sameInput(record.inputs[seat.seat]!, seat.at(tick))) continue;
          this.onWrongGuess?.(seat.seat, record.inputs[seat.seat]!, seat.at(tick));
          return tick;
        }
      }
    }
    return this.ticks;
  }

  #rollBack(wrongTick: number): void {
    let tick = wrongTick;
    while (this.#stateAt(tick) === undefined) tick--;
    this.rollbacks++;
    this.rollbackDepth = this.ticks - tick;
    this.recomputedTicks += this.rollbackDepth;
    this.#undo(tick);
    this.#restore(this.#stateAt(tick)!);
  }

  #undo(toTicks: number): void {
    while (this.ticks > toTicks) {
      const record = this.#record(--this.ticks);
      if (record.after) this.#spare.push(record.after);
      record.after = undefined;
    }
  }

  #compute(saves: boolean): TickRecord {
    const log = this.#log;
    const tick = this.ticks;
    invariant(tick - this.confirmedTicks <= MAX_WINDOW_TICKS, 'predicted past the largest window');
    const record = this.#record(tick);
    const { inputs } = record;
    record.seats = log.seatsAt(tick);
    for (let seat = 0; seat < inputs.length; seat++) inputs[seat] = log.schema.neutral;
    for (const stint of log.stints) {
      if (!stint.covers(tick)) continue;
      const { complete } = stint;
      for (const seat of stint.logs)
        inputs[seat.seat] = tick < complete ? seat.at(tick) : this.guess(seat, complete, tick);
    }
    this.revision++;
    record.outcome = this.#runner.step(tick, record.seats, inputs, log.commandsAt(tick));
    record.after = saves ? this.#save() : undefined;
    this.ticks++;
    return record;
  }

  #confirm(completeTicks: number): void {
    while (this.confirmedTicks < Math.min(completeTicks, this.ticks)) {
      const tick = this.confirmedTicks;
      const hash = this.#confirmNext();
      this.ended = this.#record(tick).outcome.end !== undefined;
      this.#observer.confirmed(tick, this.#record(tick), hash);
    }
  }

  #confirmNext(): number {
    const tick = this.confirmedTicks;
    const record = this.#record(tick);
    invariant(record.after !== undefined, 'confirmed a tick that was not saved');
    // The inputs are hashed too, so that peers who were told different things notice even if the game does not.
    let hash = this.history.hashAt(tick)! | 0;
    for (const stint of this.#log.stints) if (stint.covers(tick)) hash = mix(hash, stint.digestAt(tick));
    hash = record.after.hash(hash) >>> 0;
    this.history.add(record.after, hash);
    record.after = undefined;
    return hash;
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

  #restore(snapshot: Snapshot): void {
    this.revision++;
    try {
      this.#runner.state.restore(snapshot);
    } catch (cause) {
      throw stateFailure(`Restoring the state of tick ${this.ticks} failed`, cause);
    }
  }
}

function stateFailure(what: string, cause: unknown): PlaymeshError {
  return wrapThrown(cause instanceof PlaymeshError ? cause.code : 'hook-threw', what, cause);
}
