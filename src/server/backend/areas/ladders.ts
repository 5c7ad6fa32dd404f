// Leaderboards. Every query walks an index from a known entry, so its cost does not grow with the ladder.
import type { Api } from '../../../social/api/index.js';
import type { Standing } from '../../../social/api/ladders.js';
import type { Handlers, Work } from '../context.js';
import type { StandingRow } from '../database/tables.js';
import { found } from '../refusal.js';
import { peopleOf } from './people.js';
import { findSeason } from './ratings.js';

export const ladders: Handlers<Api['ladders']> = {
  seasons: ({ db }, { game }) =>
    db.selectFrom('seasons').selectAll().where('game', '=', game).orderBy('number', 'desc').limit(1000).execute(),

  async page(work, { after, limit, ...ladder }) {
    const season = await seasonOf(work, ladder);
    if (season === undefined) return [];
    const { rating = Number.MAX_SAFE_INTEGER, id: account = '' } = after ?? {};
    return ranked(work, await walk(work, { season, rating, account }, 'desc', limit));
  },

  async aroundMe(call, { reach, ...ladder }) {
    const standings = call.db.selectFrom('standings').selectAll().where('account', '=', call.me.id);
    const own = await standings.where('season', '=', (await seasonOf(call, ladder)) ?? '').executeTakeFirst();
    if (!own) return [];
    return ranked(call, [
      ...(await walk(call, own, 'asc', reach)).reverse(),
      own,
      ...(await walk(call, own, 'desc', reach)),
    ]);
  },
};

/** Undefined for a game that nobody has played yet. */
async function seasonOf(work: Work, { game, season }: { game: string; season?: number }): Promise<string | undefined> {
  const row = await findSeason(work, game, season);
  return season === undefined ? row?.id : found(row, 'such season', 'season').id;
}

function walk(
  { db }: Work,
  from: Pick<StandingRow, 'season' | 'rating' | 'account'>,
  order: 'asc' | 'desc',
  limit: number,
): Promise<StandingRow[]> {
  return db
    .selectFrom('standings')
    .selectAll()
    .where('season', '=', from.season)
    .where((eb) =>
      eb(eb.refTuple('rating', 'account'), order === 'asc' ? '>' : '<', eb.tuple(from.rating, from.account)),
    )
    .orderBy('rating', order)
    .orderBy('account', order)
    .limit(limit)
    .execute();
}

/** `rows` are neighbours on the ladder, the best first. */
async function ranked(work: Work, rows: readonly StandingRow[]): Promise<Standing[]> {
  const [best] = rows;
  if (!best) return [];
  const counts = work.db.selectFrom('ratingCounts').where('season', '=', best.season);
  const above = await counts
    .select((eb) => eb.fn.sum<number | null>('players').as('sum'))
    .where('rating', '>', best.rating)
    .executeTakeFirstOrThrow();
  const among = await counts
    .selectAll()
    .where('rating', '<=', best.rating)
    .where('rating', '>', rows.at(-1)!.rating)
    .execute();
  const personFor = await peopleOf(
    work,
    rows.map(({ account }) => account),
  );
  return rows.map(({ account, rating, wins, losses, draws }) => {
    const better = among.reduce((sum, count) => sum + (count.rating > rating ? count.players : 0), above.sum ?? 0);
    return { ...personFor(account), rank: better + 1, rating, wins, losses, draws };
  });
}
