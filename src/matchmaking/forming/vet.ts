// A seeker's own check of a proposal, since a desk is only another player's machine.
import type { PeerId } from '../../wire/certificate.js';
import type { Proposal } from '../protocol.js';
import type { Rulebook } from '../queue.js';
import { costOf, ratingWindowAt, sharedAttributes } from './cost.js';
import { teamSeats } from './form.js';
import { seatsOf, type Unit, unitsOf, type Waiting } from './units.js';

/** The desk counts the wait on its own clock. */
const CLOCK_SLACK_MS = 500;

/** Undefined if the proposal is fine for the holder of `own`. Otherwise the peers that it objects to, if any. */
export function objectionTo(rules: Rulebook, own: Waiting, proposal: Proposal): PeerId[] | undefined {
  const tickets = proposal.cards.map((card) =>
    card.peer === own.peer ? own : { ...card, avoid: [], findings: new Map() },
  );
  const units = unitsOf(tickets);
  const ownUnit = units.find((unit) => unit.tickets.includes(own));
  if (!ownUnit || !sharedAttributes(tickets) || !isSeatedRightly(rules, tickets, units, proposal)) return [];
  const window = ratingWindowAt(rules, own.waitedMs + CLOCK_SLACK_MS);
  // Waiting for a nearer opponent is the desk's policy and no rule, so here all count as having waited for ever.
  const patient = (unit: Unit): Unit => ({ ...unit, waitedMs: Number.MAX_SAFE_INTEGER });
  const isUnfit = (unit: Unit): boolean =>
    Math.abs(unit.rating - ownUnit.rating) > window || costOf(rules, patient(ownUnit), patient(unit)) === Infinity;
  const unfit = units.filter((unit) => unit !== ownUnit && isUnfit(unit));
  return unfit.length > 0 ? unfit.flatMap((unit) => unit.tickets.map(({ peer }) => peer)) : undefined;
}

function isSeatedRightly(
  rules: Rulebook,
  tickets: readonly Waiting[],
  units: readonly Unit[],
  { teams, host }: Proposal,
): boolean {
  const openings = units.filter(({ vacancies }) => vacancies);
  const free = [...(openings[0]?.vacancies ?? teamSeats(rules))];
  for (const unit of units.filter(({ vacancies }) => !vacancies)) {
    const [team, ...others] = unit.tickets.map((ticket) => teams[tickets.indexOf(ticket)]!);
    if (others.some((other) => other !== team) || !((free[team!]! -= unit.tickets.length) >= 0)) return false;
  }
  if (free.length !== rules.teams || seatsOf(units) + openings.length !== tickets.length) return false;
  if (openings.length === 0) return tickets.length === rules.players;
  return rules.backfill && openings.length === 1 && tickets.length > 1 && tickets[host]!.opening !== undefined;
}
