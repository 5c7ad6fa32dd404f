// Accounts as the other areas need them: names, devices, and who will not hear from whom.
import type { Person } from '../../../social/api/fields.js';
import { type Backend, type Call, newId, type Work } from '../context.js';
import type { AccountRow } from '../database/tables.js';
import { found, Refusal } from '../refusal.js';

/** Equal for names that differ only in case, in Unicode form, in spacing or in invisible characters. */
export function nameKeyOf(name: string): string {
  const visible = name.normalize('NFKC').replace(/\p{Default_Ignorable_Code_Point}/gu, '');
  // By way of capitals, so that "ß" meets "ss", and a final sigma any other.
  return visible
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .replaceAll('ς', 'σ')
    .normalize('NFKC')
    .replace(/\s+/g, ' ')
    .trim();
}

export function personOf({ id, name }: Pick<AccountRow, 'id' | 'name'>): Person {
  return { id, name: name ?? `Guest ${id.slice(0, 6)}`, guest: name === null };
}

export async function peopleOf({ db }: Work, ids: readonly string[]): Promise<(id: string) => Person> {
  const rows =
    ids.length === 0 ? [] : await db.selectFrom('accounts').select(['id', 'name']).where('id', 'in', ids).execute();
  const names = new Map(rows.map(({ id, name }) => [id, name]));
  return (id) => personOf({ id, name: names.get(id) ?? null });
}

export async function accountOf({ db }: Work, id: string): Promise<AccountRow> {
  return found(
    await db.selectFrom('accounts').selectAll().where('id', '=', id).executeTakeFirst(),
    'such account',
    'account',
  );
}

export async function findAccountOfDevice({ db }: Work, player: string): Promise<AccountRow | undefined> {
  const joined = db.selectFrom('devices').innerJoin('accounts', 'accounts.id', 'devices.account');
  return joined.selectAll('accounts').where('player', '=', player).executeTakeFirst();
}

/** A key that is new here becomes a guest. */
export async function accountOfDevice(work: Work, player: string): Promise<AccountRow> {
  const known = await findAccountOfDevice(work, player);
  if (known) return known;
  const guest = await newGuest(work);
  await work.db
    .insertInto('devices')
    .values({ player, account: guest.id, guest: guest.id, label: '', sinceMs: work.nowMs })
    .execute();
  return guest;
}

export async function newGuest({ db, nowMs }: Work): Promise<AccountRow> {
  const nameless = { name: null, nameKey: null, password: null, status: '' };
  const guest = { id: newId(), ...nameless, isLicensed: 0, bannedUntilMs: null, banReason: '', createdAtMs: nowMs };
  await db.insertInto('accounts').values(guest).execute();
  return guest;
}

export function mayPlay({ settings }: Backend, account: AccountRow | undefined): boolean {
  return !settings.requireProductKey || account?.isLicensed === 1;
}

export function checkNotBanned({ nowMs }: Work, { bannedUntilMs, banReason }: AccountRow): void {
  if ((bannedUntilMs ?? 0) <= nowMs) return;
  throw new Refusal('banned', `This account is banned${banReason && ` (${banReason})`}. Ask the hub's operator.`);
}

/** Those of `accounts` who have blocked `sender`. */
export async function blockersOf({ db }: Work, sender: string, accounts: readonly string[]): Promise<string[]> {
  const blocks = db.selectFrom('relations').select('account').where('other', '=', sender).where('kind', '=', 'blocked');
  return (await blocks.where('account', 'in', accounts).execute()).map(({ account }) => account);
}

export async function blockedBy({ db }: Work, account: string): Promise<string[]> {
  const blocks = db
    .selectFrom('relations')
    .select('other')
    .where('account', '=', account)
    .where('kind', '=', 'blocked');
  return (await blocks.execute()).map(({ other }) => other);
}

export async function otherAccountOf(call: Call, id: string): Promise<AccountRow> {
  if (id === call.me.id) throw new Refusal('bad-request', 'account must be another than the caller.', 'account');
  return accountOf(call, id);
}

/** Another account that the caller may address. */
export async function approach(call: Call, id: string, { needsName }: { needsName: boolean }): Promise<AccountRow> {
  const other = await otherAccountOf(call, id);
  if (needsName && other.name === null)
    throw new Refusal('conflict', 'That player is a guest, and must sign up first.', 'account');
  if ((await blockersOf(call, call.me.id, [id])).length > 0)
    throw new Refusal('forbidden', 'That player does not take this from you.', 'account');
  return other;
}
