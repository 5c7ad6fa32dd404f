// Feeding followers: a keyframe, and then the confirmed log as it grows. A player also sponsors those who want a seat.
import { TokenBucket } from '../base/token-bucket.js';
import type { Connection } from '../peer/connection.js';
import type { Applicant } from '../sync/entries.js';
import { LOG_REACH_TICKS, MAX_LAG_TICKS } from '../sync/limits.js';
import type { LocalSeats } from '../sync/local-seats.js';
import type { Message, PeerId } from '../wire/hub-protocol.js';
import type { Door, Knock } from './door.js';
import type { Player } from './player.js';
import type { Venue } from './venue.js';

/** Spectators feed each other, so a player feeds one, and a second only while the first is being replaced. */
const SPECTATORS_PER_PLAYER = 2;
const SPECTATORS_PER_SPECTATOR = 6;
const MAX_APPLICANTS = 16;
/** A peer that is admitted and never plays pauses everyone. After this many times it waits until the log forgets one. */
const MAX_FALSE_STARTS = 2;
const SPECTATOR_EXCERPT_EVERY_MS = 66;
const KEEP_ALIVE_EVERY_MS = 250;
/** A follower that is this far behind, beyond its keyframe, is dropped. It may ask again. */
const MAX_BEHIND_BYTES = 1024 * 1024;
const APPLICANT_PATIENCE_MS = 60_000;
/** An entry that has had no effect by then lost a race for the seat. */
const ADMIT_AGAIN_MS = 2000;
const LEAD_SLACK_MS = 100;

type Ask = Message<Knock, 'ask'>;
type Refusal = Message<Knock, 'refused'>['reason'];

interface Feed {
  readonly ask: Ask;
  readonly askedAtMs: number;
  connection: Connection | undefined;
  /** The generation of the stage that the follower is on; undefined until it has a keyframe. */
  generation: number | undefined;
  ticks: number;
  allowedBytes: number;
  sentAtMs: number;
  admitAtMs: number;
}

/** What this peer is, to those who ask. */
export type Standing = { player: Player; locals: LocalSeats } | { rank: number } | undefined;

export class Feeds {
  readonly #venue: Venue;
  readonly #door: Door;
  readonly #feeds = new Map<PeerId, Feed>();
  /** Encoding a state is the one costly thing that a stranger can ask for. */
  readonly #keyframes = new TokenBucket(4, 32);

  constructor(venue: Venue, door: Door) {
    this.#venue = venue;
    this.#door = door;
  }

  get spectators(): PeerId[] {
    return [...this.#feeds].filter(([, { ask }]) => !ask.applicant).map(([id]) => id);
  }

  ask(from: PeerId, ask: Ask, standing: Standing, nowMs: number): void {
    this.#feeds.delete(from);
    const refusal = this.#objection(from, ask, standing, nowMs);
    if (refusal) return this.#refuse(from, ask, refusal);
    const { timeline, generation } = this.#venue.stage;
    const { ticks = -1, hash } = ask.has ?? {};
    const follows =
      ticks > timeline.confirmedTicks - LOG_REACH_TICKS && timeline.history.hashAt(ticks) === hash && ticks >= 0;
    this.#door.tell(from, { type: 'accepted', attempt: ask.attempt });
    this.#feeds.set(from, {
      ask,
      askedAtMs: nowMs,
      connection: this.#door.connectionTo(from),
      generation: follows ? generation : undefined,
      ticks,
      allowedBytes: MAX_BEHIND_BYTES,
      sentAtMs: -Infinity,
      admitAtMs: Infinity,
    });
  }

  receive(from: PeerId, { type, attempt }: Message<Knock, 'caughtUp' | 'stop'>): void {
    const feed = this.#feeds.get(from);
    if (feed?.ask.attempt !== attempt) return;
    if (type === 'stop') this.#feeds.delete(from);
    else if (feed.admitAtMs === Infinity) feed.admitAtMs = 0;
  }

  update(standing: Standing, nowMs: number): void {
    for (const [peer, feed] of this.#feeds) {
      const { applicant } = feed.ask;
      const isStale = applicant && nowMs - feed.askedAtMs > APPLICANT_PATIENCE_MS;
      if (feed.connection?.closed !== false) this.#feeds.delete(peer);
      else if (isStale || this.#door.pendingBytes(peer) > feed.allowedBytes) this.#refuse(peer, feed.ask, 'unready');
      else if (applicant === undefined) this.#feed(peer, feed, nowMs, SPECTATOR_EXCERPT_EVERY_MS);
      else if (standing && 'player' in standing) {
        this.#sponsor(peer, feed, applicant, standing, nowMs);
        if (this.#feeds.has(peer)) this.#feed(peer, feed, nowMs, 0);
      } else this.#refuse(peer, feed.ask, 'unready');
    }
  }

  /** With `over`, nobody plays on. */
  close(over: boolean, nowMs: number): void {
    for (const [peer, feed] of this.#feeds) {
      if (feed.generation === this.#venue.stage.generation) this.#feed(peer, feed, nowMs, 0);
      this.#door.tell(peer, { type: 'closed', attempt: feed.ask.attempt, over });
    }
    this.#feeds.clear();
  }

  #objection(from: PeerId, { applicant, rank }: Ask, standing: Standing, nowMs: number): Refusal | undefined {
    if (standing === undefined || this.#door.pendingBytes(from) > MAX_BEHIND_BYTES) return 'unready';
    const alike = [...this.#feeds.values()].filter(({ ask }) => !ask.applicant === !applicant).length;
    if ('rank' in standing) {
      // Feeding only later spectators keeps the tree free of loops.
      if (applicant || rank <= standing.rank) return 'unready';
      if (alike >= SPECTATORS_PER_SPECTATOR) return 'crowded';
    } else if (applicant) {
      const { invited } = this.#venue.rules;
      if (applicant.peer !== from || this.#venue.expelled.has(from) || (invited.length > 0 && !invited.includes(from)))
        return 'expelled';
      const vacancy = this.#venue.stage.log.vacancyFor(applicant);
      if (vacancy === 'started' || vacancy === 'full') return vacancy;
      const { stints } = this.#venue.stage.log;
      const falseStarts = stints.filter(({ peer, startTick, endTick }) => peer === from && endTick <= startTick + 1);
      if (alike >= MAX_APPLICANTS || falseStarts.length >= MAX_FALSE_STARTS) return 'unready';
    } else if (alike >= SPECTATORS_PER_PLAYER) return 'crowded';
    return this.#keyframes.take(1, nowMs) ? undefined : 'unready';
  }

  #refuse(peer: PeerId, { attempt }: Ask, reason: Refusal): void {
    this.#feeds.delete(peer);
    this.#door.tell(peer, { type: 'refused', attempt, reason, others: reason === 'crowded' ? this.spectators : [] });
  }

  #sponsor(
    peer: PeerId,
    feed: Feed,
    applicant: Applicant,
    { player, locals }: { player: Player; locals: LocalSeats },
    nowMs: number,
  ): void {
    const { stage, tickMs } = this.#venue;
    const { exchange } = player;
    if (stage.log.stint(applicant.id)) return;
    const vacancy = stage.log.vacancyFor(applicant);
    if (vacancy === 'started' || vacancy === 'full') return this.#refuse(peer, feed.ask, vacancy);
    // A peer that asks for a new stint is done with its old one, whether or not anyone has noticed.
    if (vacancy === 'playing') return exchange.giveUpOn(exchange.present.filter(({ stint }) => stint.peer === peer));
    if (nowMs < feed.admitAtMs) return;
    feed.admitAtMs = nowMs + ADMIT_AGAIN_MS;
    // The entry has to be confirmed and fed to the applicant, whose first input then has to reach everyone.
    const rttMs = Math.max(
      feed.connection!.link.roundTrip.meanMs,
      ...exchange.present.map((opponent) => opponent.rttMs),
    );
    const leadTicks = Math.ceil((rttMs + LEAD_SLACK_MS) / tickMs);
    locals.enter({ type: 'admit', applicant, leadTicks: Math.min(leadTicks, MAX_LAG_TICKS) });
  }

  #feed(peer: PeerId, feed: Feed, nowMs: number, everyMs: number): void {
    const { stage } = this.#venue;
    const { history } = stage.timeline;
    const { attempt, applicant } = feed.ask;
    const isInReach = feed.ticks >= history.ticks - LOG_REACH_TICKS && history.hashAt(feed.ticks) !== undefined;
    if (feed.generation !== stage.generation || !isInReach) {
      // A spectator who was there from the start sees it all.
      const first = history.anchorBefore(0);
      const moment =
        !applicant && !feed.ask.has && feed.generation === undefined && first.ticks === 0 ? first : history.newest;
      const keyframe = stage.keyframe(moment);
      if (keyframe === undefined) return this.#refuse(peer, feed.ask, 'too-large');
      this.#door.tell(peer, { type: 'keyframe', attempt, keyframe });
      Object.assign(feed, {
        generation: stage.generation,
        ticks: moment.ticks,
        allowedBytes: keyframe.state.length * 1.1 + MAX_BEHIND_BYTES,
      });
    }
    if (nowMs - feed.sentAtMs < (feed.ticks < history.ticks ? everyMs : KEEP_ALIVE_EVERY_MS)) return;
    feed.sentAtMs = nowMs;
    do {
      const to = Math.min(history.ticks, feed.ticks + MAX_LAG_TICKS);
      this.#door.tell(peer, { type: 'excerpt', attempt, excerpt: stage.excerpt(feed.ticks, to) });
      feed.ticks = to;
    } while (feed.ticks < history.ticks);
  }
}
