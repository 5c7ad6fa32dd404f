// A stage: one game being played from one log. Players, spectators and replays differ only in who fills the log.
import { PlaymeshError, wrapThrown } from '../base/errors.js';
import { InputSchema } from '../game/input.js';
import { Runner } from '../game/runner.js';
import { StateView } from '../game/state-view.js';
import type { Snapshot } from '../game/state.js';
import type { Fields, Game, Values } from '../game/types.js';
import { bool, bytes, list, struct, u32, type ValueOf, varint } from '../wire/codec.js';
import { MAX_SETTINGS_BYTES } from '../wire/hub-protocol.js';
import { Announcer, rosterOf } from './announcer.js';
import type { Applicant } from './entries.js';
import type { Moment } from './history.js';
import { MAX_SEATS, MAX_STATE_BYTES } from './limits.js';
import { FIRST_BUCKETS, isSoundRecord, Log, LogRecord, type SeatRules } from './log.js';
import type { Stint, StintRecord } from './stint.js';
import { type Excerpt, tailsOf } from './tail.js';
import { Timeline } from './timeline.js';

/** What is settled before the first tick. With the game, it gives every peer the same state after `setup`. */
export const Premise = struct({
  seed: varint(),
  seats: list(varint(MAX_SEATS - 1), MAX_SEATS),
  settings: bytes(MAX_SETTINGS_BYTES),
  holdTicks: varint(),
  lateJoin: bool,
});
export type Premise = ValueOf<typeof Premise>;

/** A confirmed moment in full: enough to go on from there, given the premise. */
export const Keyframe = struct({ log: LogRecord, constantsHash: u32, hash: u32, state: bytes(MAX_STATE_BYTES) });
export type Keyframe = ValueOf<typeof Keyframe>;

/** Sees all of the confirmed log before it is forgotten. */
export interface StageWitness {
  advanced(): void;
  /** The stage has gone over to a new log, at its newest moment. */
  restarted(): void;
}

export class Stage {
  readonly game: Game;
  readonly premise: Premise;
  readonly runner: Runner;
  readonly timeline: Timeline;
  readonly announcer: Announcer;
  log: Log;
  /** Grows whenever the confirmed past is replaced, after which those who follow this stage need a keyframe. */
  generation = 0;
  witness: StageWitness | undefined;
  /** For devtools. */
  probe: StageWitness | undefined;
  readonly #rules: SeatRules;
  readonly #report: (error: PlaymeshError) => void;
  #previous: { view: StateView; revision: number } | undefined;

  /** Runs the game's `setup`, and throws what that throws. */
  constructor(game: Game, premise: Premise, founders: readonly StintRecord[], report: (error: PlaymeshError) => void) {
    this.game = game;
    this.premise = premise;
    this.#report = report;
    this.#rules = { ...premise, seatCount: Math.min(game.maxPlayers, MAX_SEATS) };
    this.runner = new Runner(game, premise);
    this.log = new Log(new InputSchema(game.input), this.#rules, { tick: 0, stints: founders, buckets: FIRST_BUCKETS });
    this.announcer = new Announcer(report);
    this.announcer.roster = rosterOf(this.log.seatsAt(0));
    this.timeline = new Timeline(this.runner, this.log, game.maxPlayers, this.announcer);
  }

  get state(): Values<Fields> {
    return this.runner.state.values;
  }

  get previous(): Values<Fields> {
    const snapshot = this.timeline.previous();
    if (snapshot === undefined) return this.state;
    this.#previous ??= { view: new StateView(this.runner.state), revision: -1 };
    if (this.#previous.revision !== this.timeline.revision) this.#previous.view.show(snapshot);
    this.#previous.revision = this.timeline.revision;
    return this.#previous.view.values;
  }

  advance(targetTicks: number): void {
    this.log.settle();
    this.timeline.advance(targetTicks);
    this.witness?.advanced();
    this.probe?.advanced();
    this.log.forget(this.timeline.confirmedTicks);
  }

  /** Undefined if the state is too large to send, in bytes or in objects. */
  pack(snapshot: Snapshot): Uint8Array | undefined {
    try {
      const bytes = this.runner.state.encode(snapshot);
      return bytes.length <= MAX_STATE_BYTES ? bytes : undefined;
    } catch (error) {
      if (error instanceof PlaymeshError && error.code === 'too-large') return undefined;
      throw error;
    }
  }

  /** Undefined if the state is too large to send. */
  keyframe({ ticks, snapshot, hash }: Moment = this.timeline.history.newest): Keyframe | undefined {
    const state = this.pack(snapshot);
    if (state === undefined) return undefined;
    return { log: this.log.recordAt(ticks), constantsHash: this.runner.baseHash >>> 0, hash, state };
  }

  /** The ticks must be confirmed, and within the log's reach. */
  excerpt(from: number, to: number): Excerpt {
    return { to, hash: this.timeline.history.hashAt(to)!, tails: tailsOf(this.log, from, to) };
  }

  /** Checks an untrusted keyframe, and changes nothing. Undefined if it makes no sense. */
  read({ log, constantsHash, hash, state }: Keyframe): Moment | undefined {
    if (constantsHash !== this.runner.baseHash >>> 0) {
      const advice = 'All players need the same build, and `setup` must be deterministic.';
      throw new PlaymeshError(
        'game-differs',
        `The constant state of "${this.game.name}" differs from the others'. ${advice}`,
      );
    }
    const snapshot = isSoundRecord(log, this.#rules.seatCount) ? this.runner.state.decode(state) : undefined;
    return snapshot && { ticks: log.tick, snapshot, hash };
  }

  /** Goes over to another peer's timeline. `moment` is what `read` gave. */
  adopt(record: LogRecord, moment: Moment, isNews: boolean): void {
    this.generation++;
    this.log = new Log(this.log.schema, this.#rules, record);
    this.timeline.restartAt(moment, this.log);
    this.announcer.jumped(moment.ticks, moment.hash, this.log.seatsAt(moment.ticks - 1), isNews);
    this.witness?.restarted();
    this.probe?.restarted();
  }

  /** Ends every stint at the confirmed tick, and seats the applicant alone, if there is a seat for it. */
  takeOver(applicant: Applicant): Stint | undefined {
    const moment = this.timeline.history.newest;
    const record = this.log.recordAt(moment.ticks);
    const stints = record.stints.map((stint) => ({
      ...stint,
      endTick: stint.endTick ?? Math.max(stint.startTick, moment.ticks),
    }));
    // Those that have not begun are as if they had never been admitted.
    const begun = stints.filter(({ startTick }) => startTick <= moment.ticks);
    this.generation++;
    this.log = new Log(this.log.schema, this.#rules, { ...record, stints: begun });
    this.timeline.restartAt(moment, this.log);
    const own = this.log.admit(applicant, 0);
    this.witness?.restarted();
    this.probe?.restarted();
    return own;
  }

  dispose(): void {
    try {
      this.#previous?.view.dispose();
      this.runner.state.dispose();
    } catch (cause) {
      this.#report(wrapThrown('hook-threw', 'Disposing of the state failed', cause));
    }
  }
}
