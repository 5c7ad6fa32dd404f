// Clans: lasting groups with roles and a chat. An account is in at most one.
import type { Clan, ClanRole } from '../../../social/api/friends.js';
import type { Api } from '../../../social/api/index.js';
import { type Call, DONE, type Handlers, newId, type Work } from '../context.js';
import { checkRoom, found, Refusal } from '../refusal.js';
import { approach, nameKeyOf, personOf } from './people.js';
import {
  admissionOf,
  chatOf,
  invitationsTo,
  invite,
  removePlace,
  say,
  setAdmission,
  spendInvitation,
} from './places.js';

const MAX_MEMBERS = 200;
const RANKS: Record<ClanRole, number> = { leader: 2, officer: 1, member: 0 };

export const clans: Handlers<Api['clans']> = {
  async list({ db }, { from, limit }) {
    const rows = await db
      .selectFrom('clans')
      .selectAll()
      .select((eb) =>
        eb
          .selectFrom('clanMembers')
          .select(eb.fn.countAll<number>().as('size'))
          .whereRef('clan', '=', 'clans.id')
          .as('size'),
      )
      .where('nameKey', '>=', nameKeyOf(from))
      .orderBy('nameKey')
      .limit(limit)
      .execute();
    return rows.map(({ id, name, isOpen, size }) => ({ id, name, open: isOpen === 1, size: size! }));
  },

  get: (call, { clan }) => clanOf(call, clan),
  mine: async (call) => (await findOwn(call)) ?? null,

  async create(call, { name, open }) {
    const { db } = call;
    const clan = { id: newId(), name, nameKey: nameKeyOf(name), isOpen: Number(open) };
    if (await db.selectFrom('clans').select('id').where('nameKey', '=', clan.nameKey).executeTakeFirst()) {
      throw new Refusal('name-taken', 'A clan has that name. Choose another.', 'name');
    }
    await db.insertInto('clans').values(clan).execute();
    return enter(call, clan.id, 'leader');
  },

  async invite(call, { account }) {
    const clan = await own(call, 'officer');
    await approach(call, account, { needsName: true });
    await invite(call, 'clan', clan, account);
    return DONE;
  },

  invitations: (call) => invitationsTo(call, 'clan'),

  async join(call, { clan: id }) {
    const clan = await clanOf(call, id);
    if (clan.members.some((member) => member.id === call.me.id)) return clan;
    const admission = await admissionOf(call, id, call.me.id);
    if (admission !== 'invited' && (!clan.open || admission))
      throw new Refusal('forbidden', 'That clan must invite you first.', 'clan');
    checkRoom(clan.members.length, MAX_MEMBERS, 'members in a clan');
    await spendInvitation(call, id);
    return enter(call, id, 'member');
  },

  async leave(call) {
    const clan = await findOwn(call);
    if (!clan) return DONE;
    const [first, heir] = clan.members;
    if (first!.id === call.me.id && heir) await giveRole(call, heir.id, 'leader');
    return expel(call, clan, call.me.id);
  },

  async kick(call, { account }) {
    const clan = await own(call, 'officer');
    if (rankIn(clan, account) >= rankIn(clan, call.me.id))
      throw new Refusal('forbidden', 'Only a higher role can put that member out.', 'account');
    await setAdmission(call, clan.id, account, null);
    return expel(call, clan, account);
  },

  async setRole(call, { account, role }) {
    const clan = await own(call, 'leader');
    if (rankIn(clan, account) === RANKS.leader)
      throw new Refusal('conflict', 'A clan needs a leader. Name another instead.', 'account');
    await giveRole(call, account, role);
    if (role === 'leader') await giveRole(call, call.me.id, 'officer');
    return changed(call, clan.id);
  },

  async say(call, { text }) {
    const { id, members } = await own(call, 'member');
    return say(
      call,
      'clan',
      id,
      members.map((member) => member.id),
      text,
    );
  },

  chat: async (call) => chatOf(call, (await own(call, 'member')).id),
};

/** Its members are in order of role, and then of service. */
async function clanOf({ db }: Work, id: string): Promise<Clan> {
  const { name, isOpen } = found(
    await db.selectFrom('clans').selectAll().where('id', '=', id).executeTakeFirst(),
    'such clan',
    'clan',
  );
  const joined = db.selectFrom('clanMembers').innerJoin('accounts', 'accounts.id', 'clanMembers.account');
  const rows = await joined
    .select(['id', 'name', 'role'])
    .where('clan', '=', id)
    .orderBy('sinceMs')
    .orderBy('id')
    .execute();
  const members = rows
    .map((row) => ({ ...personOf(row), role: row.role }))
    .sort((a, b) => RANKS[b.role] - RANKS[a.role]);
  return { id, name, open: isOpen === 1, members };
}

async function findOwn(call: Call): Promise<Clan | undefined> {
  const row = await call.db
    .selectFrom('clanMembers')
    .select('clan')
    .where('account', '=', call.me.id)
    .executeTakeFirst();
  return row && clanOf(call, row.clan);
}

async function own(call: Call, leastRole: ClanRole): Promise<Clan> {
  const clan = found(await findOwn(call), 'clan that you are in');
  if (rankIn(clan, call.me.id) < RANKS[leastRole])
    throw new Refusal('forbidden', `That takes at least the role of ${leastRole}.`);
  return clan;
}

function rankIn({ members }: Clan, account: string): number {
  return RANKS[
    found(
      members.find(({ id }) => id === account),
      'such member in the clan',
      'account',
    ).role
  ];
}

async function giveRole({ db }: Work, account: string, role: ClanRole): Promise<void> {
  await db.updateTable('clanMembers').set({ role }).where('account', '=', account).execute();
}

async function enter(call: Call, clan: string, role: ClanRole): Promise<Clan> {
  if (await findOwn(call)) throw new Refusal('conflict', 'You are in a clan. Leave it first.');
  await call.db.insertInto('clanMembers').values({ account: call.me.id, clan, role, sinceMs: call.nowMs }).execute();
  return changed(call, clan);
}

async function expel(work: Work, { id, members }: Clan, account: string): Promise<typeof DONE> {
  await work.db.deleteFrom('clanMembers').where('account', '=', account).execute();
  work.tell([account], 'clan', null);
  await (members.length === 1 ? removePlace(work, 'clan', id) : changed(work, id));
  return DONE;
}

async function changed(work: Work, id: string): Promise<Clan> {
  const clan = await clanOf(work, id);
  work.tell(
    clan.members.map((member) => member.id),
    'clan',
    clan,
  );
  return clan;
}
