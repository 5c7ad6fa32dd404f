// Product keys: 100 random bits in Crockford's base 32, of which the database has only the hash.
import { createHash, randomBytes } from 'node:crypto';
import type { Call, Work } from '../context.js';
import { batchesOf } from '../database/database.js';
import { found, Refusal } from '../refusal.js';

const DIGITS = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';

/** As people type them: in any case, with any spacing, and with O, I and L for the digits that they resemble. */
function hashOfKey(key: string): string {
  const digits = key
    .normalize('NFKC')
    .toUpperCase()
    .replace(/[^0-9A-Z]/g, '')
    .replaceAll('O', '0')
    .replace(/[IL]/g, '1');
  return createHash('sha256').update(digits).digest('hex');
}

export async function issueKeys({ db }: Work, batch: string, count: number): Promise<string[]> {
  const group = (): string => Array.from(randomBytes(5), (byte) => DIGITS[byte % DIGITS.length]).join('');
  const keys = Array.from({ length: count }, () => Array.from({ length: 4 }, group).join('-'));
  for (const some of batchesOf(keys)) {
    await db
      .insertInto('productKeys')
      .values(some.map((key) => ({ hash: hashOfKey(key), batch, account: null })))
      .execute();
  }
  return keys;
}

export async function redeemKey(call: Call, key: string): Promise<void> {
  const { db, me } = call;
  const hash = hashOfKey(key);
  const { account } = found(
    await db.selectFrom('productKeys').select('account').where('hash', '=', hash).executeTakeFirst(),
    'such product key',
    'key',
  );
  if (account === me.id) return;
  if (account !== null) throw new Refusal('conflict', 'That key has been redeemed already.', 'key');
  if (me.isLicensed)
    throw new Refusal('conflict', 'This account has a key already, so the new one was not used.', 'key');
  await db.updateTable('productKeys').set({ account: me.id }).where('hash', '=', hash).execute();
  await db.updateTable('accounts').set({ isLicensed: 1 }).where('id', '=', me.id).execute();
  call.tell([me.id], 'account', { account: me.id });
}
