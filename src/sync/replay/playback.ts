// A replay behind the `Play` interface: a playhead that a clock moves.
import { Alarm } from '../../base/alarm.js';
import { checkOption } from '../../base/check.js';
import { clockOf } from '../../base/clock-source.js';
import { Listeners } from '../../base/emitter.js';
import type { Clock, Env } from '../../base/env.js';
import { PlaymeshError } from '../../base/errors.js';
import { defineGame, tickRateOf } from '../../game/define.js';
import type { Game, Scalars } from '../../game/types.js';
import { StagedPlay } from '../staged-play.js';
import type { LogEvents } from '../types.js';
import { type Bytes, readReplay } from './file.js';
import { Playhead } from './playhead.js';
import type { ReplayEvents, ReplayOptions } from './types.js';

const MAX_SPEED = 64;
/** After a late timer, this much is made up at once. */
const MAX_CATCH_UP_MS = 100;

type OwnEvents = Pick<ReplayEvents<Scalars>, 'seek' | 'finish'>;
type Events = LogEvents<Scalars> & OwnEvents;

export class Playback extends StagedPlay {
  readonly seat = -1;
  readonly firstTick: number;
  readonly length: number;
  readonly cutShort: boolean;
  readonly #playhead: Playhead;
  readonly #clock: Clock;
  readonly #alarm: Alarm;
  readonly #listeners: Listeners<OwnEvents>;
  #paused: boolean;
  #speed: number;
  #nextTickMs = 0;
  /** Moves that wait for the current one, since a listener asked for them. The first is under way. */
  readonly #moves: (() => void)[] = [];
  #left: Promise<void> | undefined;

  constructor(env: Clock & Pick<Env, 'log'>, game: Game, bytes: Bytes, options: ReplayOptions) {
    checkOption.object('The options of playReplay', options, ['paused', 'speed', 'clock']);
    const { paused = false, speed = 1 } = options;
    checkPace(paused, speed);
    const clock = options.clock === undefined ? env : clockOf(options.clock);
    const file = readReplay(bytes);
    const playhead = new Playhead(defineGame(game), file, (error) => env.log(error));
    super(playhead.stage);
    this.firstTick = playhead.ticks;
    this.length = playhead.length;
    this.cutShort = file.end === undefined;
    this.#playhead = playhead;
    this.#clock = clock;
    this.#paused = paused;
    this.#speed = speed;
    this.#listeners = new Listeners((error) => env.log(error));
    this.#alarm = new Alarm(clock, () => this.#wake());
    this.#reschedule();
  }

  get hash(): number {
    return this.#playhead.hash;
  }

  get alpha(): number {
    if (!this.#isRunning) return 1;
    return Math.max(0, Math.min(1, 1 - (this.#nextTickMs - this.#clock.nowMs()) / this.#tickMs));
  }

  get paused(): boolean {
    return this.#paused;
  }

  set paused(paused: boolean) {
    checkPace(paused, this.#speed);
    if (paused === this.#paused) return;
    this.#paused = paused;
    this.#reschedule();
  }

  get speed(): number {
    return this.#speed;
  }

  set speed(speed: number) {
    checkPace(this.#paused, speed);
    const nowMs = this.#clock.nowMs();
    const restMs = (Math.max(0, this.#nextTickMs - nowMs) * this.#speed) / speed;
    this.#speed = speed;
    this.#reschedule(restMs);
  }

  override on<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): () => void {
    if (name === 'seek' || name === 'finish') return this.#listeners.on(name, listener as () => void);
    return super.on(name, listener as () => void);
  }

  seek(ticks: number): void {
    checkOption.number('The tick to seek', ticks, -Infinity, Infinity);
    this.#assertOpen();
    this.#move(() => {
      this.#playhead.seek(Math.max(this.firstTick, Math.min(this.length, Math.round(ticks))));
      this.#reschedule();
      this.#listeners.emit('seek', { ticks: this.ticks });
    });
  }

  runToEnd(): void {
    this.#assertOpen();
    this.#move(() => {
      // A listener that seeks takes over.
      while (!this.closed && this.ticks < this.length && this.#moves.length === 1) this.#step();
    });
  }

  command(): never {
    throw new PlaymeshError('spectator', 'A replay takes no commands. Use localMatch to play.');
  }

  leave(): Promise<void> {
    this.close(undefined);
    this.#left ??= Promise.resolve().then(() => this.stage.dispose());
    if (this.#moves.length === 0) this.announce();
    return this.#left;
  }

  protected stop(): void {
    this.#alarm.stop();
  }

  get #tickMs(): number {
    return 1000 / tickRateOf(this.stage.game) / this.#speed;
  }

  get #isRunning(): boolean {
    return !this.closed && !this.#paused && this.ticks < this.length;
  }

  #assertOpen(): void {
    if (this.closed) throw new PlaymeshError('closed', 'This replay is closed. Call playReplay again.');
  }

  #reschedule(inMs = 0): void {
    this.#nextTickMs = this.#clock.nowMs() + inMs;
    this.#alarm.stop();
    if (this.#isRunning) this.#alarm.by(this.#nextTickMs);
  }

  #wake(): void {
    const nowMs = this.#clock.nowMs();
    this.#nextTickMs = Math.max(this.#nextTickMs, nowMs - MAX_CATCH_UP_MS);
    this.#move(() => {
      while (this.#isRunning && this.#nextTickMs <= nowMs && this.#moves.length === 1) {
        this.#nextTickMs += this.#tickMs;
        this.#step();
      }
    });
    if (this.#isRunning) this.#alarm.by(this.#nextTickMs);
  }

  /** One tick at a time, so that a listener sees the state of its own tick. */
  #step(): void {
    this.#playhead.advanceTo(this.ticks + 1);
    this.announce();
    if (this.ticks === this.length && !this.closed) this.#listeners.emit('finish', { cutShort: this.cutShort });
  }

  /** Unlike a match, a replay outlives the end of its game, so this stands in for `compute`. */
  #move(move: () => void): void {
    if (this.#moves.push(move) > 1) return;
    try {
      for (; this.#moves.length > 0 && !this.closed; this.#moves.shift()) this.#moves[0]!();
    } catch (error) {
      this.fail(error);
    }
    this.#moves.length = 0;
    this.announce();
  }
}

function checkPace(paused: unknown, speed: unknown): void {
  checkOption.oneOf('paused', paused, [true, false]);
  checkOption.number('speed', speed, 1 / MAX_SPEED, MAX_SPEED);
}
