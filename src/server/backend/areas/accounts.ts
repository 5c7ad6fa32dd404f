// Accounts: signing up and in, devices, product keys and progress.
import type { Api } from '../../../social/api/index.js';
import { type Call, DONE, type Handlers, type Visit } from '../context.js';
import type { AccountRow } from '../database/tables.js';
import { found, Refusal } from '../refusal.js';
import { attachDevice, checkMayTakeName, describeAccount, detachDevice, nameGuest } from './devices.js';
import { finishOpenId, startOpenId } from './openid.js';
import { hashPassword, isPassword } from './passwords.js';
import { nameKeyOf, personOf } from './people.js';
import { redeemKey } from './product-keys.js';

export const GUESS_WINDOW_MS = 900_000;
/** The first stops one guesser, and only the second, which takes many addresses, can lock the owner out. */
const MAX_GUESSES = { byAddress: 10, inAll: 100 };

export const accounts: Handlers<Api['accounts']> = {
  me: (call) => describeAccount(call, call.me.id),

  find: async (call, { name }) => personOf(found(await accountNamed(call, name), 'account of that name', 'name')),

  signUp: {
    async inSteps(visit, { name, password, device }) {
      await visit.transact((call) => checkMayTakeName(call, name));
      const hash = await hashPassword(password);
      return visit.transact(async (call) => {
        await nameGuest(call, name, hash, device);
        return describeAccount(call, call.me.id);
      });
    },
  },

  signIn: {
    async inSteps(visit, { name, password, device }) {
      const id = await checkPassword(visit, (call) => accountNamed(call, name), password);
      return visit.transact(async (call) => {
        await attachDevice(call, id, device);
        return describeAccount(call, id);
      });
    },
  },

  signOut: async (call) => describeAccount(call, (await detachDevice(call, call.player))!),

  setPassword: {
    async inSteps(visit, { password, current = '' }) {
      const before = await visit.transact(({ me }) => Promise.resolve(me));
      if (before.password !== null) await checkPassword(visit, () => Promise.resolve(before), current);
      const hash = await hashPassword(password);
      return visit.transact(async (call) => {
        const { db, me } = call;
        if (me.id !== before.id || me.password !== before.password)
          throw new Refusal('conflict', 'The account has changed meanwhile. Try again.');
        await db.updateTable('accounts').set({ password: hash }).where('id', '=', me.id).execute();
        // Whoever had a device for a while may have added an identity of their own.
        if (me.password !== null) await db.deleteFrom('identities').where('account', '=', me.id).execute();
        return describeAccount(call, me.id);
      });
    },
  },

  providers: ({ backend }) => Promise.resolve(backend.settings.openId.map(({ name }) => name)),
  startOpenId: { inSteps: startOpenId },
  finishOpenId: { inSteps: finishOpenId },

  async devices({ db, me, player }) {
    const devices = await db
      .selectFrom('devices')
      .selectAll()
      .where('account', '=', me.id)
      .orderBy('sinceMs')
      .execute();
    return devices.map((device) => ({ ...device, current: device.player === player }));
  },

  async revokeDevice(call, { player }) {
    found(await detachDevice(call, player), 'such device on this account', 'player');
    return DONE;
  },

  async redeemKey(call, { key }) {
    await redeemKey(call, key);
    return describeAccount(call, call.me.id);
  },

  async progress({ db, me }) {
    const { data = 'null', version = 0 } =
      (await db.selectFrom('progress').selectAll().where('account', '=', me.id).executeTakeFirst()) ?? {};
    return { data: JSON.parse(data) as unknown, version };
  },

  async saveProgress({ db, me }, { data, version: expected }) {
    const { version = 0 } =
      (await db.selectFrom('progress').select('version').where('account', '=', me.id).executeTakeFirst()) ?? {};
    if ((expected ?? version) !== version)
      throw new Refusal('conflict', 'Another device has saved since. Load again, and merge.', 'version');
    const saved = { data: JSON.stringify(data ?? null), version: version + 1 };
    await db
      .insertInto('progress')
      .values({ account: me.id, ...saved })
      .onConflict((conflict) => conflict.column('account').doUpdateSet(saved))
      .execute();
    return saved;
  },
};

function accountNamed({ db }: Call, name: string): Promise<AccountRow | undefined> {
  return db.selectFrom('accounts').selectAll().where('nameKey', '=', nameKeyOf(name)).executeTakeFirst();
}

/** A guess is counted before it is checked, so that many at once gain nothing. Resolves to the account's id. */
async function checkPassword(
  visit: Visit,
  find: (call: Call) => Promise<AccountRow | undefined>,
  password: string,
): Promise<string> {
  const address = visit.address ?? '';
  const wrong = new Refusal('wrong-password', 'The name or the password is wrong.', 'password');
  const { id, hash } = await visit.transact(async (call) => {
    const { db, nowMs } = call;
    const account = await find(call);
    if (!account?.password) throw wrong;
    await db
      .deleteFrom('guesses')
      .where('account', '=', account.id)
      .where('sinceMs', '<', nowMs - GUESS_WINDOW_MS)
      .execute();
    const guesses = await db.selectFrom('guesses').selectAll().where('account', '=', account.id).execute();
    const count = guesses.find((each) => each.address === address)?.count ?? 0;
    if (count >= MAX_GUESSES.byAddress || guesses.reduce((sum, each) => sum + each.count, 0) >= MAX_GUESSES.inAll) {
      throw new Refusal('rate-limited', 'There have been too many wrong passwords. Try again in a quarter of an hour.');
    }
    await db
      .insertInto('guesses')
      .values({ account: account.id, address, count: 1, sinceMs: nowMs })
      .onConflict((conflict) => conflict.columns(['account', 'address']).doUpdateSet({ count: count + 1 }))
      .execute();
    return { id: account.id, hash: account.password };
  });
  if (!(await isPassword(password, hash))) throw wrong;
  await visit.backend.transact(({ db }) =>
    db.deleteFrom('guesses').where('account', '=', id).where('address', '=', address).execute(),
  );
  return id;
}
