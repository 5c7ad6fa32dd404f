// What matches are made of: waiting tickets, gathered into units that cannot be split.
import type { PeerId } from '../../wire/certificate.js';
import type { Card, Finding, Ticket } from '../protocol.js';

export interface Waiting extends Card {
  readonly avoid: readonly string[];
  readonly findings: ReadonlyMap<PeerId, Finding>;
}

/** One seeker, a whole party, or the opening of a running match. */
export interface Unit {
  readonly tickets: readonly Waiting[];
  /** The mean. */
  readonly rating: number;
  /** Since its last member came. */
  readonly waitedMs: number;
  /** An opening's free seats, for each team. */
  readonly vacancies: readonly number[] | undefined;
}

export function waitingOf({ peer, player }: Pick<Card, 'peer' | 'player'>, ticket: Ticket): Waiting {
  const { id, waitedMs, rating, coordinate, attributes, traits, party, opening, avoid } = ticket;
  const findings = new Map(ticket.findings.map((finding) => [finding.peer, finding]));
  return { peer, player, id, waitedMs, rating, coordinate, attributes, traits, party, opening, avoid, findings };
}

/** A party counts only when all of its members are there, and name the same party. */
export function unitsOf(tickets: readonly Waiting[]): Unit[] {
  const units: Unit[] = [];
  const parties = new Map<string, Waiting[]>();
  for (const ticket of tickets) {
    if (ticket.party.length === 0 || ticket.opening) units.push(unitOf([ticket]));
    else if (ticket.party.includes(ticket.peer)) {
      const name = ticket.party.join();
      const present = [...(parties.get(name) ?? []), ticket];
      parties.set(name, present);
      if (present.length === ticket.party.length) units.push(unitOf(present));
    }
  }
  return units;
}

export function unitOf(tickets: readonly Waiting[]): Unit {
  let ratings = 0;
  let waitedMs = Infinity;
  for (const ticket of tickets) {
    ratings += ticket.rating;
    waitedMs = Math.min(waitedMs, ticket.waitedMs);
  }
  return { tickets, rating: ratings / tickets.length, waitedMs, vacancies: tickets[0]!.opening?.vacancies };
}

export function seatsOf(units: readonly Unit[]): number {
  return units.reduce((seats, { tickets, vacancies }) => seats + (vacancies ? 0 : tickets.length), 0);
}
