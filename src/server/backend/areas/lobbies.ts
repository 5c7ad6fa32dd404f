// Lobbies: where players gather, get ready, and start a match or a room. An account is in at most one.
import { sql } from 'kysely';
import type { Api } from '../../../social/api/index.js';
import type { Lobby } from '../../../social/api/lobbies.js';
import type { CheckedInputOf } from '../../../social/api/operation.js';
import { MAX_GROUP_SIZE } from '../../../wire/hub-protocol.js';
import { type Call, DONE, type Handlers, newId } from '../context.js';
import type { LobbyRow } from '../database/tables.js';
import { checkRoom, found, Refusal } from '../refusal.js';
import { findLobbyOf, leaveLobby, listingsOf, lobbyOf, revise } from './lobby-state.js';
import { resolveMods } from './mod-versions.js';
import { approach, blockersOf, nameKeyOf } from './people.js';
import { admissionOf, chatOf, invitationsTo, invite, say, setAdmission, spendInvitation } from './places.js';

const USUAL_CAPACITY = 4;
/** So that the event of a full lobby, which has them twice, fits in one message. */
const MAX_SETTINGS_BYTES = 4096;

export const lobbies: Handlers<Api['lobbies']> = {
  async list(call, { game, tags, name, hasRoom, limit }) {
    let query = call.db.selectFrom('lobbies').selectAll().where('game', '=', game).where('isPublic', '=', 1);
    if (hasRoom) query = query.whereRef('size', '<', 'capacity');
    // Unlike `like`, this gives no character a meaning.
    if (nameKeyOf(name)) query = query.where(sql<boolean>`replace("nameKey", ${nameKeyOf(name)}, '') <> "nameKey"`);
    for (const [tag, value] of Object.entries(tags)) {
      query = query.where((eb) =>
        eb.exists(
          eb
            .selectFrom('lobbyTags')
            .select('lobby')
            .whereRef('lobby', '=', 'lobbies.id')
            .where('lobbyTags.name', '=', tag)
            .where('value', '=', value),
        ),
      );
    }
    return listingsOf(call, await query.orderBy('createdAtMs', 'desc').limit(limit).execute());
  },

  mine: async (call) => (await findLobbyOf(call, call.me.id)) ?? null,

  async create(call, { game, plays, ...terms }) {
    const id = newId();
    const usual = {
      name: '',
      nameKey: '',
      isPublic: 1,
      capacity: USUAL_CAPACITY,
      settings: 'null',
      mods: '[]',
      start: null,
    };
    const row = { id, game, plays, owner: call.me.id, size: 0, revision: 0, createdAtMs: call.nowMs, ...usual };
    await call.db
      .insertInto('lobbies')
      .values({ ...row, ...(await applyTerms(call, row, terms)) })
      .execute();
    return enter(call, { id, size: 0, revision: 0 });
  },

  async update(call, terms) {
    const lobby = await owned(call);
    await unready(call, lobby);
    return revise(call, lobby.id, await applyTerms(call, lobby, terms));
  },

  async invite(call, { account }) {
    const lobby = await own(call);
    await approach(call, account, { needsName: false });
    if ((await admissionOf(call, lobby.id, account)) === 'barred') await owned(call);
    await invite(call, 'lobby', lobby, account);
    return DONE;
  },

  invitations: (call) => invitationsTo(call, 'lobby'),

  async join(call, { lobby: id }) {
    const { db, me, peer } = call;
    const lobby = await lobbyOf(call, id);
    if (lobby.members.some((member) => member.id === me.id)) {
      // Another tab or device takes the place over.
      await db.updateTable('lobbyMembers').set({ peer, absentSinceMs: null }).where('account', '=', me.id).execute();
      return revise(call, id);
    }
    const admission = await admissionOf(call, id, me.id);
    const isWelcome = lobby.public && !admission && (await blockersOf(call, me.id, [lobby.owner.id])).length === 0;
    if (admission !== 'invited' && !isWelcome)
      throw new Refusal('forbidden', 'That lobby must invite you first.', 'lobby');
    checkRoom(lobby.size, lobby.capacity, 'players in that lobby');
    await spendInvitation(call, id);
    return enter(call, lobby);
  },

  async leave(call) {
    await leaveLobby(call, call.me.id);
    return DONE;
  },

  async setReady(call, { ready }) {
    const { id } = await own(call);
    await call.db
      .updateTable('lobbyMembers')
      .set({ isReady: Number(ready), peer: call.peer })
      .where('account', '=', call.me.id)
      .execute();
    return revise(call, id, ready ? { start: null } : {});
  },

  async kick(call, { account }) {
    const lobby = await owned(call);
    found(
      lobby.members.find(({ id }) => id === account && id !== call.me.id),
      'such other member',
      'account',
    );
    await leaveLobby(call, account);
    await setAdmission(call, lobby.id, account, null);
    return lobbyOf(call, lobby.id);
  },

  async start(call) {
    const lobby = await owned(call);
    const { id, plays, settings, members } = lobby;
    const awaited = members.find((member) => !member.ready && member.id !== call.me.id);
    if (awaited) throw new Refusal('conflict', `${awaited.name} is not ready yet.`);
    const peers = members.map((member) => (member.id === call.me.id ? call.peer : member.peer));
    const start = { lobby: id, plays, code: `lobby-${newId()}`, peers, host: call.peer, settings };
    await unready(call, lobby);
    await revise(call, id, { start: JSON.stringify(start) });
    call.tell(
      members.map((member) => member.id),
      'lobbyStart',
      start,
    );
    return start;
  },

  async say(call, { text }) {
    const { id, members } = await own(call);
    return say(
      call,
      'lobby',
      id,
      members.map((member) => member.id),
      text,
    );
  },

  chat: async (call) => chatOf(call, (await own(call)).id),
};

async function own(call: Call): Promise<Lobby> {
  return found(await findLobbyOf(call, call.me.id), 'lobby that you are in');
}

async function owned(call: Call): Promise<Lobby> {
  const lobby = await own(call);
  if (lobby.owner.id !== call.me.id) throw new Refusal('forbidden', "That is for the lobby's owner.");
  return lobby;
}

async function enter(call: Call, { id, size, revision }: Pick<Lobby, 'id' | 'size' | 'revision'>): Promise<Lobby> {
  await leaveLobby(call, call.me.id);
  const member = { account: call.me.id, lobby: id, peer: call.peer, isReady: 0, place: revision, absentSinceMs: null };
  await call.db.insertInto('lobbyMembers').values(member).execute();
  return revise(call, id, { size: size + 1 });
}

async function unready({ db }: Call, { id }: Lobby): Promise<void> {
  await db.updateTable('lobbyMembers').set({ isReady: 0 }).where('lobby', '=', id).execute();
}

/** Stores the tags, and gives the rest as a change to the row. */
async function applyTerms(
  call: Call,
  { id, plays, size }: Pick<Lobby, 'id' | 'plays' | 'size'>,
  { name, public: isPublic, capacity, tags, mods, settings }: CheckedInputOf<Api['lobbies']['update']>,
): Promise<Partial<LobbyRow>> {
  if (capacity !== undefined && (capacity < size || (plays === 'match' && capacity > MAX_GROUP_SIZE))) {
    throw new Refusal(
      'bad-request',
      `capacity must hold all members, and be at most ${MAX_GROUP_SIZE} for a match.`,
      'capacity',
    );
  }
  if (Buffer.byteLength(JSON.stringify(settings ?? null)) > MAX_SETTINGS_BYTES) {
    throw new Refusal('too-large', `settings must be at most ${MAX_SETTINGS_BYTES} bytes of JSON.`, 'settings');
  }
  if (tags) await call.db.deleteFrom('lobbyTags').where('lobby', '=', id).execute();
  for (const [tag, value] of Object.entries(tags ?? {}))
    await call.db.insertInto('lobbyTags').values({ lobby: id, name: tag, value }).execute();
  return {
    ...(name !== undefined && { name, nameKey: nameKeyOf(name) }),
    ...(isPublic !== undefined && { isPublic: Number(isPublic) }),
    ...(capacity !== undefined && { capacity }),
    ...(mods !== undefined && { mods: JSON.stringify(await resolveMods(call, mods)) }),
    ...(settings !== undefined && { settings: JSON.stringify(settings) }),
  };
}
