// How a device comes by an account and loses it, whichever way it signed in.
import type { Account } from '../../../social/api/accounts.js';
import type { Call, Work } from '../context.js';
import type { Tables } from '../database/tables.js';
import { Refusal } from '../refusal.js';
import { HOUSE, transfer } from './ledger.js';
import { leaveLobby } from './lobby-state.js';
import { accountOf, checkNotBanned, mayPlay, nameKeyOf, newGuest, personOf } from './people.js';
import { reputationOf } from './reputation.js';

const MAX_DEVICES = 32;

export async function describeAccount(work: Work, id: string): Promise<Account> {
  const account = await accountOf(work, id);
  const reputation = await reputationOf(work, id);
  return {
    ...personOf(account),
    hasPassword: account.password !== null,
    mayPlay: mayPlay(work.backend, account),
    reputation,
  };
}

export async function isNameFree({ db }: Work, name: string): Promise<boolean> {
  const nameKey = nameKeyOf(name);
  const holder = await db.selectFrom('accounts').select('id').where('nameKey', '=', nameKey).executeTakeFirst();
  return !holder && nameKey !== '' && !/^guest [0-9a-f]{6}$/.test(nameKey);
}

export async function checkMayTakeName(call: Call, name: string): Promise<void> {
  if (call.me.name !== null) throw new Refusal('conflict', 'This device is signed in. Sign out first.');
  if (!(await isNameFree(call, name))) throw new Refusal('name-taken', 'That name is taken. Choose another.', 'name');
}

/** Makes the caller's guest account a member's. */
export async function nameGuest(call: Call, name: string, password: string | null, label = ''): Promise<void> {
  const { db, me } = call;
  await checkMayTakeName(call, name);
  await db
    .updateTable('accounts')
    .set({ name, nameKey: nameKeyOf(name), password })
    .where('id', '=', me.id)
    .execute();
  await db.updateTable('devices').set({ label }).where('player', '=', call.player).execute();
  const moves = [{ from: HOUSE.mint, to: me.id, goods: call.backend.settings.rewards.signUp }];
  // Once for each device, which could otherwise sign out and up again for ever.
  if (Object.keys(moves[0]!.goods).length > 0)
    await transfer(call, { key: `sign-up/${call.player}`, kind: 'reward', memo: 'signing up', moves });
  call.tell([me.id], 'account', { account: me.id });
}

/** The device's guest account stays as it is, and comes back when the device is signed out. */
export async function attachDevice(call: Call, account: string, label = ''): Promise<void> {
  const { db, me, player } = call;
  checkNotBanned(call, await accountOf(call, account));
  if (account === me.id) return;
  // To refuse would lock out for good an owner who has lost all of them, as each private window is lost.
  const devices = await db
    .selectFrom('devices')
    .selectAll()
    .where('account', '=', account)
    .orderBy('sinceMs')
    .execute();
  if (devices.length >= MAX_DEVICES) await signOutDevice(call, devices[0]!);
  await leaveLobby(call, me.id, call.peer);
  await db.updateTable('devices').set({ account, label, sinceMs: call.nowMs }).where('player', '=', player).execute();
  for (const each of [me.id, account]) call.tell([each], 'account', { account: each });
}

/** Resolves to the guest account that the device has then, or to undefined if it was none of the caller's. */
export async function detachDevice(call: Call, player: string): Promise<string | undefined> {
  const { db, me } = call;
  const device = await db
    .selectFrom('devices')
    .selectAll()
    .where('player', '=', player)
    .where('account', '=', me.id)
    .executeTakeFirst();
  if (!device) return undefined;
  if (player === call.player) await leaveLobby(call, me.id, call.peer);
  return signOutDevice(call, device);
}

async function signOutDevice(work: Work, device: Tables['devices']): Promise<string> {
  const { player, account } = device;
  // The guest of a device that signed up has become that account.
  const guest = (await accountOf(work, device.guest)).name === null ? device.guest : (await newGuest(work)).id;
  await work.db
    .updateTable('devices')
    .set({ account: guest, guest, label: '', sinceMs: work.nowMs })
    .where('player', '=', player)
    .execute();
  work.tell([account], 'account', { account });
  return guest;
}
