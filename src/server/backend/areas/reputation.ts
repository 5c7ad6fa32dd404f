// Reputation: 100, less what is held against an account, which fades with time.
import { DAY_MS } from '../../../base/time.js';
import { PlaymeshError } from '../../../base/errors.js';
import { nodeEd25519 } from '../../../platform/node/crypto.js';
import type { Api } from '../../../social/api/index.js';
import { checkProof } from '../../../sync/replay/cheating.js';
import { countOf, DONE, type Handlers, newId, type Work } from '../context.js';
import type { Incident } from '../database/tables.js';
import { checkRoom, found, Refusal } from '../refusal.js';
import { accountOf, findAccountOfDevice, otherAccountOf } from './people.js';

/** Below it, the hub's queues match a player only with others who are too. */
export const LEAST_GOOD_REPUTATION = 60;
const HALF_LIFE_MS = 30 * DAY_MS;
const WEIGHTS: Record<Incident, number> = {
  dismissed: 0,
  reported: 4,
  split: 5,
  abandoned: 10,
  upheld: 25,
  lied: 30,
  cheated: 100,
};
/** So that no number of false reports can harm a player before the operator has looked. */
const MOST_FOR_REPORTS = 20;
const MAX_OPEN_REPORTS = 20;

export async function reputationOf({ db, nowMs }: Work, account: string): Promise<number> {
  const incidents = await db
    .selectFrom('incidents')
    .select(['kind', 'atMs'])
    .where('account', '=', account)
    .orderBy('atMs', 'desc')
    .limit(1000)
    .execute();
  const weightOf = (areReports: boolean): number =>
    incidents
      .filter(({ kind }) => (kind === 'reported') === areReports)
      .reduce((sum, { kind, atMs }) => sum + WEIGHTS[kind] * 2 ** ((atMs - nowMs) / HALF_LIFE_MS), 0);
  return Math.max(0, Math.round(100 - weightOf(false) - Math.min(MOST_FOR_REPORTS, weightOf(true))));
}

/** An account has one incident of each kind `about` one thing, however often it is recorded. */
export async function recordIncident(
  { db, nowMs }: Work,
  {
    account,
    kind,
    about,
    reporter = null,
    note = `match ${about}`,
  }: { account: string; kind: Incident; about: string; reporter?: string | null; note?: string },
): Promise<void> {
  const isOpen = Number(kind === 'reported' || kind === 'cheated' || kind === 'lied');
  const insert = db
    .insertInto('incidents')
    .values({ id: `${kind}/${account}/${about}`, account, kind, reporter, note, isOpen, atMs: nowMs });
  await insert.onConflict((conflict) => conflict.doNothing()).execute();
}

export const reputation: Handlers<Api['reputation']> = {
  get: async (call, { account }) => ({ reputation: await reputationOf(call, (await accountOf(call, account)).id) }),

  async report(call, { account, reason, note }) {
    const { db, me } = call;
    await otherAccountOf(call, account);
    const open = db.selectFrom('incidents').where('reporter', '=', me.id).where('kind', '=', 'reported');
    if ((await countOf(open.where('account', '=', account))) > 0) return DONE;
    checkRoom(await countOf(open), MAX_OPEN_REPORTS, 'open reports by one player');
    await recordIncident(call, {
      account,
      kind: 'reported',
      about: newId(),
      reporter: me.id,
      note: note ? `${reason}: ${note}` : reason,
    });
    return DONE;
  },

  prove: {
    async inSteps(visit, { proof }) {
      await visit.checkCaller();
      const { player, match } = await checkProof(nodeEd25519, Buffer.from(proof, 'base64')).catch((error: unknown) => {
        throw error instanceof PlaymeshError
          ? new Refusal('bad-request', `proof does not hold. ${error.message}`, 'proof')
          : error;
      });
      return visit.transact(async (call) => {
        // The account that played, even if that device has signed out since.
        const seat = await call.db
          .selectFrom('seats')
          .select('account')
          .where('match', '=', match)
          .where('player', '=', player)
          .executeTakeFirst();
        const account =
          seat?.account ?? found(await findAccountOfDevice(call, player), 'account of that player here', 'proof').id;
        await recordIncident(call, { account, kind: 'cheated', about: match, reporter: call.me.id });
        return DONE;
      });
    },
  },
};
