// Following a match from outside: finding a peer that will feed this one, and filling the log from what it sends.
import type { PlaymeshError } from '../base/errors.js';
import { Queue } from '../base/queue.js';
import type { Applicant } from '../sync/entries.js';
import { LOG_REACH_TICKS, MAX_STATE_BYTES } from '../sync/limits.js';
import { absorbExcerpt } from '../sync/tail.js';
import type { Message, PeerId } from '../wire/hub-protocol.js';
import type { Door, Knock } from './door.js';
import type { Venue } from './venue.js';

/** A feeder sends something four times a second, and a link that is carrying a keyframe is heard all the time. */
const FEEDER_SILENCE_MS = 1500;
const KEYFRAME_PATIENCE_MS = 60_000;
const ASK_AGAIN_MS = 200;
/** A peer that did not answer is asked last for this long, whoever suggests it. */
const SHUN_MS = 15_000;
const MAX_CONTACTS = 64;
const MAX_QUEUED_BYTES = 2 * MAX_STATE_BYTES;

export type Feedback = Message<Knock, 'accepted' | 'refused' | 'keyframe' | 'excerpt' | 'closed'>;

export interface FollowerOwner {
  /** Undefined for a spectator. */
  readonly applicant: Applicant | undefined;
  readonly rank: number;
  nextAttempt(): number;
  /** A keyframe is about to replace the timeline. Returns whether the user has seen that timeline. */
  adopting(): boolean;
  refused(reason: 'started' | 'full' | 'expelled' | 'too-large'): PlaymeshError;
}

interface Feeder {
  readonly peer: PeerId;
  readonly attempt: number;
  heardAtMs: number;
  accepted: boolean;
  /** Whether the stage is on its timeline. */
  feeds: boolean;
}

export class Follower {
  feeder: Feeder | undefined;
  /** Whether the stage holds only what feeders have sent. */
  adopted = false;
  /** Whether the last feeder said that nobody plays on. */
  isOver = false;
  /** Whether a player that fed this peer has left, and nobody has fed it since. */
  wasLeft = false;
  /** When a feeder was last at work. */
  fedAtMs: number;
  /** When the log last grew. */
  grewAtMs: number;
  /** How many peers have been asked in vain since then. */
  failures = 0;
  readonly #venue: Venue;
  readonly #door: Door;
  readonly #owner: FollowerOwner;
  #contacts: PeerId[];
  readonly #silentAtMs = new Map<PeerId, number>();
  #inbox = new Queue<{ feedback: Feedback; bytes: number }>();
  #queuedBytes = 0;
  #queuedTicks = 0;
  #askAtMs = 0;
  #expected: { from: number; ticks: number; hash: number } | undefined;

  constructor(venue: Venue, door: Door, owner: FollowerOwner, contacts: readonly PeerId[]) {
    this.#venue = venue;
    this.#door = door;
    this.#owner = owner;
    this.#contacts = [...contacts];
    this.fedAtMs = this.grewAtMs = venue.peer.env.nowMs();
  }

  /** How far the log could be filled from what has come. */
  get availableTicks(): number {
    return Math.max(this.#venue.stage.log.completeTicks, this.#inbox.length > 0 ? this.#queuedTicks : 0);
  }

  /** They are asked before those known already. */
  suggest(peers: readonly PeerId[]): void {
    const contacts = new Set([...peers, ...this.#contacts]);
    contacts.delete(this.#venue.peer.id);
    this.#contacts = [...contacts].slice(0, MAX_CONTACTS);
  }

  receive(from: PeerId, feedback: Feedback, bytes: number, nowMs: number): void {
    const { feeder } = this;
    if (feeder?.peer !== from || feeder.attempt !== feedback.attempt) return;
    feeder.heardAtMs = nowMs;
    if (this.#queuedBytes + bytes > MAX_QUEUED_BYTES) return this.dropFeeder(nowMs);
    if (feedback.type === 'excerpt') this.#queuedTicks = feedback.excerpt.to;
    this.#inbox.push({ feedback, bytes });
    this.#queuedBytes += bytes;
  }

  /** This machine slept, so the silence was its own. */
  excuse(nowMs: number): void {
    this.fedAtMs = this.grewAtMs = nowMs;
    if (this.feeder) this.feeder.heardAtMs = nowMs;
  }

  /** Fills the log up to `wantedTicks` if it can. Throws a refusal that no other feeder would overturn. */
  update(wantedTicks: number, nowMs: number): void {
    const { stage } = this.#venue;
    for (let next = this.#inbox.at(0); next; next = this.#inbox.at(0)) {
      const { completeTicks } = stage.log;
      const isFull =
        completeTicks >= wantedTicks || completeTicks - stage.timeline.confirmedTicks > LOG_REACH_TICKS / 2;
      if (this.feeder!.feeds && isFull) break;
      this.#inbox.shift();
      this.#queuedBytes -= next.bytes;
      this.#take(this.feeder!, next.feedback, nowMs);
    }
    if (this.feeder && this.#inbox.length === 0 && this.#isSilent(this.feeder, nowMs)) {
      this.#silentAtMs.set(this.feeder.peer, nowMs);
      this.dropFeeder(nowMs);
    }
    if (this.feeder === undefined && nowMs >= this.#askAtMs && !this.isOver) this.#ask(nowMs);
  }

  /** If the state differs from the feeder's, asks it again, and so gets a keyframe. */
  checkState(nowMs: number): void {
    const { history } = this.#venue.stage.timeline;
    if (this.#expected === undefined || this.#expected.ticks > history.ticks) return;
    const { from, ticks, hash } = this.#expected;
    this.#expected = undefined;
    if ((history.hashAt(ticks) ?? hash) === hash || this.feeder === undefined) return;
    const { peer } = this.feeder;
    this.#venue.stage.announcer.raise('desync', { tick: Math.min(from, ticks - 1), paths: [] });
    this.dropFeeder(nowMs);
    this.suggest([peer]);
  }

  dropFeeder(nowMs: number): void {
    if (this.feeder === undefined) return;
    const { peer, attempt } = this.feeder;
    if (this.#door.connectionTo(peer)) this.#door.tell(peer, { type: 'stop', attempt });
    this.feeder = undefined;
    this.failures++;
    this.#inbox = new Queue();
    this.#queuedBytes = 0;
    this.#askAtMs = nowMs;
    this.#contacts = [...this.#contacts.filter((contact) => contact !== peer), peer];
  }

  #isSilent({ peer, heardAtMs, accepted, feeds }: Feeder, nowMs: number): boolean {
    const link = this.#door.connectionTo(peer)?.link;
    if (link === undefined) return true;
    const limitMs = FEEDER_SILENCE_MS + 2 * Math.max(link.roundTrip.meanMs, this.#venue.peer.hub.greetingMs);
    const isLoading = (accepted && !feeds) || link.heldBytes > 0;
    return nowMs - (isLoading ? link.lastHeardMs : heardAtMs) > limitMs || nowMs - heardAtMs > KEYFRAME_PATIENCE_MS;
  }

  #ask(nowMs: number): void {
    const { stage, peer } = this.#venue;
    const { log, timeline } = stage;
    const players = this.adopted ? log.stints.filter(({ ended }) => !ended).map((stint) => stint.peer) : [];
    this.#contacts = [...new Set([...this.#contacts, ...players])]
      .filter((id) => id !== peer.id)
      .slice(0, MAX_CONTACTS);
    for (const [id, atMs] of this.#silentAtMs) if (nowMs - atMs > SHUN_MS) this.#silentAtMs.delete(id);
    const hasGone = (id: PeerId): boolean => !players.includes(id) && log.stints.some((stint) => stint.peer === id);
    const isLikely = (id: PeerId): boolean =>
      !this.#silentAtMs.has(id) && !(this.#owner.applicant === undefined && hasGone(id));
    const contact = this.#contacts.find(isLikely) ?? this.#contacts[0];
    // What is in the log is played first, so that the hash speaks for all of it.
    if (contact === undefined || (this.adopted && timeline.confirmedTicks < log.completeTicks)) return;
    const { applicant, rank } = this.#owner;
    const attempt = this.#owner.nextAttempt();
    this.feeder = { peer: contact, attempt, heardAtMs: nowMs, accepted: false, feeds: false };
    const { ticks, hash } = timeline.history.newest;
    this.#door.tell(contact, {
      type: 'ask',
      attempt,
      applicant,
      rank,
      has: this.adopted ? { ticks, hash } : undefined,
    });
  }

  #take(feeder: Feeder, feedback: Feedback, nowMs: number): void {
    const { stage, peer } = this.#venue;
    switch (feedback.type) {
      case 'accepted':
        feeder.accepted = true;
        return;
      case 'closed':
        this.isOver = feedback.over;
        this.wasLeft ||= stage.log.stints.some(({ peer }) => peer === feeder.peer);
        return this.dropFeeder(nowMs);
      case 'refused':
        if (feedback.reason !== 'unready' && feedback.reason !== 'crowded') throw this.#owner.refused(feedback.reason);
        this.dropFeeder(nowMs);
        // A spectator's parent may only be a moment behind it.
        if (feedback.reason === 'unready' && !this.#owner.applicant && this.failures % 32 !== 0 && !this.adopted)
          this.suggest([feeder.peer]);
        if (feedback.reason === 'unready') this.#askAtMs = nowMs + ASK_AGAIN_MS;
        return this.suggest(feedback.others);
      case 'keyframe': {
        const moment = stage.read(feedback.keyframe);
        if (moment === undefined) break;
        stage.adopt(feedback.keyframe.log, moment, this.#owner.adopting());
        this.#expected = undefined;
        this.adopted = true;
        this.grewAtMs = nowMs;
        return this.#fed(feeder, nowMs);
      }
      case 'excerpt': {
        const { excerpt } = feedback;
        // A spectator that has lost its own feed still keeps its followers' alive, but that is no sign of a match.
        if (excerpt.to > stage.log.completeTicks) this.grewAtMs = nowMs;
        const from = stage.log.completeTicks;
        if (!this.adopted || !absorbExcerpt(stage.log, excerpt, stage.timeline.confirmedTicks)) break;
        this.#expected ??= { from, ticks: excerpt.to, hash: excerpt.hash };
        return this.#fed(feeder, nowMs);
      }
    }
    peer.drops.count('malformed');
    this.dropFeeder(nowMs);
  }

  #fed(feeder: Feeder, nowMs: number): void {
    feeder.feeds = true;
    this.fedAtMs = nowMs;
    this.failures = 0;
    this.wasLeft = false;
  }
}
