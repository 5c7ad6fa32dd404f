// Running a tournament: opening bouts as their players come free, and taking results from matches and no-shows.
import { type Backend, newId, type Work } from '../context.js';
import type { BoutRow, TournamentRow } from '../database/tables.js';
import { found } from '../refusal.js';
import { boutsIn, ranksIn, recordBout } from './bracket.js';
import { findAccountOfDevice } from './people.js';

export async function tournamentRowOf({ db }: Work, id: string): Promise<TournamentRow> {
  return found(
    await db.selectFrom('tournaments').selectAll().where('id', '=', id).executeTakeFirst(),
    'such tournament',
    'tournament',
  );
}

export async function entrantsOf({ db }: Work, tournament: string): Promise<string[]> {
  return (await db.selectFrom('entrants').select('account').where('tournament', '=', tournament).execute()).map(
    ({ account }) => account,
  );
}

/** Stores the bracket, and opens each bout that is the next for both of its players. */
export async function advance(work: Work, { id: tournament, noShowMs }: TournamentRow, bracket: string): Promise<void> {
  const { db } = work;
  const ready = boutsIn(bracket).filter(({ state }) => state === 'ready');
  const open = await db.selectFrom('bouts').selectAll().where('tournament', '=', tournament).execute();
  const taken = new Set(open.flatMap(({ first, second }) => [first, second]));
  for (const { number, players } of ready) {
    const [first, second] = players as [string, string];
    const areFree = !taken.has(first) && !taken.has(second);
    taken.add(first).add(second);
    if (!areFree) continue;
    const dueAtMs = work.nowMs + noShowMs;
    await db
      .insertInto('bouts')
      .values({ code: `bout-${newId()}`, tournament, number, first, second, present: null, match: null, dueAtMs })
      .execute();
    work.tell([first, second], 'bout', { tournament, dueAtMs });
  }
  await db
    .updateTable('tournaments')
    .set({ bracket, state: ready.length > 0 ? 'running' : 'finished' })
    .where('id', '=', tournament)
    .execute();
  for (const { name, rank } of ready.length > 0 ? [] : await ranksIn(bracket)) {
    await db
      .updateTable('entrants')
      .set({ rank })
      .where('tournament', '=', tournament)
      .where('account', '=', name)
      .execute();
  }
  work.tell(await entrantsOf(work, tournament), 'tournament', { tournament });
}

export async function closeBout(
  work: Work,
  bout: BoutRow,
  result: { winner?: string; isForfeit?: boolean } | 'again',
): Promise<void> {
  const row = await tournamentRowOf(work, bout.tournament);
  await work.db.deleteFrom('bouts').where('code', '=', bout.code).execute();
  const isVoid = result === 'again' || (result.winner === undefined && row.format !== 'round-robin');
  await advance(
    work,
    row,
    isVoid ? row.bracket! : await recordBout(row.bracket!, bout.number, result.winner, result.isForfeit ?? false),
  );
}

/** The first ranked match of the two under the bout's code is the bout. */
export async function boutStarted(
  work: Work,
  match: { id: string; code: string; game: string; accounts: readonly string[] },
): Promise<void> {
  if (!/^bout-[0-9a-f]+$/.test(match.code)) return;
  const bout = await work.db
    .selectFrom('bouts')
    .selectAll()
    .where('code', '=', match.code)
    .where('match', 'is', null)
    .executeTakeFirst();
  if (!bout || [...match.accounts].sort().join() !== [bout.first, bout.second].sort().join()) return;
  if ((await tournamentRowOf(work, bout.tournament)).game !== match.game) return;
  await work.db.updateTable('bouts').set({ match: match.id }).where('code', '=', bout.code).execute();
}

/** `winners` is undefined for a match that was void, and empty for a draw. */
export async function boutEnded(work: Work, match: string, winners: readonly string[] | undefined): Promise<void> {
  const bout = await work.db.selectFrom('bouts').selectAll().where('match', '=', match).executeTakeFirst();
  if (bout) await closeBout(work, bout, winners ? { winner: winners[0] } : 'again');
}

/** Who gets a bout that has not begun in time. Checking in counts only if nobody is waiting to play it. */
async function readierOf(work: Work, { code, tournament, first, second, present }: BoutRow): Promise<string> {
  const [waiting] = work.backend.core.waitingUnder(code);
  const account = waiting && (await findAccountOfDevice(work, waiting.session.holder!.player))?.id;
  if (!waiting || (account !== first && account !== second)) return present ?? first;
  const { game } = await tournamentRowOf(work, tournament);
  const { terms, startsAt, invited, seatCount } = waiting.join;
  const states = (name: string, value: string): boolean =>
    terms.some((term) => term.name === name && term.value === value && term.stated);
  // One who waits under rules that keep the other out is the one who has not come.
  const isFair =
    states('name', game) && states('ranked', 'true') && startsAt === 2 && seatCount === 1 && invited.length === 0;
  return isFair && work.backend.judge.accepts(game, terms) ? account : account === first ? second : first;
}

export async function forfeitNoShows(backend: Backend): Promise<void> {
  const forfeitOne = async (work: Work): Promise<boolean> => {
    const bout = await work.db
      .selectFrom('bouts')
      .selectAll()
      .where('match', 'is', null)
      .where('dueAtMs', '<=', work.nowMs)
      .limit(1)
      .executeTakeFirst();
    if (bout) await closeBout(work, bout, { winner: await readierOf(work, bout), isForfeit: true });
    return bout !== undefined;
  };
  for (let left = 64; left > 0 && (await backend.transact(forfeitOne)); left--) await new Promise(setImmediate);
}
