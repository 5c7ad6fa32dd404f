// Deciding ranked matches, and all that follows from a result: ratings, rewards, reputation and brackets.
import { DAY_MS } from '../../../base/time.js';
import type { Verdict } from '../../../social/api/ladders.js';
import { type Backend, type Work } from '../context.js';
import type { MatchRow, SeatRow } from '../database/tables.js';
import { type Ruling, ruleOnReplays, ruleOnWords } from '../judge/rulings.js';
import { boutEnded } from './bouts.js';
import { HOUSE, transfer } from './ledger.js';
import { rateMatch } from './ratings.js';
import { recordIncident } from './reputation.js';

/** Two friends who take turns at losing gain no more than this. */
const REWARDED_WINS_A_DAY = 10;

export interface Case {
  readonly match: MatchRow;
  /** In ascending order. */
  readonly seats: readonly SeatRow[];
}

export async function caseOf({ db }: Work, id: string): Promise<Case | undefined> {
  const match = await db.selectFrom('matches').selectAll().where('id', '=', id).executeTakeFirst();
  return (
    match && {
      match,
      seats: await db.selectFrom('seats').selectAll().where('match', '=', id).orderBy('seat').execute(),
    }
  );
}

export function verdictOf({ id, state, verdict }: MatchRow): Verdict {
  return { match: id, state, seats: JSON.parse(verdict) as Verdict['seats'] };
}

/** Less than a ranked match waits for a silent player, so whoever was cut off for that long has missed the roll. */
export function rollPatienceMs({ settings }: Backend): number {
  return Math.min(5000, settings.patience.reportMs / 2);
}

/** Judging takes long, so it runs outside any transaction, and its ruling counts only if the case is still as it was. */
export async function decideDueMatches(backend: Backend): Promise<void> {
  const due = await backend.transact(({ db, nowMs }) =>
    db.selectFrom('matches').select('id').where('dueAtMs', '<=', nowMs).orderBy('dueAtMs').limit(16).execute(),
  );
  const failures: unknown[] = [];
  for (const { id } of due) await decide(backend, id).catch((error: unknown) => void failures.push(error));
  // Only now, so that a match that cannot be decided does not hold up those behind it.
  if (failures.length > 0) throw failures[0];
}

async function decide(backend: Backend, id: string): Promise<void> {
  const { match, seats } = (await backend.transact((work) => caseOf(work, id)))!;
  if (match.dueAtMs === null || match.dueAtMs > Date.now()) return;
  const wasCutOff = ({ missedRoll, calledAtMs }: SeatRow): boolean =>
    missedRoll === 1 || (calledAtMs !== null && Date.now() - calledAtMs > rollPatienceMs(backend));
  const witnesses = seats.map((seat) => ({ ...seat, wasCutOff: wasCutOff(seat) }));
  const findings = backend.judge.knows(match.game) ? await backend.judge.examine(match, seats) : undefined;
  const ruling = findings ? ruleOnReplays(witnesses, findings) : ruleOnWords(witnesses);
  await backend.transact(async (work) => {
    const current = (await caseOf(work, id))!;
    if (current.match.dueAtMs === match.dueAtMs) await settle(work, current, ruling);
  });
}

/** A match is open only until this has run for it, which is why a result counts once. */
export async function settle(work: Work, { match, seats }: Case, { state, outcome, faults }: Ruling): Promise<void> {
  const accounts = seats.map(({ account }) => account);
  const rated = outcome ? await rateMatch(work, match.game, accounts, outcome) : [];
  const verdict = rated.map(({ rating, change }, at) => ({
    seat: seats[at]!.seat,
    account: accounts[at]!,
    place: outcome!.places[at]!,
    rating,
    change,
  }));
  const decided = { state, dueAtMs: null, verdict: JSON.stringify(verdict) };
  await work.db.updateTable('matches').set(decided).where('id', '=', match.id).execute();
  await work.db.updateTable('seats').set({ replay: null }).where('match', '=', match.id).execute();
  Object.assign(match, decided);
  for (const [at, account] of accounts.entries()) {
    const kind = faults[at];
    // A dispute that nobody can settle counts once for the same players, or one of them could ruin the others.
    const about = kind === 'split' ? accounts.toSorted().join('+') : match.id;
    if (kind) await recordIncident(work, { account, kind, about, note: `match ${match.id}` });
    if (rated[at]?.hasWon) await reward(work, account);
  }
  await boutEnded(work, match.id, outcome ? accounts.filter((_, at) => rated[at]!.hasWon) : undefined);
  work.tell(accounts, 'verdict', verdictOf(match));
}

async function reward(work: Work, account: string): Promise<void> {
  const goods = work.backend.settings.rewards.win;
  if (Object.keys(goods).length === 0) return;
  const keys = Array.from(
    { length: REWARDED_WINS_A_DAY },
    (_, win) => `win/${account}/${Math.floor(work.nowMs / DAY_MS)}/${win}`,
  );
  const key = keys[(await work.db.selectFrom('transfers').select('key').where('key', 'in', keys).execute()).length];
  if (key !== undefined)
    await transfer(work, {
      key,
      kind: 'reward',
      memo: 'a ranked win',
      moves: [{ from: HOUSE.mint, to: account, goods }],
    });
}
