// A proposal as a game sees it.
import { sharedAttributes } from './forming/cost.js';
import type { Proposal, Rules } from './protocol.js';
import type { FoundMatch, Lineup } from './types.js';

/** Peers are listed team by team, and so are seated that way. */
export function lineupOf(rules: Rules, { cards, teams: teamOf, host }: Proposal): Lineup {
  const teams = Array.from({ length: rules.teams }, (_, team) =>
    cards.filter(({ opening }, index) => !opening && teamOf[index] === team).map(({ peer }) => peer),
  );
  const attributes = Object.fromEntries(
    [...(sharedAttributes(cards) ?? [])].map(([name, values]) => [name, values[0]!]),
  );
  return {
    peers: teams.flat(),
    teams,
    host: cards[host]!.peer,
    attributes,
    backfill: cards[host]!.opening !== undefined,
  };
}

/** Joining refuses options that it does not know, so the rest is there to be read but is not enumerable. */
export function foundMatchOf(rules: Rules, proposal: Proposal, key: string): FoundMatch {
  const lineup = lineupOf(rules, proposal);
  const code = proposal.cards[proposal.host]!.opening?.code ?? key.toUpperCase();
  const minPlayers = rules.players;
  // A list of peers would shut out those who come by backfill. The code cannot be guessed, and is invitation enough.
  const matchOptions = rules.backfill
    ? { code, minPlayers, lateJoin: true }
    : { code, minPlayers, peers: lineup.peers };
  const found = rules.plays === 'room' || lineup.backfill ? { code } : matchOptions;
  for (const [name, value] of Object.entries({ ...lineup, minPlayers })) {
    if (!(name in found)) Object.defineProperty(found, name, { value });
  }
  return found as FoundMatch;
}
