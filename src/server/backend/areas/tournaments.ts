// Tournaments of duels, as their organizers and entrants deal with them.
import type { Api } from '../../../social/api/index.js';
import type { CheckedInputOf } from '../../../social/api/operation.js';
import type { Tournament, TournamentListing } from '../../../social/api/tournaments.js';
import { type Call, countOf, DONE, type Handlers, newId, type Work } from '../context.js';
import type { TournamentRow } from '../database/tables.js';
import { checkRoom, found, Refusal } from '../refusal.js';
import { advance, closeBout, entrantsOf, tournamentRowOf } from './bouts.js';
import { boutsIn, drawBracket } from './bracket.js';
import { personOf } from './people.js';
import { ratingIn } from './ratings.js';

const MAX_UNFINISHED_PER_ORGANIZER = 3;
/** Each plays all others. */
const MAX_ROUND_ROBIN = 32;

type Input<Verb extends keyof Api['tournaments']> = CheckedInputOf<Api['tournaments'][Verb]>;

export const tournaments: Handlers<Api['tournaments']> = {
  async list({ db }, { game, limit }): Promise<TournamentListing[]> {
    const rows = await db
      .selectFrom('tournaments')
      .select(['id', 'name', 'game', 'format', 'state', 'organiser as organizer', 'capacity'])
      .select((eb) =>
        eb
          .selectFrom('entrants')
          .select(eb.fn.countAll<number>().as('size'))
          .whereRef('tournament', '=', 'tournaments.id')
          .as('size'),
      )
      .$if(game !== undefined, (query) => query.where('game', '=', game!))
      .orderBy('createdAtMs', 'desc')
      .limit(limit)
      .execute();
    return rows.map((row) => ({ ...row, size: row.size! }));
  },

  get: (work, { tournament }) => tournamentOf(work, tournament),

  async create(call, terms) {
    const own = call.db.selectFrom('tournaments').where('organiser', '=', call.me.id).where('state', '!=', 'finished');
    checkRoom(await countOf(own), MAX_UNFINISHED_PER_ORGANIZER, 'unfinished tournaments of one organizer');
    return createTournament(call, terms, call.me.id);
  },

  async join(call, { tournament }) {
    const { capacity } = await unstarted(call, tournament);
    const entrants = await entrantsOf(call, tournament);
    if (!entrants.includes(call.me.id)) {
      checkRoom(entrants.length, capacity, 'entrants in that tournament');
      await call.db.insertInto('entrants').values({ tournament, account: call.me.id, rank: null }).execute();
    }
    return changed(call, tournament);
  },

  async leave(call, { tournament }) {
    await unstarted(call, tournament);
    await call.db
      .deleteFrom('entrants')
      .where('tournament', '=', tournament)
      .where('account', '=', call.me.id)
      .execute();
    return changed(call, tournament);
  },

  start: async (call, input) => startTournament(await asOrganizer(call, input), input),
  decide: async (call, input) => decideBout(await asOrganizer(call, input), input),
  cancel: async (call, input) => cancelTournament(await asOrganizer(call, input), input),

  async checkIn({ db, me }, { tournament }) {
    const own = db.selectFrom('bouts').selectAll().where('tournament', '=', tournament);
    const bout = await own.where((eb) => eb.or([eb('first', '=', me.id), eb('second', '=', me.id)])).executeTakeFirst();
    const { code, present } = found(bout, 'bout of yours that is ready', 'tournament');
    await db
      .updateTable('bouts')
      .set({ present: present ?? me.id })
      .where('code', '=', code)
      .execute();
    return { code, minPlayers: 2, ranked: true };
  },
};

export async function createTournament(
  work: Work,
  terms: Input<'create'>,
  organizer: string | null = null,
): Promise<Tournament> {
  const { judge, settings } = work.backend;
  if (settings.games && !judge.knows(terms.game))
    throw new Refusal('not-found', 'That game has no ladder on this hub.', 'game');
  if (terms.format === 'round-robin' && terms.capacity > MAX_ROUND_ROBIN) {
    throw new Refusal('bad-request', `capacity is at most ${MAX_ROUND_ROBIN} for a round robin.`, 'capacity');
  }
  const id = newId();
  await work.db
    .insertInto('tournaments')
    .values({ id, ...terms, organiser: organizer, state: 'open', bracket: null, createdAtMs: work.nowMs })
    .execute();
  return tournamentOf(work, id);
}

export async function startTournament(work: Work, { tournament }: Input<'start'>): Promise<Tournament> {
  const row = await unstarted(work, tournament);
  const seeds: { account: string; rating: number }[] = [];
  for (const account of await entrantsOf(work, tournament))
    seeds.push({ account, rating: await ratingIn(work, row.game, account) });
  if (seeds.length < 2) throw new Refusal('conflict', 'A tournament needs at least two entrants.');
  await advance(
    work,
    row,
    await drawBracket(
      row.format,
      seeds.sort((a, b) => b.rating - a.rating).map(({ account }) => account),
    ),
  );
  return tournamentOf(work, tournament);
}

export async function decideBout(
  work: Work,
  { tournament, bout: number, winner }: Input<'decide'>,
): Promise<Tournament> {
  const open = work.db
    .selectFrom('bouts')
    .selectAll()
    .where('tournament', '=', tournament)
    .where('number', '=', number);
  const bout = found(await open.executeTakeFirst(), 'such bout that is ready', 'bout');
  if (winner !== bout.first && winner !== bout.second)
    throw new Refusal('bad-request', "winner must be one of the bout's players.", 'winner');
  await closeBout(work, bout, { winner });
  return tournamentOf(work, tournament);
}

export async function cancelTournament(work: Work, { tournament }: Input<'cancel'>): Promise<typeof DONE> {
  await tournamentRowOf(work, tournament);
  work.tell(await entrantsOf(work, tournament), 'tournament', { tournament });
  for (const table of ['bouts', 'entrants'] as const)
    await work.db.deleteFrom(table).where('tournament', '=', tournament).execute();
  await work.db.deleteFrom('tournaments').where('id', '=', tournament).execute();
  return DONE;
}

async function tournamentOf(work: Work, id: string): Promise<Tournament> {
  const { db } = work;
  const row = await tournamentRowOf(work, id);
  const joined = db.selectFrom('entrants').innerJoin('accounts', 'accounts.id', 'entrants.account');
  const entrants = await joined
    .select(['id', 'name', 'rank'])
    .where('tournament', '=', id)
    .orderBy('rank')
    .orderBy('id')
    .execute();
  const open = await db.selectFrom('bouts').select(['number', 'dueAtMs']).where('tournament', '=', id).execute();
  const bouts = (row.bracket === null ? [] : boutsIn(row.bracket)).map((bout) => {
    const dueAtMs = open.find(({ number }) => number === bout.number)?.dueAtMs ?? null;
    return { ...bout, dueAtMs, state: bout.state === 'ready' && dueAtMs === null ? ('waiting' as const) : bout.state };
  });
  return {
    ...row,
    organizer: row.organiser,
    size: entrants.length,
    entrants: entrants.map((entrant) => ({ ...personOf(entrant), rank: entrant.rank })),
    bouts,
  };
}

async function unstarted(work: Work, id: string): Promise<TournamentRow> {
  const row = await tournamentRowOf(work, id);
  if (row.state !== 'open') throw new Refusal('conflict', 'That tournament has started.', 'tournament');
  return row;
}

async function asOrganizer(call: Call, { tournament }: Input<'get'>): Promise<Call> {
  if ((await tournamentRowOf(call, tournament)).organiser !== call.me.id)
    throw new Refusal('forbidden', "That is for the tournament's organizer.");
  return call;
}

async function changed(work: Work, id: string): Promise<Tournament> {
  const tournament = await tournamentOf(work, id);
  work.tell(
    [...new Set([...tournament.entrants.map((entrant) => entrant.id), tournament.organizer ?? []].flat())],
    'tournament',
    { tournament: id },
  );
  return tournament;
}
