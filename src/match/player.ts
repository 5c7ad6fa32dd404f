// This peer in play, for one stint. Each frame it reads inputs, brings the timeline up to date, and sends.
import { SLEPT_MS } from '../base/alarm.js';
import { PlaymeshError } from '../base/errors.js';
import type { Scalars } from '../game/types.js';
import { LOG_REACH_TICKS } from '../sync/limits.js';
import type { LocalSeats } from '../sync/local-seats.js';
import type { Stint } from '../sync/stint.js';
import { Exchange } from './exchange.js';
import { Laggards } from './laggards.js';
import { createModel, type Model } from './models.js';
import type { Opponent } from './opponent.js';
import type { Pacer } from './pacer.js';
import { StartingLine } from './start.js';
import type { MatchPreferences } from './types.js';
import type { Venue } from './venue.js';
import { Watchdog } from './watchdog.js';

/** Before the first tick and after the last. */
const IDLE_FRAME_MS = 16;
/** After a late timer, this much is made up at once. */
const MAX_CATCH_UP_MS = 250;
/** A peer that wakes to find itself dropped waits this long for the others before it plays on alone. */
const WAKING_MS = 2500;
/** A peer that is still among opponents this long after a sleep was not dropped for it. */
const AWAKE_MS = 5000;
/** At a low tick rate, this many lost packets are a long silence. */
const LOST_IN_A_ROW = 4;
/** After an end, this long is given to comparing it with the others'. */
const EPILOGUE_MS = 3000;

export class Player {
  readonly exchange: Exchange;
  readonly #venue: Venue;
  readonly #locals: LocalSeats;
  readonly #pacer: Pacer;
  readonly #model: Model;
  readonly #watchdog: Watchdog;
  readonly #laggards: Laggards;
  #startingLine: StartingLine | undefined;
  #needsClock: boolean;
  #wokeAtMs: number | undefined;
  #endedAtMs: number | undefined;
  #lastFrameTookMs = 0;
  #closed = false;

  constructor(venue: Venue, own: Stint, locals: LocalSeats, pacer: Pacer, preferences: MatchPreferences<Scalars>) {
    const nowMs = venue.peer.env.nowMs();
    this.#venue = venue;
    this.#locals = locals;
    this.#pacer = pacer;
    locals.begin(own, venue.stage.premise.holdTicks);
    venue.stage.announcer.effects.seats = own.seats;
    this.exchange = new Exchange(venue, own, (from, toTick) => this.#measure(from, toTick));
    this.#model = createModel(this.exchange, locals, preferences);
    this.#watchdog = new Watchdog(this.exchange, nowMs);
    this.#laggards = new Laggards(this.exchange);
    this.#needsClock = own.knownFrom > 0;
    if (own.knownFrom === 0) this.#startingLine = new StartingLine(this.exchange, nowMs);
    pacer.ticks = venue.stage.timeline.ticks;
    pacer.nextFrameMs = nowMs;
  }

  /** A founder is in play when the first tick is next, and a newcomer when it has computed one of its own. */
  get isInPlay(): boolean {
    const { own, departures } = this.exchange;
    if (own.knownFrom === 0) return this.#startingLine === undefined;
    return this.#venue.stage.timeline.ticks > own.startTick && departures.isGreeted;
  }

  /** Whether this peer has slept and may have been dropped for it, so that the others' timeline counts for more. */
  get slept(): boolean {
    return this.#wokeAtMs !== undefined;
  }

  /** Whether play has ended, and nothing more is to be said about it. */
  get isFinished(): boolean {
    if (this.#endedAtMs === undefined) return this.exchange.present.length === 0;
    return this.exchange.desyncs.isDone || this.#venue.peer.env.nowMs() - this.#endedAtMs > EPILOGUE_MS;
  }

  get inputDelay(): number {
    return this.#model.delayAt(this.#pacer.ticks);
  }

  get advantageTicks(): number {
    const { present } = this.exchange;
    let sum = 0;
    for (const { advantage } of present) sum += advantage.ticks;
    return sum / Math.max(1, present.length);
  }

  /** Does what is due, and sets the pacer's `nextFrameMs`. Throws what the game throws. */
  frame(nowMs: number, lateMs: number): void {
    const { exchange } = this;
    const { stage, tickMs, peer } = this.#venue;
    const pacer = this.#pacer;
    this.#noteSleep(nowMs, lateMs);
    exchange.settle();
    if (this.#startingLine) return this.#awaitStart(this.#startingLine, nowMs);

    if (stage.timeline.ended) return this.#linger(nowMs);

    const ticksBefore = pacer.ticks;
    const batch = this.#model.batchAt(ticksBefore);
    this.#model.update(nowMs);
    // A machine that needs longer than a tick for a tick only falls further behind by trying to catch up.
    const lostMs = pacer.limitDebt(nowMs, this.#lastFrameTookMs > tickMs ? 1 : MAX_CATCH_UP_MS / tickMs);
    while (pacer.nextFrameMs <= nowMs && !this.#closed) pacer.endFrame(this.#readInputs(nowMs), this.advantageTicks);
    if (this.#closed) return;
    this.#watchdog.check(nowMs, pacer.ticks > ticksBefore, (batch.ticks + LOST_IN_A_ROW) * tickMs);
    this.#laggards.update(nowMs, pacer.ticks === ticksBefore ? tickMs : 0, lostMs);
    if (this.#laggards.isTooSlow) {
      const advice = 'Make `step` cheaper, or lower tickRate.';
      throw new PlaymeshError(
        'too-slow',
        `This machine cannot keep up, and has left so that the others can. ${advice}`,
      );
    }
    exchange.desyncs.update(nowMs);
    stage.advance(pacer.ticks);
    const { confirmedTicks } = stage.timeline;
    if (stage.log.seatsAt(confirmedTicks).away.length === 0)
      this.#locals.forgetBefore(confirmedTicks - LOG_REACH_TICKS);
    // A bucket is sent at its end and once more a tick later. Whoever waits may be waited for, and so resends at once.
    const isDue = batch.leftOver + pacer.ticks - ticksBefore >= batch.ticks;
    if (isDue || pacer.stalled || batch.leftOver === 0) exchange.sendInputs(isDue ? batch.ticks : 1);
    this.#lastFrameTookMs = (peer.env.nowMs() - nowMs) / Math.max(1, pacer.ticks - ticksBefore);
  }

  /** With `leaves`, the seats are given up. Otherwise they are held. */
  close(leaves: boolean): void {
    this.#closed = true;
    if (this.exchange.mustStartOver) return;
    if (leaves && !this.#venue.stage.timeline.ended) this.#locals.leave(this.#venue.stage.log);
    this.exchange.departures.leave(true);
  }

  #noteSleep(nowMs: number, lateMs: number): void {
    if (lateMs > this.#venue.tickMs) this.#watchdog.excuse(lateMs, nowMs);
    if (lateMs > SLEPT_MS / 2) this.#wokeAtMs = nowMs;
    else if (this.exchange.present.length > 0 && nowMs - (this.#wokeAtMs ?? nowMs) > AWAKE_MS)
      this.#wokeAtMs = undefined;
  }

  #awaitStart(startingLine: StartingLine, nowMs: number): void {
    this.#watchdog.check(nowMs, false, IDLE_FRAME_MS);
    this.exchange.sendInputs(1);
    const startMs = startingLine.startMs(nowMs);
    this.#pacer.nextFrameMs =
      startMs === undefined ? nowMs + IDLE_FRAME_MS : Math.max(startMs + 2 * IDLE_FRAME_MS, nowMs + 1);
    if (startMs === undefined) return;
    this.#startingLine = undefined;
    this.#watchdog.endPatience(nowMs);
    this.#model.update(nowMs);
  }

  /** The others may still need this peer's last inputs, and its word on the end. */
  #linger(nowMs: number): void {
    this.#endedAtMs ??= nowMs;
    this.#pacer.stalled = true;
    this.#pacer.nextFrameMs = nowMs + IDLE_FRAME_MS;
    this.#watchdog.check(nowMs, true, IDLE_FRAME_MS);
    this.exchange.desyncs.update(nowMs);
    this.exchange.sendInputs(1);
  }

  /** Reads the inputs that the next tick calls for, and tells whether that tick may be computed. */
  #readInputs(nowMs: number): boolean {
    const { exchange } = this;
    const { log } = this.#venue.stage;
    const { ticks } = this.#pacer;
    const { windowTicks } = this.#model;
    const wasDropped = exchange.present.length === 0 && log.seatsAt(log.completeTicks).away.length > 0;
    if (exchange.mustStartOver || (wasDropped && nowMs - (this.#wokeAtMs ?? -Infinity) < WAKING_MS)) return false;
    // Without guesses the inputs must be on their way before anyone can go on. With them, they are read as late as can be.
    if (windowTicks > 0 && ticks - log.completeTicks >= windowTicks) return false;
    const inputTicks = ticks + 1 + this.inputDelay;
    if (!exchange.canCarry(inputTicks)) return false;
    // A longer delay reads two inputs in one frame, and a shorter one none, so every tick still gets exactly one.
    while (exchange.own.received < inputTicks && !this.#closed) this.#locals.sample(log, exchange);
    if (!this.#closed) exchange.settle();
    return ticks - log.completeTicks < windowTicks;
  }

  #measure(from: Opponent, toTick: number): void {
    const pacer = this.#pacer;
    if (this.#startingLine || pacer.ticks === 0) return;
    const lag = pacer.ticks + pacer.alpha(this.#venue.peer.env.nowMs()) - toTick;
    // A newcomer's first inputs are read ahead of time, and say nothing of its clock.
    if (toTick - from.stint.startTick <= this.inputDelay + 1 && from.stint.knownFrom > 0) return;
    if (!this.#needsClock) return from.advantage.measure(lag, this.#model.batchAt(pacer.ticks).ticks);
    // A newcomer's clock starts at the last tick that it was fed, and jumps once to where the others are.
    this.#needsClock = false;
    const fairLag = from.rttMs / 2 / this.#venue.tickMs - this.inputDelay;
    pacer.nextFrameMs -= Math.max(0, fairLag - lag) * this.#venue.tickMs;
  }
}
