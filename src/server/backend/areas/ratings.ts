// Ratings, by OpenSkill, and the seasons that they belong to.
import type { Outcome } from '../../../social/outcome.js';
import { countOf, newId, type Work } from '../context.js';
import type { StandingRow, Tables } from '../database/tables.js';

/** Where any game may have a ladder, only this many get one. */
const MAX_LADDERS = 256;
const NEWCOMER = { mu: 25, sigma: 25 / 3 };
/** A new season keeps a player's skill, but is less sure of it. */
const LEAST_FIRST_SIGMA = 6;

export type SeasonRow = Tables['seasons'];
type Skill = Pick<StandingRow, 'mu' | 'sigma'>;

/** What the player is very likely to be at least. A newcomer has 1,000. */
function ratingOf({ mu, sigma }: Skill): number {
  return Math.round(1000 + 40 * (mu - 3 * sigma));
}

/** Without `number`, the current one. */
export function findSeason({ db }: Work, game: string, number?: number): Promise<SeasonRow | undefined> {
  const seasons = db.selectFrom('seasons').selectAll().where('game', '=', game);
  return (
    number === undefined ? seasons.orderBy('number', 'desc').limit(1) : seasons.where('number', '=', number)
  ).executeTakeFirst();
}

export async function startSeason(work: Work, game: string): Promise<SeasonRow> {
  const { db, nowMs } = work;
  const last = await findSeason(work, game);
  if (last) await db.updateTable('seasons').set({ endedAtMs: nowMs }).where('id', '=', last.id).execute();
  const season = { id: newId(), game, number: (last?.number ?? 0) + 1, startedAtMs: nowMs, endedAtMs: null };
  await db.insertInto('seasons').values(season).execute();
  return season;
}

/** Resolves to whether the game has a ladder now. */
export async function openLadder(work: Work, game: string): Promise<boolean> {
  if (await findSeason(work, game)) return true;
  const hasRoom =
    work.backend.judge.knows(game) ||
    (await countOf(work.db.selectFrom('seasons').where('number', '=', 1))) < MAX_LADDERS;
  if (hasRoom) await startSeason(work, game);
  return hasRoom;
}

/** In the current season, where a player who has yet to play has no games. */
async function standingOf({ db }: Work, { id: season, game }: SeasonRow, account: string): Promise<StandingRow> {
  const latest = await db
    .selectFrom('standings')
    .innerJoin('seasons', 'seasons.id', 'standings.season')
    .selectAll('standings')
    .where('account', '=', account)
    .where('game', '=', game)
    .orderBy('number', 'desc')
    .limit(1)
    .executeTakeFirst();
  if (latest?.season === season) return latest;
  const skill = latest ? { mu: latest.mu, sigma: Math.max(latest.sigma, LEAST_FIRST_SIGMA) } : NEWCOMER;
  return { season, account, ...skill, rating: ratingOf(skill), wins: 0, losses: 0, draws: 0 };
}

export async function ratingIn(work: Work, game: string, account: string | undefined): Promise<number> {
  const season = await findSeason(work, game);
  return season && account !== undefined ? (await standingOf(work, season, account)).rating : ratingOf(NEWCOMER);
}

export interface Rated {
  readonly rating: number;
  readonly change: number;
  readonly hasWon: boolean;
}

/** `accounts` are by seat, as the outcome is. */
export async function rateMatch(
  work: Work,
  game: string,
  accounts: readonly string[],
  { places, teams }: Outcome,
): Promise<Rated[]> {
  // Loaded on first use, since it brings all of Ramda.
  const { rate } = await import('openskill');
  const season = (await findSeason(work, game))!;
  const before: StandingRow[] = [];
  for (const account of accounts) before.push(await standingOf(work, season, account));
  const sides = [...new Set(teams)].map((team) => [...accounts.keys()].filter((seat) => teams[seat] === team));
  const rank = sides.map((seats) => Math.min(...seats.map((seat) => places[seat]!)));
  const skills = rate(
    sides.map((seats) => seats.map((seat) => ({ mu: before[seat]!.mu, sigma: before[seat]!.sigma }))),
    { rank },
  );

  const isDraw = new Set(rank).size === 1;
  const rated: Rated[] = [];
  for (const [side, seats] of sides.entries()) {
    const tally = isDraw ? 'draws' : rank[side] === Math.min(...rank) ? 'wins' : 'losses';
    for (const [place, seat] of seats.entries()) {
      const [old, { mu, sigma }] = [before[seat]!, skills[side]![place]!];
      const rating = ratingOf({ mu, sigma });
      await replaceStanding(work, old, { ...old, mu, sigma, rating, [tally]: old[tally] + 1 });
      rated[seat] = { rating, change: rating - old.rating, hasWon: tally === 'wins' };
    }
  }
  return rated;
}

async function replaceStanding({ db }: Work, old: StandingRow, standing: StandingRow): Promise<void> {
  const count = ({ season, rating }: StandingRow, players: number): Promise<unknown> =>
    db
      .insertInto('ratingCounts')
      .values({ season, rating, players })
      .onConflict((conflict) =>
        conflict
          .columns(['season', 'rating'])
          .doUpdateSet((eb) => ({ players: eb('ratingCounts.players', '+', players) })),
      )
      .execute();
  if (old.wins + old.losses + old.draws > 0) await count(old, -1);
  await count(standing, 1);
  const insert = db.insertInto('standings').values(standing);
  await insert.onConflict((conflict) => conflict.columns(['account', 'season']).doUpdateSet(standing)).execute();
}
