// The routes of tournaments.
import { z } from 'zod';
import { DAY_MS } from '../../base/time.js';
import { gameName, id, limit, line, nothing, Person, timeMs } from './fields.js';
import { operation } from './operation.js';

const format = z.enum(['single-elimination', 'double-elimination', 'round-robin']);

export const TournamentListing = z.object({
  id,
  name: z.string(),
  game: z.string(),
  format,
  state: z.enum(['open', 'running', 'finished']),
  /** Null for the operator. */
  organizer: id.nullable(),
  capacity: z.int(),
  size: z.int(),
});
export type TournamentListing = z.output<typeof TournamentListing>;

export const Bout = z.object({
  number: z.int(),
  bracket: z.enum(['winners', 'losers', 'final', 'group']),
  round: z.int(),
  state: z.enum(['waiting', 'ready', 'played', 'forfeited', 'bye']),
  /** Null where the player is not known yet, or there is a bye. */
  players: z.array(id.nullable()),
  /** Null also after a draw. */
  winner: id.nullable(),
  /** When a player who has not checked in forfeits. */
  dueAtMs: timeMs.nullable(),
});
export type Bout = z.output<typeof Bout>;

export const Tournament = TournamentListing.extend({
  /** Each has a rank, from 1, when it is finished. */
  entrants: z.array(Person.extend({ rank: z.int().nullable() })),
  bouts: z.array(Bout),
});
export type Tournament = z.output<typeof Tournament>;

export const byTournament = z.strictObject({ tournament: id });
export const tournamentTerms = z.strictObject({
  name: line(48),
  game: gameName,
  format,
  capacity: z.int().min(2).max(128).default(16),
  noShowMs: z
    .int()
    .min(100)
    .max(7 * DAY_MS)
    .default(300_000),
});
export const decision = byTournament.extend({ bout: z.int().min(0).max(1_000_000), winner: id });

export const tournaments = {
  list: operation(
    'anyone',
    'Tournaments, newest first',
    z.strictObject({ game: gameName.optional(), limit }),
    z.array(TournamentListing),
  ),
  get: operation('anyone', 'A tournament and its bracket', byTournament, Tournament),
  create: operation(
    'member',
    'Opens a tournament of duels, with the caller as its organizer',
    tournamentTerms,
    Tournament,
  ),
  join: operation('player', 'Enters before the start', byTournament, Tournament),
  leave: operation('player', 'Withdraws before the start', byTournament, Tournament),
  start: operation(
    'member',
    'For the organizer. Seeds go by rating, and the best get the byes',
    byTournament,
    Tournament,
  ),
  checkIn: operation(
    'player',
    "Shows up for the caller's next bout, and gives what to pass to `joinMatch`",
    byTournament,
    z.object({ code: z.string(), minPlayers: z.literal(2), ranked: z.literal(true) }),
  ),
  decide: operation('member', 'For the organizer: decides a bout that is ready', decision, Tournament),
  cancel: operation('member', 'For the organizer: removes a tournament', byTournament, nothing),
};
