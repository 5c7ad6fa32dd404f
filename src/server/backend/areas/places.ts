// What lobbies and clans share: invitations and chat.
import type { ChatMessage, Invitation } from '../../../social/api/fields.js';
import { type Call, countOf, type Work } from '../context.js';
import { checkRoom } from '../refusal.js';
import { blockedBy, blockersOf, peopleOf, personOf } from './people.js';

const KEPT_MESSAGES = 100;
const MAX_INVITATIONS = { fromPlace: 500, shown: 50 };
const TABLES = { lobby: 'lobbies', clan: 'clans' } as const;

type Kind = keyof typeof TABLES;

export async function invite(
  call: Call,
  to: Kind,
  { id, name }: { id: string; name: string },
  account: string,
): Promise<void> {
  checkRoom(
    await countOf(call.db.selectFrom('invitations').where('place', '=', id).where('inviter', 'is not', null)),
    MAX_INVITATIONS.fromPlace,
    'open invitations',
  );
  if ((await admissionOf(call, id, account)) !== 'invited')
    call.tell([account], 'invitation', { to, id, name, from: personOf(call.me) });
  await setAdmission(call, id, account, call.me.id);
}

/** Without an inviter, the account is barred. */
export async function setAdmission(
  { db, nowMs }: Work,
  place: string,
  account: string,
  inviter: string | null,
): Promise<void> {
  const insert = db.insertInto('invitations').values({ place, account, inviter, atMs: nowMs });
  await insert
    .onConflict((conflict) => conflict.columns(['place', 'account']).doUpdateSet({ inviter, atMs: nowMs }))
    .execute();
}

export async function admissionOf(
  { db }: Work,
  place: string,
  account: string,
): Promise<'invited' | 'barred' | undefined> {
  const row = await db
    .selectFrom('invitations')
    .select('inviter')
    .where('place', '=', place)
    .where('account', '=', account)
    .executeTakeFirst();
  return row && (row.inviter === null ? 'barred' : 'invited');
}

export async function spendInvitation({ db, me }: Call, place: string): Promise<void> {
  await db.deleteFrom('invitations').where('place', '=', place).where('account', '=', me.id).execute();
}

export async function invitationsTo(call: Call, kind: Kind): Promise<Invitation[]> {
  const rows = await call.db
    .selectFrom('invitations')
    .innerJoin(`${TABLES[kind] as 'clans'} as places`, 'places.id', 'invitations.place')
    .select(['places.id', 'places.name', 'inviter'])
    .where('account', '=', call.me.id)
    .where('inviter', 'is not', null)
    .orderBy('atMs', 'desc')
    .limit(MAX_INVITATIONS.shown)
    .execute();
  const personFor = await peopleOf(
    call,
    rows.map(({ inviter }) => inviter!),
  );
  return rows.map(({ id, name, inviter }) => ({ id, name, from: personFor(inviter!) }));
}

export async function say(
  call: Call,
  kind: Kind,
  place: string,
  members: readonly string[],
  text: string,
): Promise<ChatMessage> {
  const { db, me, nowMs: atMs } = call;
  const last = await db
    .selectFrom('messages')
    .select('number')
    .where('place', '=', place)
    .orderBy('number', 'desc')
    .limit(1)
    .executeTakeFirst();
  const number = (last?.number ?? 0) + 1;
  await db.insertInto('messages').values({ place, number, account: me.id, text, atMs }).execute();
  await db
    .deleteFrom('messages')
    .where('place', '=', place)
    .where('number', '<=', number - KEPT_MESSAGES)
    .execute();
  const message = { number, from: personOf(me), text, atMs };
  const deaf = await blockersOf(call, me.id, members);
  call.tell(
    members.filter((member) => !deaf.includes(member)),
    'chat',
    { ...message, in: kind },
  );
  return message;
}

export async function chatOf(call: Call, place: string): Promise<ChatMessage[]> {
  const rows = await call.db.selectFrom('messages').selectAll().where('place', '=', place).orderBy('number').execute();
  const [personFor, blocked] = [
    await peopleOf(
      call,
      rows.map(({ account }) => account),
    ),
    await blockedBy(call, call.me.id),
  ];
  return rows
    .filter(({ account }) => !blocked.includes(account))
    .map((row) => ({ ...row, from: personFor(row.account) }));
}

export async function removePlace({ db }: Work, kind: Kind, id: string): Promise<void> {
  await db.deleteFrom(TABLES[kind]).where('id', '=', id).execute();
  for (const table of ['invitations', 'messages'] as const)
    await db.deleteFrom(table).where('place', '=', id).execute();
}
