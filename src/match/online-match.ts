// What players and spectators share: a venue, a door, the feeds that they give, and a hold on the code.
import { PlaymeshError } from '../base/errors.js';
import { tickRateOf } from '../game/define.js';
import type { Game } from '../game/types.js';
import type { Connection } from '../peer/connection.js';
import type { PeerCore } from '../peer/peer.js';
import { desyncFile } from '../sync/desync-report.js';
import type { LocalSeats } from '../sync/local-seats.js';
import { Stage } from '../sync/stage.js';
import { newStint } from '../sync/stint.js';
import type { Message, PeerId } from '../wire/hub-protocol.js';
import { BaseMatch } from './base-match.js';
import { Door, type Knock } from './door.js';
import { Feeds, type Standing } from './feeds.js';
import type { Follower } from './follower.js';
import type { Gathering } from './gather.js';
import { Recording } from './recording.js';
import type { Venue } from './venue.js';

const FAREWELL_PATIENCE_MS = 500;

export abstract class OnlineMatch extends BaseMatch {
  /** Resolves when the user may have the match, and rejects if it closes first. */
  readonly opened: Promise<void>;
  readonly venue: Venue;
  protected readonly gathering: Gathering;
  protected readonly door: Door;
  protected readonly feeds: Feeds;
  protected readonly recording: Recording | undefined;
  /** The links that must carry this peer's farewell. */
  protected partingLinks: Connection[] = [];
  #opening: { resolve(): void; reject(error: PlaymeshError): void } | undefined;
  readonly #forgetPeer: () => void;
  #attempts = 0;

  constructor(peer: PeerCore, game: Game, gathering: Gathering, locals: LocalSeats) {
    const { start, rules, settings, founders } = gathering;
    const holdTicks = Math.round((rules.holdSeatMs * tickRateOf(game)) / 1000);
    const premise = {
      seed: parseInt(start.id.slice(0, 13), 16),
      seats: start.seats,
      settings,
      holdTicks,
      lateJoin: rules.lateJoin,
    };
    const stints = founders.map((member, id) => newStint({ id, ...member }, member.seats));
    super(peer.env, new Stage(game, premise, stints, (error) => peer.report(error)), locals);
    this.venue = {
      peer,
      id: start.id,
      rules,
      stage: this.stage,
      tickMs: this.tickMs,
      expelled: new Set(),
      lastDesync: undefined,
      guard: (handle) => this.#guard(handle),
    };
    this.gathering = gathering;
    this.door = new Door(this.venue, (from, knock, bytes) => this.#receive(from, knock, bytes));
    this.feeds = new Feeds(this.venue, this.door);
    if (rules.record) {
      this.stage.witness = this.recording = new Recording(this.venue, {
        feeder: () => (locals.count === 0 ? this.follower?.feeder?.peer : undefined),
        spectators: () => this.feeds.spectators,
      });
    }
    this.opened = new Promise((resolve, reject) => (this.#opening = { resolve, reject }));
    this.#forgetPeer = peer.beforeClose(() => void this.leave());
    if (founders.length === 0) this.stage.announcer.silentBefore = Infinity;
  }

  override desyncReport(): Uint8Array | undefined {
    return this.venue.lastDesync && desyncFile(this.venue.lastDesync);
  }

  /** Gives up before the match has opened, which rejects `opened` with this error. */
  abort(error: PlaymeshError): void {
    if (this.#opening) this.close(error);
  }

  nextAttempt(): number {
    return this.#attempts++;
  }

  protected get isOpen(): boolean {
    return this.#opening === undefined;
  }

  protected abstract get standing(): Standing;
  protected abstract get follower(): Follower | undefined;
  /** Whether anyone plays on when this peer goes. */
  protected abstract get goesOn(): boolean;
  /** Does what is due, and returns when it must be called again. */
  protected abstract frame(nowMs: number, lateMs: number): number;
  protected abstract hear(from: PeerId, knock: Message<Knock, 'beacon' | 'probed'>): void;

  protected open(): void {
    this.#opening?.resolve();
    this.#opening = undefined;
  }

  protected wake(nowMs: number, lateMs: number): void {
    // Events wait until the frame after the match has opened, by when its user has added listeners.
    const wasOpen = this.isOpen;
    this.compute(() => {
      this.alarm.by(this.frame(nowMs, lateMs));
      if (this.closed) this.alarm.stop();
      else this.feeds.update(this.standing, nowMs);
      // A listener for the end may save the replay at once.
      if (this.stage.timeline.ended) this.recording?.close();
    });
    if (wasOpen) this.announce();
    else if (this.closed) this.clock.after(0, () => this.announce());
  }

  protected stop(error: PlaymeshError | undefined): void {
    const { ended } = this.stage.timeline;
    this.alarm.stop();
    // Custom state must still be disposed of, at the latest when the peer closes.
    if (!this.stage.runner.state.needsDisposal) this.#forgetPeer();
    this.recording?.close();
    this.follower?.dropFeeder(this.clock.nowMs());
    this.feeds.close(ended || !this.goesOn, this.clock.nowMs());
    this.partingLinks.push(...this.door.connections.filter(({ line }) => line));
    this.door.close();
    this.gathering.hold.release(ended);
    if (this.#opening === undefined) return;
    const why = ended ? 'The match ended' : 'The peer was closed';
    this.#opening.reject(
      error ?? new PlaymeshError(ended ? 'match-over' : 'closed', `${why} before this peer was in it.`),
    );
    // The error is the caller's, and must not be reported a second time.
    this.on('error', () => undefined);
  }

  protected override async farewell(): Promise<void> {
    this.#forgetPeer();
    if (this.recording) await this.recording.settled;
    return this.venue.peer.connections.drain(this.partingLinks, FAREWELL_PATIENCE_MS);
  }

  #guard(handle: () => boolean): boolean {
    try {
      return handle();
    } catch (error) {
      this.fail(error);
      this.clock.after(0, () => this.announce());
      return false;
    }
  }

  #receive(from: PeerId, knock: Knock, bytes: number): void {
    const nowMs = this.clock.nowMs();
    switch (knock.type) {
      case 'ask':
        return this.feeds.ask(from, knock, this.standing, nowMs);
      case 'caughtUp':
      case 'stop':
        return this.feeds.receive(from, knock);
      case 'probe':
        return this.door.tell(from, { type: 'probed', attempt: knock.attempt });
      case 'beacon':
      case 'probed':
        return this.hear(from, knock);
      default:
        return this.follower?.receive(from, knock, bytes, nowMs);
    }
  }
}
