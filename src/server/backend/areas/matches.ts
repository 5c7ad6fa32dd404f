// Ranked matches from their start to their players' reports. The hub seats the players itself, so none can be made up.
import type { StartedMatch } from '../../../hub/codes.js';
import { gameName } from '../../../social/api/fields.js';
import type { Api } from '../../../social/api/index.js';
import type { OutputOf } from '../../../social/api/operation.js';
import { denseRanks, MAX_JUDGED_REPLAY_BYTES } from '../../../social/outcome.js';
import type { Call, Handlers, Work } from '../context.js';
import type { SeatRow } from '../database/tables.js';
import { agreementIn } from '../judge/rulings.js';
import { found, Refusal } from '../refusal.js';
import { boutStarted } from './bouts.js';
import { accountOfDevice } from './people.js';
import { openLadder } from './ratings.js';
import { type Case, caseOf, rollPatienceMs, settle, verdictOf } from './verdicts.js';

/** However much its players say that they are still playing. */
const LONGEST_MATCH_MS = 6 * 3_600_000;

type Pending = OutputOf<Api['matches']['get']>;

export function isRanked({ terms }: StartedMatch): boolean {
  return terms.some(({ name, value }) => name === 'ranked' && value === 'true');
}

export async function registerMatch(work: Work, { id, code, terms, seats }: StartedMatch): Promise<void> {
  const { db, nowMs, backend } = work;
  const game = gameName.safeParse(terms.find(({ name }) => name === 'name')?.value).data;
  if (game === undefined || !backend.judge.accepts(game, terms)) return;
  const rows: SeatRow[] = [];
  for (const { seat, player } of seats) {
    const { id: account } = await accountOfDevice(work, player);
    rows.push({ match: id, seat, player, account, report: null, replay: null, calledAtMs: null, missedRoll: 0 });
  }
  const accounts = rows.map(({ account }) => account);
  if (rows.length < 2 || new Set(accounts).size < rows.length || !(await openLadder(work, game))) return;
  await db
    .insertInto('matches')
    .values({ id, game, state: 'open', startedAtMs: nowMs, dueAtMs: nowMs + LONGEST_MATCH_MS, verdict: '[]' })
    .execute();
  await db.insertInto('seats').values(rows).execute();
  await boutStarted(work, { id, code, game, accounts });
}

export const matches: Handlers<Api['matches']> = {
  get: (call, { match }) => hear(call, match, () => Promise.resolve()),

  playOn: (call, { match, isStalled }) =>
    hear(call, match, async (open, own) => {
      if (own.report !== null) return;
      await postpone(call, open);
      if (!isStalled) return;
      const others = call.db.updateTable('seats').where('match', '=', match).where('seat', '!=', own.seat);
      // Whoever has reported may go, or a loser would need only to call the roll until the winner had gone.
      await others
        .where('report', 'is', null)
        .where('calledAtMs', 'is', null)
        .set({ calledAtMs: call.nowMs })
        .execute();
      call.tell(
        open.seats.flatMap((seat) => (seat === own ? [] : seat.account)),
        'verdict',
        verdictOf(open.match),
      );
    }),

  report: (call, { match, outcome }) =>
    hear(call, match, async (open, own) => {
      if (own.report !== null) return;
      if (outcome && (outcome.places.length !== open.seats.length || outcome.teams.length !== open.seats.length)) {
        throw new Refusal(
          'bad-request',
          `outcome must have a place and a team for each of ${open.seats.length} seats.`,
          'outcome',
        );
      }
      const dense = (numbers: number[]): number[] => denseRanks(numbers.map((number) => [number]));
      await amend(call, own, {
        report: JSON.stringify(outcome ? { places: dense(outcome.places), teams: dense(outcome.teams) } : null),
      });
      const agreement = agreementIn(open.seats);
      if (agreement) await settle(call, open, agreement);
      else await postpone(call, open);
    }),

  testify: (call, { match, replay }) =>
    hear(call, match, async (open, own) => {
      const bytes = Buffer.from(replay, 'base64');
      if (bytes.length > MAX_JUDGED_REPLAY_BYTES)
        throw new Refusal('too-large', `replay is over ${MAX_JUDGED_REPLAY_BYTES} bytes.`, 'replay');
      if (own.report === null) throw new Refusal('conflict', 'Report the result first.');
      if (!owesReplay(call, open, own)) return;
      await amend(call, own, { replay: bytes });
      await postpone(call, open);
    }),
};

/** Every request of a player answers the roll call. `act` runs only while the match is open. */
async function hear(call: Call, id: string, act: (open: Case, own: SeatRow) => Promise<void>): Promise<Pending> {
  const heard = await caseOf(call, id);
  const own = found(
    heard?.seats.find(({ player }) => player === call.player),
    'such ranked match of yours',
    'match',
  );
  if (own.calledAtMs !== null) {
    await amend(call, own, {
      calledAtMs: null,
      missedRoll: Number(call.nowMs - own.calledAtMs > rollPatienceMs(call.backend)),
    });
  }
  if (heard!.match.state === 'open') await act(heard!, own);
  const wantsReplay = heard!.match.state === 'open' && owesReplay(call, heard!, own);
  return { ...verdictOf(heard!.match), wantsReplay, patienceMs: call.backend.settings.patience.reportMs };
}

function owesReplay({ backend }: Work, { match }: Case, { report, replay }: SeatRow): boolean {
  return backend.judge.knows(match.game) && report !== null && report !== 'null' && replay === null;
}

async function amend({ db }: Work, seat: SeatRow, change: Partial<SeatRow>): Promise<void> {
  await db.updateTable('seats').set(change).where('match', '=', seat.match).where('seat', '=', seat.seat).execute();
  Object.assign(seat, change);
}

/** The verdict is due at once when there is nothing left to wait for. */
async function postpone(work: Work, open: Case): Promise<void> {
  const isComplete = open.seats.every((seat) => seat.report !== null && !owesReplay(work, open, seat));
  const waitMs = isComplete ? 0 : work.backend.settings.patience.reportMs;
  const dueAtMs = Math.min(work.nowMs + waitMs, open.match.startedAtMs + LONGEST_MATCH_MS);
  await work.db.updateTable('matches').set({ dueAtMs }).where('id', '=', open.match.id).execute();
}
