// A player's match. It is in play, or entering, or for a moment both: a peer that gives way after a split keeps its
// own timeline until the other side's keyframe has come.
import { SLEPT_MS } from '../base/alarm.js';
import { PlaymeshError } from '../base/errors.js';
import { randomUint32 } from '../base/random.js';
import type { Game, InputSource, Scalars } from '../game/types.js';
import type { PeerCore } from '../peer/peer.js';
import { rosterOf } from '../sync/announcer.js';
import { guessWith } from '../sync/guesser.js';
import { LocalSeats } from '../sync/local-seats.js';
import type { Stint } from '../sync/stint.js';
import type { Message, PeerId } from '../wire/hub-protocol.js';
import type { Knock } from './door.js';
import { Entrance } from './entrance.js';
import type { Standing } from './feeds.js';
import type { Follower } from './follower.js';
import type { Gathering } from './gather.js';
import { OnlineMatch } from './online-match.js';
import { Player } from './player.js';
import { doorError } from './refusals.js';
import { Reunion } from './reunion.js';
import type { MatchPreferences, MatchStats } from './types.js';

const ENTERING_FRAME_MS = 8;
/** A newcomer that is fed and still not in play by then cannot reach one of the players. */
const ENTERING_PATIENCE_MS = 30_000;

export class PlayerMatch extends OnlineMatch {
  readonly #preferences: MatchPreferences<Scalars>;
  readonly #reunion: Reunion;
  #player: Player | undefined;
  #entrance: Entrance | undefined;
  #visit: number | undefined;
  #enterByMs = Infinity;

  constructor(
    peer: PeerCore,
    game: Game,
    gathering: Gathering,
    sources: readonly InputSource<Scalars>[],
    preferences: MatchPreferences<Scalars>,
  ) {
    super(peer, game, gathering, new LocalSeats(sources));
    this.#preferences = preferences;
    this.#reunion = new Reunion(this.venue, this.door);
    const { log, timeline } = this.stage;
    const { predict } = preferences;
    if (predict)
      timeline.guess = guessWith(
        log.schema,
        log.schema.names.map((name) => (typeof predict === 'function' ? predict : predict[name])),
      );
    const own = log.stints.find((stint) => stint.peer === peer.id);
    if (own === undefined) this.#enterByMs = peer.env.nowMs() + ENTERING_PATIENCE_MS;
    this.compute(() => (own ? this.#play(own) : this.#enter(gathering.contacts)));
  }

  override get stats(): MatchStats {
    return { ...super.stats, inputDelay: this.#player?.inputDelay ?? 0, advantage: this.#player?.advantageTicks ?? 0 };
  }

  protected get standing(): Standing {
    const player = this.#player;
    const isSettled =
      player &&
      !this.stage.timeline.ended &&
      !this.#entrance &&
      !player.exchange.mustStartOver &&
      player.exchange.departures.isGreeted;
    return isSettled ? { player, locals: this.locals } : undefined;
  }

  protected get follower(): Follower | undefined {
    return this.#entrance?.follower;
  }

  protected override get isFinished(): boolean {
    return this.#player?.isFinished ?? true;
  }

  protected get goesOn(): boolean {
    return this.stage.log.stints.some((stint) => stint.peer !== this.venue.peer.id && !stint.ended);
  }

  protected frame(nowMs: number, lateMs: number): number {
    if (lateMs > SLEPT_MS) this.follower?.excuse(nowMs);
    if (this.#entrance && !this.stage.timeline.ended) this.#proceed(this.#entrance, nowMs);
    if (!this.isOpen && nowMs > this.#enterByMs) throw unreachable();
    const player = this.#player;
    if (player && nowMs >= this.pacer.nextFrameMs) {
      player.frame(nowMs, lateMs);
      if (this.closed) return Infinity;
      if (this.stage.timeline.ended) this.gathering.hold.release(true);
      else if (this.gathering.hold.isOver && this.#isLeftBehind(player)) throw over();
      else if (player.exchange.mustStartOver) this.#startOver();
      else if (this.standing) this.#reunion.call(player, nowMs);
      if (!this.isOpen && this.#player?.isInPlay) this.#open(player.exchange.own);
    }
    return Math.min(
      this.#player ? this.pacer.nextFrameMs : Infinity,
      this.#entrance ? nowMs + ENTERING_FRAME_MS : Infinity,
    );
  }

  protected hear(from: PeerId, knock: Message<Knock, 'beacon' | 'probed'>): void {
    if (knock.type === 'probed') this.#entrance?.probed(from, knock.attempt);
    else if (this.#player === undefined) this.follower?.suggest([from]);
    else if (this.venue.rules.ranked) return;
    else if (this.standing && this.#reunion.hear(this.#player, from, knock)) this.#enter([from]);
  }

  protected override stop(error: PlaymeshError | undefined): void {
    this.partingLinks = this.#player?.exchange.present.map(({ connection }) => connection) ?? [];
    this.#player?.close(true);
    super.stop(error);
  }

  #enter(contacts: readonly PeerId[]): void {
    const { peer, rules } = this.venue;
    if (rules.ranked) throw noWayBack();
    const applicant = {
      id: this.#randomId(),
      peer: peer.id,
      profile: this.gathering.application.profile,
      visit: (this.#visit ??= this.#randomId()),
      seatCount: this.locals.count,
      wantedSeat: Math.max(0, this.seat >= 0 ? this.seat : rules.invited.indexOf(peer.id)),
    };
    this.#entrance = new Entrance(
      this.venue,
      this.door,
      {
        applicant,
        rank: 0,
        nextAttempt: () => this.nextAttempt(),
        adopting: () => {
          this.#player?.close(false);
          this.#player = undefined;
          return this.isOpen;
        },
        refused: (reason) => doorError(reason, this.gathering.application.code, this.isOpen),
      },
      contacts,
    );
  }

  #proceed(entrance: Entrance, nowMs: number): void {
    const own = entrance.update(nowMs);
    if (own?.ended) this.#enter(this.#others);
    else if (own) this.#play(own);
    else if (this.#player && entrance.follower.failures > 0) this.#entrance = undefined;
    else if (!this.#player && entrance.isAlone(nowMs) && !this.stage.timeline.ended) {
      if (this.stage.log.stints.length === 0) throw unreachable();
      entrance.follower.dropFeeder(nowMs);
      this.#play(entrance.takeOver());
    }
  }

  get #others(): PeerId[] {
    return this.stage.log.stints
      .filter(({ ended, peer }) => !ended && peer !== this.venue.peer.id)
      .map(({ peer }) => peer);
  }

  /** Whether this peer is alone, and has played all the ticks that it shared with anyone. */
  #isLeftBehind({ exchange }: Player): boolean {
    const { log, timeline } = this.stage;
    if (this.pacer.stalled && exchange.present.length === 0) return true;
    return log.stints.every((stint) => stint === exchange.own || stint.endTick <= timeline.confirmedTicks);
  }

  #randomId(): number {
    return randomUint32(this.venue.peer.env);
  }

  #play(own: Stint): void {
    this.#visit = own.visit;
    this.#entrance = undefined;
    if (!this.isOpen) this.stage.announcer.silentBefore = own.startTick;
    this.recording?.sign(own);
    this.#player = new Player(this.venue, own, this.locals, this.pacer, this.#preferences);
    this.gathering.hold.keep();
  }

  #startOver(): void {
    this.#player?.close(false);
    this.#player = undefined;
    if (!this.isOpen) this.stage.announcer.silentBefore = Infinity;
    this.#enter(this.#others);
  }

  #open(own: Stint): void {
    this.stage.announcer.roster = rosterOf(this.stage.log.seatsAt(own.startTick));
    this.stage.announcer.silentBefore = Math.min(own.startTick, this.stage.timeline.confirmedTicks);
    this.open();
  }
}

function over(): PlaymeshError {
  return new PlaymeshError('match-over', 'The others finished this match while this peer was away. Join a new one.');
}

function noWayBack(): PlaymeshError {
  return new PlaymeshError(
    'seat-lost',
    'This ranked match went on without this peer, which cannot enter it again. Join a new one.',
  );
}

function unreachable(): PlaymeshError {
  return new PlaymeshError('match-unreachable', 'The players of this match cannot all be reached. Try again.');
}
