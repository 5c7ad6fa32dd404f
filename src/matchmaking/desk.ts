// Holds tickets, has newcomers probe, and proposes matches. The hub has a desk for each queue, and so has each member of
// a ring. It keeps nothing that seekers do not send again, so a desk that is lost loses no ticket.
import { Alarm } from '../base/alarm.js';
import type { Clock } from '../base/env.js';
import type { Random } from '../base/random.js';
import type { PeerId } from '../wire/certificate.js';
import { formMatches, shortlists } from './forming/form.js';
import { type Waiting, waitingOf } from './forming/units.js';
import {
  type Card,
  type FromDesk,
  PROBE_PATIENCE_MS,
  RENEW_EVERY_MS,
  type Rules,
  type Ticket,
  TICKET_LIFETIME_MS,
} from './protocol.js';
import { differingRule, type Rulebook } from './queue.js';

const PASS_EVERY_MS = 200;
/** A long queue is passed over less often, so that passes take a small share of the machine. */
const PAUSE_PER_TICKET_MS = 0.2;
/** Nobody gains more than this by lying about a wait. */
const LONGEST_CLAIMED_WAIT_MS = 3_600_000;

interface Entry {
  ticket: Waiting;
  round: number;
  renewedAtMs: number;
  sinceMs: number;
  stage: 'new' | 'probing' | 'ready' | 'proposed';
  stageAtMs: number;
}

export class Desk {
  readonly rules: Rulebook;
  /** How many tickets have come, and how many matches have been proposed. */
  arrivals = 0;
  proposals = 0;
  readonly #clock: Clock;
  readonly #random: Random;
  readonly #send: (to: PeerId, news: FromDesk) => void;
  readonly #entries = new Map<PeerId, Entry>();
  readonly #alarm: Alarm;
  #waiting = 0;

  constructor(clock: Clock, random: Random, rules: Rulebook, send: (to: PeerId, news: FromDesk) => void) {
    this.#clock = clock;
    this.#random = random;
    this.rules = rules;
    this.#send = send;
    this.#alarm = new Alarm(clock, () => this.#pass());
  }

  get size(): number {
    return this.#entries.size;
  }

  holds(peer: PeerId): boolean {
    return this.#entries.has(peer);
  }

  /** Takes or renews a peer's one ticket. Without `hasRoom` it only renews. */
  submit(holder: Pick<Card, 'peer' | 'player'>, rules: Rules, ticket: Ticket, hasRoom: boolean): FromDesk {
    const about = { queue: this.rules.name, id: ticket.id };
    const known = this.#entries.get(holder.peer);
    if (differingRule(rules, this.rules)) return { type: 'differs', ...about, rules: this.rules };
    // Those who were seated in it would refuse, and bar each other too.
    const isMisfit = ticket.opening && !(rules.backfill && ticket.opening.vacancies.length === rules.teams);
    if (isMisfit || (!known && !hasRoom)) return { type: 'busy', ...about };
    const nowMs = this.#clock.nowMs();
    const sinceMs = nowMs - Math.min(LONGEST_CLAIMED_WAIT_MS, ticket.waitedMs);
    const renewal = { ticket: waitingOf(holder, ticket), round: ticket.round, renewedAtMs: nowMs, sinceMs };
    if (known?.ticket.id !== ticket.id) {
      this.#entries.set(holder.peer, { ...renewal, stage: 'new', stageAtMs: nowMs });
      this.arrivals++;
      this.#waiting++;
    } else if (ticket.round >= known.round) {
      // A seeker is silent while it considers a proposal, so one that goes on renewing never had it.
      const hasMissedProposal = known.stage === 'proposed' && nowMs - known.stageAtMs > RENEW_EVERY_MS;
      if (known.stage !== 'new' && (ticket.round > known.round || hasMissedProposal)) known.stage = 'ready';
      Object.assign(known, renewal);
    }
    this.#alarm.by(nowMs + this.#pauseMs / 2);
    return { type: 'queued', ...about, others: Math.max(0, this.#waiting - 1) };
  }

  /** Without `id`, whichever ticket the peer has. */
  cancel(peer: PeerId, id?: number): void {
    if (id === undefined || this.#entries.get(peer)?.ticket.id === id) this.#entries.delete(peer);
  }

  /** Sends all who wait elsewhere. */
  close(): void {
    for (const { ticket } of this.#entries.values()) this.#send(ticket.peer, { type: 'busy', ...this.#about(ticket) });
    this.#entries.clear();
    this.#alarm.stop();
  }

  get #pauseMs(): number {
    return Math.max(PASS_EVERY_MS, PAUSE_PER_TICKET_MS * this.size);
  }

  #pass(): void {
    const nowMs = this.#clock.nowMs();
    for (const [peer, entry] of this.#entries) {
      if (nowMs - entry.renewedAtMs > TICKET_LIFETIME_MS) this.#entries.delete(peer);
      if (entry.stage === 'probing' && nowMs - entry.stageAtMs > 2 * PROBE_PATIENCE_MS) entry.stage = 'ready';
      entry.ticket.waitedMs = Math.floor(nowMs - entry.sinceMs);
    }
    const free = [...this.#entries.values()].filter(({ stage }) => stage !== 'proposed');
    this.#waiting = free.length;
    this.#shortlist(free, nowMs);
    this.#propose(free, nowMs);
    if (this.size > 0) this.#alarm.by(nowMs + (this.#waiting > 1 ? this.#pauseMs : RENEW_EVERY_MS));
  }

  #shortlist(free: readonly Entry[], nowMs: number): void {
    const newcomers = new Set(free.filter(({ stage }) => stage === 'new').map(({ ticket }) => ticket));
    if (newcomers.size === 0) return;
    for (const [ticket, cards] of shortlists(
      this.rules,
      free.map((entry) => entry.ticket),
      newcomers,
      this.#random,
    )) {
      this.#advance(ticket, cards.length > 0 ? 'probing' : 'ready', nowMs);
      if (cards.length > 0) this.#send(ticket.peer, { type: 'probe', ...this.#about(ticket), cards });
    }
  }

  #propose(free: readonly Entry[], nowMs: number): void {
    const ready = free.filter(({ stage }) => stage === 'ready').map(({ ticket }) => ticket);
    for (const { tickets, teams, host } of formMatches(this.rules, ready, this.#random)) {
      const proposal = { queue: this.rules.name, nonce: this.#random.uint32(), cards: tickets, teams, host };
      this.proposals++;
      this.#waiting -= tickets.length;
      for (const ticket of tickets) this.#advance(ticket, 'proposed', nowMs);
      for (const ticket of tickets) this.#send(ticket.peer, { type: 'propose', ...this.#about(ticket), proposal });
    }
  }

  #advance({ peer }: Waiting, stage: Entry['stage'], stageAtMs: number): void {
    Object.assign(this.#entries.get(peer) ?? {}, { stage, stageAtMs });
  }

  #about({ id }: Waiting): { queue: string; id: number } {
    return { queue: this.rules.name, id };
  }
}
