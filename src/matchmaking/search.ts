// One search. The seeker owns its ticket: it keeps a copy at some desk, probes when asked, and weighs each proposal.
import type { Cancel } from '../base/env.js';
import { PlaymeshError, show, wrapThrown } from '../base/errors.js';
import { randomOf } from '../base/random.js';
import type { PeerId } from '../wire/certificate.js';
import { Findings } from './findings.js';
import { ratingWindowAt } from './forming/cost.js';
import { type Waiting, waitingOf } from './forming/units.js';
import { objectionTo } from './forming/vet.js';
import { lineupOf } from './lineup.js';
import type { Pact } from './pact.js';
import type { Post } from './post.js';
import { type Card, type FromDesk, MAX_RATING, PROBE_PATIENCE_MS, RENEW_EVERY_MS, type Ticket } from './protocol.js';
import { differsError, type Rulebook } from './queue.js';
import type { FindMatchOptions, Progress } from './types.js';

const TICK_MS = 500;
/** Under a ceiling, a partner who cannot be measured within this time is refused. */
export const MEASURE_PATIENCE_MS = 6000;

/** The part of a ticket that never changes. */
export type Wish = Pick<Ticket, 'rating' | 'attributes' | 'traits' | 'party' | 'opening' | 'avoid'>;

/** Gets a ticket to a desk. The desk's news comes back by `Search.hear`. */
export interface Courier {
  /** Undefined for the hub. */
  readonly desk: PeerId | undefined;
  submit(ticket: Ticket): void;
  /** The desk has sent the seeker away. */
  turnedAway(): void;
  close(): void;
}

export class Search {
  readonly id: number;
  readonly rules: Rulebook;
  /** Resolves with the pact that has committed. */
  readonly outcome: Promise<Pact>;
  courier: Courier | undefined;
  pact: Pact | undefined;
  isOver = false;
  readonly #post: Post;
  readonly #options: FindMatchOptions;
  readonly #findings: Findings;
  readonly #startMs: number;
  #settle!: { resolve(pact: Pact): void; reject(error: PlaymeshError): void };
  #wish: Wish;
  #round = 0;
  #others = 0;
  #isProbing = false;
  #submittedAtMs = -Infinity;
  #queuedAtMs = -Infinity;
  #confirming: AbortController | undefined;
  #cancelTick: Cancel;

  constructor(post: Post, rules: Rulebook, wish: Wish, options: FindMatchOptions) {
    this.id = randomOf(post.env).uint32();
    this.rules = rules;
    this.#post = post;
    this.#wish = wish;
    this.#options = options;
    this.#findings = new Findings(post.env);
    this.#startMs = post.env.nowMs();
    this.outcome = new Promise((resolve, reject) => (this.#settle = { resolve, reject }));
    this.#cancelTick = post.env.after(0, () => this.#tick());
  }

  /** Also renews. A seeker is silent while it weighs a proposal, so that no desk makes it another. */
  submit(): void {
    if (this.isOver || this.pact) return;
    this.#submittedAtMs = this.#post.env.nowMs();
    this.courier?.submit(this.#ticket);
  }

  hear(news: Exclude<FromDesk, { type: 'propose' }>): void {
    switch (news.type) {
      case 'queued':
        this.#others = news.others;
        this.#queuedAtMs = this.#post.env.nowMs();
        return;
      case 'rated':
        if (this.rules.ladder !== undefined) this.#wish = { ...this.#wish, rating: news.rating };
        return;
      case 'probe':
        return void this.#probe(news.cards);
      case 'busy':
        this.#queuedAtMs = -Infinity;
        return this.courier?.turnedAway();
      case 'differs':
        return this.fail(differsError(this.rules, news.rules));
      case 'unlisted': {
        const advice = "Add it to the hub's `queues`, or let it run on peers.";
        return this.fail(
          new PlaymeshError('queue-not-allowed', `The hub runs no queue ${show(this.rules.name)}. ${advice}`),
        );
      }
    }
  }

  async consider(pact: Pact): Promise<void> {
    const { proposal } = (this.pact = pact);
    const others = proposal.cards.map(({ peer }) => peer).filter((peer) => peer !== this.#post.peer.id);
    const refusesAny = (objection: PeerId[] | undefined): boolean => {
      for (const peer of objection?.length === 0 ? others : (objection ?? [])) this.#findings.bar(peer);
      if (objection) pact.withdraw();
      return this.pact !== pact || this.isOver;
    };
    this.#report();
    if (refusesAny(objectionTo(this.rules, this.#own, proposal))) return;
    if (this.rules.maxRttMs < MEASURE_PATIENCE_MS) {
      const isNear = await Promise.all(others.map((peer) => this.#measure(peer, MEASURE_PATIENCE_MS)));
      const far = others.filter((_, index) => !isNear[index]);
      if (refusesAny(far.length > 0 ? far : undefined)) return;
    }
    if (this.#options.confirm) await this.#confirm(pact);
    pact.accept();
  }

  decided(pact: Pact): void {
    this.pact = undefined;
    this.#confirming?.abort();
    if (this.isOver) return;
    if (pact.stance === 'commit') {
      this.#end();
      return this.#settle.resolve(pact);
    }
    for (const peer of pact.culprits) this.#findings.bar(peer);
    this.resume();
  }

  /** Tells the desk that this seeker is ready for a proposal. */
  resume(): void {
    this.#round++;
    this.submit();
  }

  fail(error: PlaymeshError): void {
    if (this.isOver) return;
    this.#end();
    this.pact?.withdraw();
    this.#confirming?.abort();
    this.#settle.reject(error);
  }

  get #waitedMs(): number {
    return Math.floor(this.#post.env.nowMs() - this.#startMs);
  }

  get #ticket(): Ticket {
    const { coordinate } = this.#post;
    return {
      ...this.#wish,
      id: this.id,
      round: this.#round,
      waitedMs: this.#waitedMs,
      coordinate,
      findings: this.#findings.all,
    };
  }

  get #own(): Waiting {
    const { id, player } = this.#post.peer;
    return waitingOf({ peer: id, player }, this.#ticket);
  }

  async #probe(cards: readonly Card[]): Promise<void> {
    if (this.#isProbing) return;
    this.#isProbing = true;
    this.#report();
    const { score } = this.rules;
    const others = cards.filter(({ peer }) => peer !== this.#post.peer.id);
    for (const card of others) {
      const points = score ? Math.min(score(this.#own, card), score(card, this.#own)) : 0;
      if (points < -MAX_RATING) this.#findings.bar(card.peer);
      else this.#findings.scored(card.peer, points);
      this.#post.introduce(card.peer, this.courier?.desk);
    }
    await Promise.all(others.map(({ peer }) => this.#measure(peer, PROBE_PATIENCE_MS)));
    this.#isProbing = false;
    this.resume();
  }

  /** Resolves with whether that peer is under the ceiling. */
  async #measure(peer: PeerId, patienceMs: number): Promise<boolean> {
    const rttMs = await this.#post.measure(peer, patienceMs);
    if (rttMs !== undefined) this.#findings.measured(peer, rttMs);
    return rttMs !== undefined && rttMs <= this.rules.maxRttMs;
  }

  async #confirm(pact: Pact): Promise<void> {
    const { signal } = (this.#confirming = new AbortController());
    const decline = (how: string): void => {
      if (!signal.aborted)
        this.fail(new PlaymeshError('declined', `A match was ${how}, which ends the search. Search again.`));
    };
    const cancel = this.#post.env.after(this.rules.confirmMs, () =>
      decline(`not confirmed in ${this.rules.confirmMs} ms`),
    );
    try {
      if (!(await this.#options.confirm?.(lineupOf(this.rules, pact.proposal), signal))) decline('declined');
    } catch (cause) {
      if (!signal.aborted) this.fail(wrapThrown('hook-threw', 'confirm threw', cause));
    }
    cancel();
  }

  #tick(): void {
    this.#cancelTick = this.#post.env.after(TICK_MS, () => this.#tick());
    if (this.#post.env.nowMs() - this.#submittedAtMs > RENEW_EVERY_MS - TICK_MS / 2) this.submit();
    this.#report();
  }

  #report(): void {
    if (this.isOver) return;
    const isQueued = this.#post.env.nowMs() - this.#queuedAtMs < 2 * RENEW_EVERY_MS;
    const idle = isQueued ? 'waiting' : 'connecting';
    const progress: Progress = {
      stage: this.pact ? 'confirming' : this.#isProbing ? 'probing' : idle,
      waitedMs: this.#waitedMs,
      others: this.#others,
      ratingWindow: ratingWindowAt(this.rules, this.#waitedMs),
    };
    try {
      this.#options.onProgress?.(progress);
    } catch (cause) {
      this.#post.peer.report(wrapThrown('listener-threw', 'onProgress threw', cause));
    }
  }

  #end(): void {
    this.isOver = true;
    this.#cancelTick();
    this.courier?.close();
  }
}
