// The role of a host: it beats time for the simulation, plays if it has a seat, and sees the room to its end.
import { Alarm } from '../../base/alarm.js';
import type { Connection } from '../../peer/connection.js';
import { encodeValue } from '../../wire/value.js';
import type { Role, RoomPlay } from '../play.js';
import type { ToClient } from '../protocol.js';
import type { RoomStats } from '../types.js';
import { dismissal, Host } from './host.js';
import type { Listing } from '../../peer/listing.js';
import type { Controls } from './place.js';
import type { Simulation, TickReport } from './simulation.js';
import type { Turn } from './turn.js';

/** A host that falls further behind lets the time go, rather than race through it. */
const MAX_CATCH_UP_MS = 200;
/** How long clients get to fetch the last state of a room that has ended. */
const ENDING_MS = 3000;
const FAREWELL_PATIENCE_MS = 500;

/** Hears of each tick, once the clients have. */
export interface TickWatcher {
  ticked(turn: Turn, report: TickReport): void;
  /** There will be no more ticks. */
  closed?(): void;
}

export class Hosting implements Role {
  readonly play: RoomPlay;
  readonly simulation: Simulation;
  readonly host: Host;
  readonly listing: Listing;
  readonly watchers = new Set<TickWatcher>();
  /** Where the hub sends a seeker among hosts that share a code: to the highest. */
  rank: () => number = () => Math.min(1, this.host.freeSeats.length);
  /** Gives the clients' farewell, if the room can go on without this host. */
  handOver: () => ToClient | undefined = () => undefined;
  /** Links beside the guests' that have something to deliver before this peer closes. */
  readonly partingLinks: Connection[] = [];
  readonly isHostSilent = false;
  seat = -1;
  readonly #alarm: Alarm;
  #dueMs = 0;
  #tickTookMs = 0;
  #wasLate = false;
  #ending: { farewell: ToClient; untilMs: number } | undefined;
  #ended: (() => void) | undefined;

  /** Nothing is computed until `start`. */
  constructor(play: RoomPlay, simulation: Simulation, listing: Listing) {
    this.play = play;
    this.simulation = simulation;
    this.listing = listing;
    this.host = new Host(play.peer, play.code, simulation);
    this.#alarm = new Alarm(play.peer.env, (lateMs) => this.#beat(lateMs));
  }

  get hostPeer(): string {
    return this.play.peer.id;
  }

  get heir(): string | undefined {
    return this.host.heir;
  }

  get ticks(): number {
    return this.simulation.ticks;
  }

  get alpha(): number {
    return 1 - (this.#dueMs - this.play.peer.env.nowMs()) / this.simulation.tickMs;
  }

  get predicted(): undefined {
    return undefined;
  }

  get stats(): RoomStats {
    return { tickMs: this.#tickTookMs, lagMs: 0, corrections: 0 };
  }

  /** Has this peer's own player take a seat: one that the simulation has already, or a new one. */
  sit(seat: number): void {
    const { play, host, simulation } = this;
    let waiting: ReturnType<typeof play.commands.take> = [];
    const local: Controls = {
      takeMove: (tick) => ({ input: play.readInput(tick), lag: 0 }),
      takeCommand(tick) {
        if (waiting.length === 0) waiting = play.commands.take(tick, play.peer.env.nowMs()).reverse();
        return waiting.pop();
      },
    };
    const place = simulation.roster.at(seat) ? host.adopt(seat) : host.admit(seat, play.peer.id, play.profile);
    place.local = local;
    play.commands.resumeAt(place.nextCommand);
    play.effects.seats = [(this.seat = seat)];
  }

  /** Computes the first tick at once, and throws what that throws. */
  start(): void {
    this.#dueMs = this.play.peer.env.nowMs();
    this.#tick();
    this.#alarm.by(this.#dueMs);
  }

  /** Computes no more ticks, and keeps the code and the clients until it is closed. */
  halt(): void {
    this.#alarm.stop();
  }

  leave(): Promise<void> {
    return this.#ending
      ? new Promise((resolve) => (this.#ended = resolve))
      : this.close(this.handOver() ?? dismissal('closed'));
  }

  fail(): Promise<void> {
    return this.close(dismissal('failed'));
  }

  /** Resolves when the clients have heard the farewell, or seem not to. */
  close(farewell: ToClient | undefined): Promise<void> {
    this.#alarm.stop();
    this.listing.close(farewell?.type === 'moved');
    for (const watcher of this.watchers) watcher.closed?.();
    return this.play.peer.connections.drain([...this.partingLinks, ...this.host.close(farewell)], FAREWELL_PATIENCE_MS);
  }

  #beat(lateMs: number): void {
    const { env } = this.play.peer;
    if (this.#ending) return this.#finish(this.#ending);
    this.#dueMs = Math.max(this.#dueMs, env.nowMs() - MAX_CATCH_UP_MS);
    // One tick for each event, so that the inputs that are waiting to be read get in between. But a tab that draws
    // slowly gets one timer for each frame, and must then compute all that is due, or its room would run slow.
    const isLate = lateMs > this.simulation.tickMs / 2;
    const areTicksQuick = this.#tickTookMs < this.simulation.tickMs / 4;
    const untilMs = isLate && this.#wasLate && areTicksQuick ? env.nowMs() : -Infinity;
    this.#wasLate = isLate;
    this.play.run(this, () => {
      do this.#tick();
      while (this.#dueMs <= untilMs && this.play.hasRole(this));
      // Node reads only 32 datagrams between two timers, so a host that is behind must pause to hear its clients at all.
      if (this.play.hasRole(this)) this.#alarm.by(Math.max(this.#dueMs, env.nowMs() + this.#tickTookMs / 2));
    });
  }

  #tick(): void {
    const { play, simulation, host } = this;
    const startMs = play.peer.env.nowMs();
    const turn = host.collect(simulation.ticks, this.#dueMs);
    this.#dueMs += simulation.tickMs;
    play.screen.beforeChange();
    const report = simulation.advance(turn);
    const { tick, changes, outcome } = report;
    host.publish(report);
    play.screen.show(simulation.state);
    if (this.seat >= 0) play.commands.played(simulation.commandsPlayed[this.seat]!, startMs);
    play.reseat(changes, tick);
    play.effects.computed(tick, outcome.effects);
    play.effects.confirmed(tick);
    if (changes.length > 0) this.listing.update({ rank: this.rank() });
    for (const watcher of this.watchers) watcher.ticked(turn, report);
    this.#tickTookMs = play.peer.env.nowMs() - startMs;
    if (outcome.end) this.#end(tick, outcome.end.result);
  }

  #end(tick: number, result: unknown): void {
    const farewell = { type: 'end', tick, result: encodeValue(result, 'the result') } as const;
    this.#ending = { farewell, untilMs: this.#dueMs + ENDING_MS };
    this.listing.close(false);
    this.host.stopAdmitting();
    this.#alarm.by(this.#dueMs);
    this.play.end(tick, result);
    for (const watcher of this.watchers) watcher.closed?.();
  }

  #finish({ farewell, untilMs }: { farewell: ToClient; untilMs: number }): void {
    const { host, simulation } = this;
    const nowMs = this.play.peer.env.nowMs();
    if (host.sendLast(farewell, nowMs >= untilMs)) this.#ended?.();
    else this.#alarm.by(nowMs + simulation.genesis.charter.stride * simulation.tickMs);
  }
}
