// The operator's routes, which the admin page uses.
import { z } from 'zod';
import { Goods, period, Receipt } from './economy.js';
import {
  byAccount,
  gameName,
  id,
  idempotencyKey,
  limit,
  line,
  nothing,
  Person,
  playerId,
  text,
  timeMs,
} from './fields.js';
import { Season } from './ladders.js';
import { modId } from './mods.js';
import { operation } from './operation.js';
import { byTournament, decision, Tournament, tournamentTerms } from './tournaments.js';

const PlayerRecord = Person.extend({
  reputation: z.int(),
  createdAtMs: timeMs,
  bannedUntilMs: timeMs.nullable(),
  banReason: z.string(),
  devices: z.array(playerId),
});

const Report = z.object({
  id: z.string(),
  about: Person,
  from: Person.nullable(),
  kind: z.string(),
  note: z.string(),
  atMs: timeMs,
});

const Transfer = z.object({
  id,
  kind: z.string(),
  memo: z.string(),
  atMs: timeMs,
  postings: z.array(z.object({ holder: z.string(), asset: z.string(), amount: z.int() })),
});

export const admin = {
  stats: operation(
    'admin',
    'The figures of the hub that answers',
    nothing,
    z.object({
      peers: z.int(),
      codes: z.int(),
      relayedBytes: z.int(),
      requests: z.int(),
      dropped: z.int(),
      residentBytes: z.int(),
    }),
  ),
  players: operation(
    'admin',
    'Accounts, newest first. `search` is the start of a name, or the id of an account or a player',
    z.strictObject({ search: text(64).default(''), banned: z.boolean().default(false), limit }),
    z.array(PlayerRecord),
  ),
  ban: operation(
    'admin',
    'Shuts out all devices of an account and revokes their certificates, for good unless `forMs` is given',
    byAccount.extend({ reason: text(200).default(''), forMs: z.int().min(1).max(1e13).optional() }),
    nothing,
  ),
  unban: operation('admin', 'Lifts a ban', byAccount, nothing),
  reports: operation(
    'admin',
    'Reports and proofs that nobody has reviewed, oldest first',
    z.strictObject({ limit }),
    z.array(Report),
  ),
  review: operation(
    'admin',
    'Upholds or dismisses a report',
    z.strictObject({ report: text(200), upheld: z.boolean() }),
    nothing,
  ),
  issueKeys: operation(
    'admin',
    'Makes a batch of product keys. Only their hashes are kept, so this is the one time that they are shown',
    z.strictObject({ batch: line(64), count: z.int().min(1).max(5000) }),
    z.array(z.string()),
  ),
  batches: operation(
    'admin',
    'The batches of product keys',
    nothing,
    z.array(z.object({ batch: z.string(), issued: z.int(), redeemed: z.int() })),
  ),
  startSeason: operation(
    'admin',
    "Ends a ladder's season, and starts the next",
    z.strictObject({ game: gameName }),
    Season,
  ),
  createTournament: operation('admin', 'Opens a tournament', tournamentTerms, Tournament),
  startTournament: operation('admin', 'Starts any tournament', byTournament, Tournament),
  decideBout: operation('admin', 'Decides any bout that is ready', decision, Tournament),
  cancelTournament: operation('admin', 'Removes any tournament', byTournament, nothing),
  grant: operation(
    'admin',
    'Gives an account new goods',
    byAccount.extend({ goods: Goods, key: idempotencyKey, memo: text(200).default('') }),
    Receipt,
  ),
  transfers: operation(
    'admin',
    'The newest transfers',
    z.strictObject({ account: id.optional(), limit }),
    z.array(Transfer),
  ),
  audit: operation(
    'admin',
    'Checks that every transfer sums to zero, and that every balance is the sum of its postings',
    nothing,
    z.object({ transfers: z.int(), unbalancedTransfers: z.int(), wrongBalances: z.int() }),
  ),
  ledger: operation('admin', 'All postings', period, 'csv'),
  usage: operation('admin', 'Requests and relayed bytes, by day and player', period, 'csv'),
  removeMod: operation('admin', 'Removes one version of a mod', z.strictObject({ id: modId }), nothing),
};
