// Reading lobbies, and the changes that happen to them without anybody's asking.
import type { Lobby, LobbyListing, LobbyStart } from '../../../social/api/lobbies.js';
import type { ModVersion } from '../../../social/api/mods.js';
import type { Backend, Work } from '../context.js';
import type { LobbyRow } from '../database/tables.js';
import { found } from '../refusal.js';
import { presenceTopic } from '../topics.js';
import { peopleOf, personOf } from './people.js';
import { removePlace } from './places.js';

export async function listingsOf(work: Work, rows: readonly LobbyRow[]): Promise<LobbyListing[]> {
  if (rows.length === 0) return [];
  const personFor = await peopleOf(
    work,
    rows.map(({ owner }) => owner),
  );
  const tags = await work.db
    .selectFrom('lobbyTags')
    .selectAll()
    .where(
      'lobby',
      'in',
      rows.map(({ id }) => id),
    )
    .execute();
  return rows.map(({ id, game, name, owner, isPublic, plays, capacity, size, mods }) => ({
    ...{ id, game, name, plays, capacity, size },
    owner: personFor(owner),
    public: isPublic === 1,
    tags: Object.fromEntries(tags.filter(({ lobby }) => lobby === id).map((tag) => [tag.name, tag.value])),
    mods: JSON.parse(mods) as ModVersion[],
  }));
}

/** Its members are in order of arrival. */
export async function lobbyOf(work: Work, id: string): Promise<Lobby> {
  const { db } = work;
  const row = found(
    await db.selectFrom('lobbies').selectAll().where('id', '=', id).executeTakeFirst(),
    'such lobby',
    'lobby',
  );
  const joined = db.selectFrom('lobbyMembers').innerJoin('accounts', 'accounts.id', 'lobbyMembers.account');
  const members = await joined
    .select(['id', 'name', 'peer', 'isReady'])
    .where('lobby', '=', id)
    .orderBy('place')
    .execute();
  return {
    ...(await listingsOf(work, [row]))[0]!,
    revision: row.revision,
    members: members.map((member) => ({ ...personOf(member), peer: member.peer, ready: member.isReady === 1 })),
    settings: JSON.parse(row.settings) as unknown,
    start: JSON.parse(row.start ?? 'null') as LobbyStart | null,
  };
}

export async function findLobbyOf(work: Work, account: string): Promise<Lobby | undefined> {
  const row = await work.db
    .selectFrom('lobbyMembers')
    .select('lobby')
    .where('account', '=', account)
    .executeTakeFirst();
  return row && lobbyOf(work, row.lobby);
}

/** Applies a change, and tells the members. */
export async function revise(work: Work, id: string, change: Partial<LobbyRow> = {}): Promise<Lobby> {
  await work.db
    .updateTable('lobbies')
    .set((eb) => ({ ...change, revision: eb('revision', '+', 1) }))
    .where('id', '=', id)
    .execute();
  const lobby = await lobbyOf(work, id);
  work.tell(
    lobby.members.map((member) => member.id),
    'lobby',
    lobby,
  );
  return lobby;
}

/** With `peer`, only if that is the peer by which the account is there. */
export async function leaveLobby(work: Work, account: string, peer?: string): Promise<void> {
  const lobby = await findLobbyOf(work, account);
  if (!lobby?.members.some((member) => member.id === account && member.peer === (peer ?? member.peer))) return;
  await work.db.deleteFrom('lobbyMembers').where('account', '=', account).execute();
  work.tell([account], 'lobby', null);
  const others = lobby.members.filter(({ id }) => id !== account);
  if (others[0]) {
    await revise(work, lobby.id, { size: others.length, ...(lobby.owner.id === account && { owner: others[0].id }) });
    return;
  }
  await work.db.deleteFrom('lobbyTags').where('lobby', '=', lobby.id).execute();
  await removePlace(work, 'lobby', lobby.id);
}

/** Takes out members whose peers have stayed away. Asking the bus also finds those whose hub has died. */
export async function sweepLobbies(backend: Backend): Promise<void> {
  const members = await backend.transact(({ db }) =>
    db.selectFrom('lobbyMembers').select(['account', 'peer', 'absentSinceMs']).execute(),
  );
  const present = await backend.bus.areHeard(members.map(({ peer }) => presenceTopic(peer)));
  if (!present) return;
  for (const [place, { account, peer, absentSinceMs }] of members.entries()) {
    if (present[place] !== (absentSinceMs === null)) {
      await backend.transact(({ db, nowMs }) => {
        const member = db.updateTable('lobbyMembers').where('account', '=', account).where('peer', '=', peer);
        return member.set({ absentSinceMs: present[place] ? null : nowMs }).execute();
      });
    } else if (absentSinceMs !== null && Date.now() - absentSinceMs >= backend.settings.patience.lobbyMs) {
      await backend.transact((work) => leaveLobby(work, account, peer));
    }
  }
}
