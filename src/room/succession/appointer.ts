// A host's choice of standby. The first client that can do the job gets it at once, since any standby is better than none.
// The nearest few are then auditioned, and one that would host clearly better takes its place.
import { PlaymeshError } from '../../base/errors.js';
import type { PeerId } from '../../peer/types.js';
import type { Guest } from '../host/guest.js';
import type { Hosting, TickWatcher } from '../host/hosting.js';
import type { Turn } from '../host/turn.js';
import { Candidate } from './candidate.js';
import { MAX_AUDIENCE } from './protocol.js';

const REVIEW_EVERY_MS = 250;
const MAX_CANDIDATES = 6;
/** A newcomer's link is left to find its path first. */
const SETTLE_MS = 1500;
const AUDITION_EVERY_MS = { least: 5000, most: 120_000 };
/** Beyond one round of snapshots, what a host must be able to send without delay: a newcomer's state, say. */
const HEADROOM_BYTES = 8 * 1024;
const CLEARLY_BETTER = 0.8;

export class Appointer implements TickWatcher {
  /** The standby, as the clients and the hub know it. */
  heir: Candidate | undefined;
  /** The last peer that was, which may have taken over without this host's knowing. */
  lastHeir: PeerId | undefined;
  readonly #hosting: Hosting;
  readonly #verifies: boolean;
  readonly #candidates = new Map<Guest, Candidate>();
  /** Appointed, and still loading its checkpoint. */
  #learner: Candidate | undefined;
  #reviewDueMs = 0;

  constructor(hosting: Hosting, verifies: boolean) {
    this.#hosting = hosting;
    this.#verifies = verifies;
  }

  ticked(turn: Turn): void {
    const nowMs = this.#hosting.play.peer.env.nowMs();
    this.heir?.ticked(turn);
    this.#learner?.ticked(turn);
    if (nowMs < this.#reviewDueMs && !this.#learner?.isReady) return;
    this.#reviewDueMs = nowMs + REVIEW_EVERY_MS;
    const present = this.#hosting.host.presentGuests;
    this.#weed(new Set(present));
    this.#recruit(present);
    this.#audition(present, nowMs);
    this.#choose(present);
  }

  close(): void {
    for (const candidate of this.#candidates.values()) candidate.close();
  }

  #weed(present: ReadonlySet<Guest>): void {
    const { guests } = this.#hosting.host;
    const isUnfit = (candidate: Candidate | undefined): boolean =>
      candidate !== undefined && (!present.has(candidate.guest) || candidate.hasResigned);
    if (isUnfit(this.#learner)) this.#replaceLearner(undefined);
    if (isUnfit(this.heir)) this.#name(undefined);
    for (const [guest, candidate] of this.#candidates) {
      if (guests.includes(guest)) continue;
      candidate.close();
      this.#candidates.delete(guest);
    }
  }

  /** Without estimates, those who are near the host are taken to be near the others, who chose to play there. */
  #recruit(present: readonly Guest[]): void {
    const { play, simulation } = this.#hosting;
    const willing = present.filter(({ knock }) => knock.standsBy && knock.predicts);
    const able = willing.filter((guest) => !this.#candidates.get(guest)?.hasResigned);
    const audience = spreadOver(present, Math.min(MAX_AUDIENCE, present.length));
    const remotenessOf = (guest: Guest): number =>
      audience.reduce((sum, { peer }) => sum + (play.peer.connections.foresee?.(guest.peer, peer) ?? rttOf(guest)), 0);
    const ranked = able.map((guest) => ({ guest, remoteness: remotenessOf(guest) }));
    for (const { guest } of ranked.sort((a, b) => a.remoteness - b.remoteness).slice(0, MAX_CANDIDATES)) {
      try {
        if (!this.#candidates.has(guest)) this.#candidates.set(guest, new Candidate(play.peer, simulation, guest));
      } catch (error) {
        // A link with no lane to spare only means one candidate fewer.
        if (!(error instanceof PlaymeshError)) throw error;
      }
    }
  }

  /** One at a time, so that their bursts do not meet. */
  #audition(present: readonly Guest[], nowMs: number): void {
    const field = this.#field(present);
    const audienceSize = Math.min(MAX_AUDIENCE, present.length - 1);
    const due = field.find(({ auditioned, guest }) => {
      const everyMs = AUDITION_EVERY_MS[auditioned.audience < audienceSize ? 'least' : 'most'];
      return nowMs - auditioned.atMs > everyMs && nowMs - guest.cameAtMs > SETTLE_MS;
    });
    if (due === undefined || field.length < 2) return;
    const others = present.filter((guest) => guest !== due.guest);
    due.audition(
      spreadOver(others, audienceSize).map(({ peer }) => peer),
      nowMs,
    );
  }

  #choose(present: readonly Guest[]): void {
    if (this.#learner?.isReady) {
      this.#name(this.#learner);
      this.#learner = undefined;
    }
    if (this.#learner) return;
    const roundBytes = present.reduce((sum, { feed }) => sum + feed.sentBytes, HEADROOM_BYTES);
    // How long the others would wait for its snapshots: the way there and back, and the time to get them out.
    const delayMsOf = ({ measured }: Candidate): number =>
      measured ? measured.meanRttMs + roundBytes / measured.bytesPerMs : Number.MAX_VALUE;
    const [best] = this.#field(present).sort((a, b) => delayMsOf(a) - delayMsOf(b) || rttOf(a.guest) - rttOf(b.guest));
    const { heir } = this;
    if (best && (!heir || (heir.measured && delayMsOf(best) < CLEARLY_BETTER * delayMsOf(heir))))
      this.#replaceLearner(best);
  }

  #field(present: readonly Guest[]): Candidate[] {
    return [...this.#candidates.values()].filter(({ guest, hasResigned }) => !hasResigned && present.includes(guest));
  }

  #replaceLearner(candidate: Candidate | undefined): void {
    this.#learner?.dismiss();
    this.#learner = candidate;
    if (candidate) candidate.isReady = false;
    candidate?.appoint(this.#verifies);
  }

  #name(heir: Candidate | undefined): void {
    const peer = heir?.guest.peer;
    this.heir?.dismiss();
    this.heir = heir;
    this.lastHeir = peer ?? this.lastHeir;
    this.#hosting.host.heir = peer;
    this.#hosting.listing.update({ heir: peer });
  }
}

function spreadOver(guests: readonly Guest[], length: number): Guest[] {
  return Array.from({ length }, (_, place) => guests[Math.floor((place * guests.length) / length)]!);
}

function rttOf({ connection }: Guest): number {
  return connection.link.roundTrip.meanMs;
}
