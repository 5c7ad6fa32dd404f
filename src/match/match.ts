// A running match. Each frame it reads an input, sends, brings the timeline up to date, and tells the listeners.
import { Alarm } from '../base/alarm.js';
import { PlaymeshError, wrapThrown } from '../base/errors.js';
import { tickRateOf } from '../game/define.js';
import { InputSchema } from '../game/input.js';
import { Runner } from '../game/runner.js';
import { StateView } from '../game/state-view.js';
import type { Fields, Game, Scalars, Values } from '../game/types.js';
import { SLEPT_MS } from '../peer/connections.js';
import type { PeerCore } from '../peer/peer.js';
import { Log } from '../sync/log.js';
import { Timeline } from '../sync/timeline.js';
import type { Member } from '../sync/types.js';
import { Announcer } from './announcer.js';
import { Desyncs } from './desyncs.js';
import { Exchange } from './exchange.js';
import { type Gathering, rosterOf } from './gather.js';
import { AutoDelay } from './input-delay.js';
import { windowTicksAt } from './limits.js';
import { LocalSeat } from './local-seat.js';
import { Pacer } from './pacer.js';
import { StartingLine } from './start.js';
import type { Match, MatchEvents, MatchOptions, MatchStats } from './types.js';

const START_CHECK_MS = 16;
const FAREWELL_PATIENCE_MS = 500;

export class RunningMatch implements Match<Scalars, Fields> {
  readonly seat: number;
  /** Resolves when the first tick is next, or the match has been left. */
  readonly started: Promise<void>;
  readonly #peer: PeerCore;
  readonly #gathering: Gathering;
  readonly #tickRate: number;
  readonly #windowTicks: number;
  readonly #runner: Runner;
  readonly #log: Log;
  readonly #timeline: Timeline;
  readonly #pacer: Pacer;
  readonly #exchange: Exchange;
  readonly #local: LocalSeat;
  readonly #announcer: Announcer;
  readonly #alarm: Alarm;
  readonly #forgetPeer: () => void;
  #startingLine: StartingLine | undefined;
  #start!: () => void;
  #delay: AutoDelay | number | 'auto';
  #previous: { view: StateView; frame: number } | undefined;
  #frames = 0;
  #computing = false;
  #closed = false;
  #left: Promise<void> | undefined;

  constructor(peer: PeerCore, game: Game, gathering: Gathering, options: MatchOptions<Scalars>) {
    const { id, members, settings } = gathering;
    const seats = members.map(({ seat }) => seat);
    this.#peer = peer;
    this.#gathering = gathering;
    this.#tickRate = tickRateOf(game);
    this.#windowTicks = windowTicksAt(this.#tickRate);
    this.#delay = options.inputDelay ?? 'auto';
    this.seat = members.find((member) => member.peer === peer.id)!.seat;
    this.#announcer = new Announcer(this.seat, rosterOf(members), (error) => peer.report(error));
    const desyncs = new Desyncs((tick) => this.#announcer.raise('desync', { tick, paths: [] }));
    this.#log = new Log(new InputSchema(game.input), seats);
    this.#runner = new Runner(game, { seed: parseInt(id.slice(0, 13), 16), seats, settings });
    this.#timeline = new Timeline(this.#runner, this.#log, game.maxPlayers, {
      computed: (tick, outcome) => this.#announcer.computed(tick, outcome),
      confirmed: (tick, record, hash) => {
        desyncs.confirmed(hash);
        this.#announcer.confirmed(tick, record, hash);
      },
    });
    this.#pacer = new Pacer(this.#tickRate);
    this.#exchange = new Exchange(peer, id, members, this.#log, this.#pacer, desyncs);
    this.#local = new LocalSeat(this.#exchange.own, this.#log.schema, options.input);
    this.#startingLine = new StartingLine(this.#exchange, peer.env.nowMs());
    this.started = new Promise((resolve) => (this.#start = resolve));
    this.#forgetPeer = peer.beforeClose(() => void this.leave());
    this.#alarm = new Alarm(peer.env, (lateMs) => this.#wake(lateMs));
    this.#alarm.by(0);
  }

  get roster(): readonly Member[] {
    return this.#announcer.roster;
  }

  get state(): Values<Fields> {
    return this.#runner.state.values;
  }

  get previous(): Values<Fields> {
    const snapshot = this.#timeline.previous();
    if (snapshot === undefined || this.#closed) return this.state;
    this.#previous ??= { view: new StateView(this.#runner.state), frame: -1 };
    if (this.#previous.frame !== this.#frames) this.#previous.view.show(snapshot);
    this.#previous.frame = this.#frames;
    return this.#previous.view.values;
  }

  get alpha(): number {
    return this.#closed || this.ticks < this.#pacer.ticks ? 1 : this.#pacer.alpha(this.#peer.env.nowMs());
  }

  get ticks(): number {
    return this.#timeline.ticks;
  }

  get confirmedTicks(): number {
    return this.#announcer.confirmedTicks;
  }

  get stats(): MatchStats {
    const { ticks, confirmedTicks, rollbacks, rollbackDepth, recomputedTicks } = this.#timeline;
    return {
      inputDelay: this.#inputDelay,
      predictedTicks: ticks - confirmedTicks,
      advantage: this.#exchange.advantageTicks,
      rollbacks,
      rollbackDepth,
      recomputedTicks,
      stalledTicks: this.#pacer.stalledTicks,
      confirmedHash: this.#announcer.confirmedHash,
    };
  }

  on<Name extends keyof MatchEvents<Scalars>>(
    name: Name,
    listener: (event: MatchEvents<Scalars>[Name]) => void,
  ): () => void {
    return this.#announcer.listeners.on(name, listener);
  }

  command(name: string, data?: unknown): void {
    if (this.#closed) throw new PlaymeshError('closed', 'This match is over, and takes no more commands.');
    this.#local.command(name, data);
  }

  leave(): Promise<void> {
    const connections = this.#exchange.opponents.map(({ connection }) => connection);
    this.#close(undefined);
    this.#left ??= this.#peer.connections.drain(connections, FAREWELL_PATIENCE_MS).then(() => this.#dispose());
    // A game's own functions may call this while the state is half computed; the frame then tells the listeners.
    if (!this.#computing) this.#announcer.flush();
    return this.#left;
  }

  get #inputDelay(): number {
    return this.#delay instanceof AutoDelay ? this.#delay.ticks : this.#delay === 'auto' ? 0 : this.#delay;
  }

  #wake(lateMs: number): void {
    const nowMs = this.#peer.env.nowMs();
    if (lateMs > SLEPT_MS) this.#exchange.excuse(nowMs);
    if (this.#startingLine) return this.#awaitStart(this.#startingLine, nowMs);
    this.#computing = true;
    try {
      this.#frame(nowMs);
      if (this.#timeline.ended) this.#close(undefined);
    } catch (error) {
      this.#close(error instanceof PlaymeshError ? error : wrapThrown('internal', 'A bug in playmesh', error));
    }
    this.#computing = false;
    if (!this.#closed) this.#alarm.by(this.#pacer.nextFrameMs);
    this.#announcer.flush();
  }

  #awaitStart(startingLine: StartingLine, nowMs: number): void {
    this.#exchange.dropUnresponsive(nowMs, false);
    this.#exchange.send();
    const startMs = startingLine.startMs(nowMs);
    if (startMs === undefined) return this.#alarm.by(nowMs + START_CHECK_MS);
    this.#startingLine = undefined;
    if (this.#delay === 'auto') this.#delay = new AutoDelay(this.#tickRate, this.#exchange.slowestRttMs, nowMs);
    this.#pacer.nextFrameMs = Math.max(startMs + 2 * START_CHECK_MS, nowMs + 1);
    this.#alarm.by(this.#pacer.nextFrameMs);
    this.#start();
  }

  #frame(nowMs: number): void {
    const exchange = this.#exchange;
    const pacer = this.#pacer;
    const ticksBefore = pacer.ticks;
    if (this.#delay instanceof AutoDelay) this.#delay.update(exchange.slowestRttMs, nowMs);
    pacer.limitDebt(nowMs, this.#windowTicks);
    while (pacer.nextFrameMs <= nowMs) {
      const inputTicks = pacer.ticks + 1 + this.#inputDelay;
      const advances = pacer.ticks - this.#log.completeTicks < this.#windowTicks && exchange.canCarry(inputTicks);
      // A longer delay reads two inputs in one frame, and a shorter one none, so every tick still gets exactly one.
      while (advances && exchange.own.received < inputTicks && !this.#closed) this.#local.sample(exchange.present);
      if (this.#closed) return;
      pacer.endFrame(advances, exchange.advantageTicks);
    }
    exchange.dropUnresponsive(nowMs, pacer.ticks > ticksBefore);
    this.#frames++;
    this.#timeline.advance(pacer.ticks);
    exchange.confirmedTicks = this.#timeline.confirmedTicks;
    this.#log.forget(this.#timeline.confirmedTicks);
    exchange.send();
  }

  #close(error: PlaymeshError | undefined): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#alarm.stop();
    this.#forgetPeer();
    this.#exchange.close();
    this.#gathering.release(this.#timeline.ended);
    this.#announcer.close(error);
    this.#start();
  }

  #dispose(): void {
    try {
      this.#previous?.view.dispose();
      this.#runner.state.dispose();
    } catch (cause) {
      this.#peer.report(wrapThrown('hook-threw', 'Disposing of the state failed', cause));
    }
  }
}
