// Friends, presence and blocking. A friendship is a row in each direction, and a request or a block is one.
import type { Friend } from '../../../social/api/friends.js';
import type { Api } from '../../../social/api/index.js';
import { type Call, countOf, DONE, type Handlers, type Work } from '../context.js';
import type { AccountRow, Tables } from '../database/tables.js';
import { checkRoom, Refusal } from '../refusal.js';
import { accountTopic } from '../topics.js';
import { accountOf, approach, otherAccountOf, personOf } from './people.js';

const MAX_RELATIONS = 1000;
const MAX_INCOMING = 200;

type Kind = Tables['relations']['kind'];
type Profile = Pick<AccountRow, 'id' | 'name' | 'status'>;

export const friends: Handlers<Api['friends']> = {
  async list(call) {
    const { db, me } = call;
    const related = (from: 'account' | 'other', to: 'account' | 'other'): Promise<(Profile & { kind: Kind })[]> =>
      db
        .selectFrom('relations')
        .innerJoin('accounts', 'accounts.id', `relations.${to}`)
        .select(['id', 'name', 'status', 'kind'])
        .where(from, '=', me.id)
        .orderBy('nameKey')
        .execute();
    const [own, theirs] = [await related('account', 'other'), await related('other', 'account')];
    const those = (rows: typeof own, kind: Kind): Profile[] => rows.filter((row) => row.kind === kind);
    return {
      friends: await withPresence(call, those(own, 'friend')),
      incoming: those(theirs, 'asked').map(personOf),
      outgoing: those(own, 'asked').map(personOf),
      blocked: those(own, 'blocked').map(personOf),
    };
  },

  async request(call, { account }) {
    await approach(call, account, { needsName: true });
    const own = await kindOf(call, call.me.id, account);
    if (own === 'blocked')
      throw new Refusal('conflict', 'You have blocked that player. Unblock them first.', 'account');
    if (own) return DONE;
    if (await kindOf(call, account, call.me.id)) return befriend(call, account);
    const incoming = call.db.selectFrom('relations').where('other', '=', account).where('kind', '=', 'asked');
    checkRoom(await countOf(incoming), MAX_INCOMING, 'open requests to one player');
    await relate(call, call.me.id, account, 'asked');
    return changed(call, account);
  },

  async accept(call, { account }) {
    const theirs = await kindOf(call, account, call.me.id);
    if (theirs !== 'asked' && theirs !== 'friend')
      throw new Refusal('not-found', 'That player has not asked.', 'account');
    return befriend(call, account);
  },

  remove: part,

  async block(call, { account }) {
    await otherAccountOf(call, account);
    await part(call, { account });
    await relate(call, call.me.id, account, 'blocked');
    await call.db.deleteFrom('invitations').where('account', '=', call.me.id).where('inviter', '=', account).execute();
    const offers = call.db.updateTable('trades').where('proposer', '=', account).where('partner', '=', call.me.id);
    await offers.where('state', '=', 'open').set({ state: 'cancelled' }).execute();
    return DONE;
  },

  async unblock({ db, me }, { account }) {
    await db
      .deleteFrom('relations')
      .where('account', '=', me.id)
      .where('other', '=', account)
      .where('kind', '=', 'blocked')
      .execute();
    return DONE;
  },

  async setStatus(call, { status }) {
    await call.db.updateTable('accounts').set({ status }).where('id', '=', call.me.id).execute();
    await spreadPresence(call, call.me.id);
    return DONE;
  },
};

/** Tells an account's friends how it stands now. */
export async function spreadPresence(work: Work, account: string): Promise<void> {
  const rows = await work.db
    .selectFrom('relations')
    .select('other')
    .where('account', '=', account)
    .where('kind', '=', 'friend')
    .execute();
  if (rows.length === 0) return;
  const [friend] = await withPresence(work, [await accountOf(work, account)]);
  work.tell(
    rows.map(({ other }) => other),
    'presence',
    friend!,
  );
}

async function withPresence({ backend }: Work, profiles: readonly Profile[]): Promise<Friend[]> {
  const online = await backend.bus.areHeard(profiles.map(({ id }) => accountTopic(id)));
  return profiles.map((profile, place) => ({
    ...personOf(profile),
    status: profile.status,
    online: online?.[place] ?? false,
  }));
}

async function kindOf({ db }: Work, account: string, other: string): Promise<Kind | undefined> {
  return (
    await db
      .selectFrom('relations')
      .select('kind')
      .where('account', '=', account)
      .where('other', '=', other)
      .executeTakeFirst()
  )?.kind;
}

async function relate({ db }: Work, account: string, other: string, kind: Kind): Promise<void> {
  const others = db.selectFrom('relations').where('account', '=', account).where('other', '!=', other);
  checkRoom(await countOf(others), MAX_RELATIONS, 'friends, requests and blocks');
  const insert = db.insertInto('relations').values({ account, other, kind });
  await insert.onConflict((conflict) => conflict.columns(['account', 'other']).doUpdateSet({ kind })).execute();
}

async function befriend(call: Call, account: string): Promise<typeof DONE> {
  await relate(call, call.me.id, account, 'friend');
  await relate(call, account, call.me.id, 'friend');
  return changed(call, account);
}

async function part(call: Call, { account }: { account: string }): Promise<typeof DONE> {
  const { id } = call.me;
  const { numDeletedRows } = await call.db
    .deleteFrom('relations')
    .where('kind', '!=', 'blocked')
    .where((eb) => eb.or([eb.and({ account: id, other: account }), eb.and({ account, other: id })]))
    .executeTakeFirstOrThrow();
  return numDeletedRows > 0 ? changed(call, account) : DONE;
}

function changed(call: Call, account: string): typeof DONE {
  call.tell([account], 'friends', { account: call.me.id });
  call.tell([call.me.id], 'friends', { account });
  return DONE;
}
