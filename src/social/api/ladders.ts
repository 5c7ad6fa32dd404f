// The routes of ladders, ranked matches and reputation.
import { z } from 'zod';
import { MAX_JUDGED_REPLAY_BYTES } from '../outcome.js';
import { byAccount, gameName, hex, id, limit, nothing, Person, text, timeMs } from './fields.js';
import { operation } from './operation.js';

export const Standing = Person.extend({
  /** Equal ratings share a rank. */
  rank: z.int(),
  rating: z.int(),
  wins: z.int(),
  losses: z.int(),
  draws: z.int(),
});
export type Standing = z.output<typeof Standing>;

export const Season = z.object({ number: z.int(), startedAtMs: timeMs, endedAtMs: timeMs.nullable() });

/** Without `season`, the current one. */
const ladder = { game: gameName, season: z.int().min(1).optional() };

export const ladders = {
  seasons: operation('anyone', "A ladder's seasons, newest first", z.strictObject({ game: gameName }), z.array(Season)),
  page: operation(
    'anyone',
    'The leaderboard from the top, or after the last entry of the page before',
    z.strictObject({ ...ladder, limit, after: z.object({ rating: z.int(), id }).optional() }),
    z.array(Standing),
  ),
  aroundMe: operation(
    'player',
    'The caller with `reach` entries on each side. Empty until the caller has played',
    z.strictObject({ ...ladder, reach: z.int().min(0).max(50).default(5) }),
    z.array(Standing),
  ),
};

export const matchId = hex(8);
const seatNumbers = z.array(z.int().min(0).max(15)).max(16);

export const Verdict = z.object({
  match: matchId,
  /** A 'void' match changes no rating. */
  state: z.enum(['open', 'agreed', 'judged', 'void']),
  /** Once it is decided. Place 0 is the best. */
  seats: z.array(z.object({ seat: z.int(), account: id, place: z.int(), rating: z.int(), change: z.int() })),
});
export type Verdict = z.output<typeof Verdict>;

const byMatch = z.strictObject({ match: matchId });
const Pending = Verdict.extend({ wantsReplay: z.boolean(), patienceMs: z.int() });

export const matches = {
  get: operation('player', 'How a ranked match stands, for its players', byMatch, Pending),
  report: operation(
    'player',
    "The caller's word on the result, by seat. Without `outcome`, the caller has left. Only the first report counts",
    byMatch.extend({ outcome: z.strictObject({ places: seatNumbers, teams: seatNumbers }).optional() }),
    Pending,
  ),
  playOn: operation(
    'player',
    'Says that the caller is still playing, which puts the verdict off. With `isStalled`, the hub calls the roll',
    byMatch.extend({ isStalled: z.boolean().default(false) }),
    Pending,
  ),
  testify: operation(
    'player',
    'Hands in the signed replay, for the hub to judge',
    byMatch.extend({ replay: z.base64() }),
    Pending,
    2 * MAX_JUDGED_REPLAY_BYTES,
  ),
};

export const reputation = {
  get: operation('player', "An account's reputation, from 0 to 100", byAccount, z.object({ reputation: z.int() })),
  report: operation(
    'member',
    'Reports another to the operator. One report of each account is open at a time',
    byAccount.extend({ reason: z.enum(['cheating', 'abuse', 'other']), note: text(500).default('') }),
    nothing,
  ),
  prove: operation(
    'player',
    'Hands in a proof from `findCheating`',
    z.strictObject({ proof: z.base64() }),
    nothing,
    256 * 1024,
  ),
};
