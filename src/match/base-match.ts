// What a player's, a spectator's and a local match have in common: the `Match` interface over a stage and a pacer.
import { Alarm } from '../base/alarm.js';
import type { Clock } from '../base/env.js';
import { PlaymeshError } from '../base/errors.js';
import { tickRateOf } from '../game/define.js';
import type { Fields, Scalars } from '../game/types.js';
import type { LocalSeats } from '../sync/local-seats.js';
import type { Stage } from '../sync/stage.js';
import { StagedPlay } from '../sync/staged-play.js';
import { Pacer } from './pacer.js';
import type { Match, MatchStats } from './types.js';

export abstract class BaseMatch extends StagedPlay implements Match<Scalars, Fields> {
  protected readonly clock: Clock;
  protected readonly locals: LocalSeats;
  protected readonly tickMs: number;
  protected readonly pacer: Pacer;
  protected readonly alarm: Alarm;
  #left: Promise<void> | undefined;

  constructor(clock: Clock, stage: Stage, locals: LocalSeats) {
    super(stage);
    this.clock = clock;
    this.locals = locals;
    this.tickMs = 1000 / tickRateOf(stage.game);
    this.pacer = new Pacer(this.tickMs);
    this.alarm = new Alarm(clock, (lateMs) => this.wake(clock.nowMs(), lateMs));
    this.alarm.by(0);
  }

  get seat(): number {
    return this.locals.stint?.logs[0]!.seat ?? -1;
  }

  get seats(): readonly number[] {
    return this.locals.seats;
  }

  get alpha(): number {
    return this.closed || this.ticks !== this.pacer.ticks ? 1 : this.pacer.alpha(this.clock.nowMs());
  }

  get pending(): Match<Scalars, Fields>['pending'] {
    return this.locals.pending(this.ticks);
  }

  get stats(): MatchStats {
    const { ticks, confirmedTicks, rollbacks, rollbackDepth, recomputedTicks } = this.stage.timeline;
    return {
      inputDelay: 0,
      predictedTicks: ticks - confirmedTicks,
      advantage: 0,
      rollbacks,
      rollbackDepth,
      recomputedTicks,
      stalledTicks: this.pacer.stalledTicks,
      confirmedHash: this.stage.announcer.confirmedHash,
    };
  }

  command(name: string, data?: unknown, options?: { seat?: number }): void {
    if (this.closed || this.stage.timeline.ended)
      throw new PlaymeshError('closed', 'This match is over, and takes no more commands.');
    if (this.locals.count === 0)
      throw new PlaymeshError('spectator', 'A spectator has no seat to command from. Use joinMatch.');
    this.locals.command(name, data, options?.seat);
  }

  desyncReport(): Uint8Array | undefined {
    return undefined;
  }

  leave(): Promise<void> {
    this.close(undefined);
    // The state is still drawn after an end, so only this disposes of it.
    this.#left ??= this.farewell().then(() => this.stage.dispose());
    this.announce();
    return this.#left;
  }

  /** Resolves when the others have been told of this peer's going. */
  protected farewell(): Promise<void> {
    return Promise.resolve();
  }

  protected abstract wake(nowMs: number, lateMs: number): void;
}
