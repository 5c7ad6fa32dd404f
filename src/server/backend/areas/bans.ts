// Bans. The database says who is banned, and the certificate authority is made to follow it.
import type { Backend, Work } from '../context.js';
import { leaveLobby } from './lobby-state.js';
import { accountOf } from './people.js';

export async function ban(work: Work, account: string, banReason: string, forMs: number | undefined): Promise<void> {
  await accountOf(work, account);
  const bannedUntilMs = forMs === undefined ? Number.MAX_SAFE_INTEGER : work.nowMs + forMs;
  await work.db.updateTable('accounts').set({ bannedUntilMs, banReason }).where('id', '=', account).execute();
  await leaveLobby(work, account);
  const players = await playersOf(work, account);
  work.after(() => revokeAll(work.backend, players));
}

/** The pardon comes first. If the hub then crashes, the ban still stands, and the next start enforces it again. */
export async function unban(backend: Backend, account: string, endingByMs = Number.MAX_SAFE_INTEGER): Promise<void> {
  const players = await backend.transact(async (work) =>
    ((await accountOf(work, account)).bannedUntilMs ?? Infinity) <= endingByMs ? playersOf(work, account) : [],
  );
  if (players.length > 0) await backend.core.pardon(players);
  const { numUpdatedRows } = await backend.transact(({ db }) => {
    const banned = db.updateTable('accounts').where('id', '=', account).where('bannedUntilMs', '<=', endingByMs);
    return banned.set({ bannedUntilMs: null, banReason: '' }).executeTakeFirstOrThrow();
  });
  // A new ban has come meanwhile.
  if (players.length > 0 && numUpdatedRows === 0n) await enforceBans(backend);
}

export async function liftExpiredBans(backend: Backend): Promise<void> {
  const expired = await backend.transact(({ db, nowMs }) =>
    db.selectFrom('accounts').select('id').where('bannedUntilMs', '<=', nowMs).limit(100).execute(),
  );
  for (const { id } of expired) await unban(backend, id, Date.now());
}

export async function enforceBans(backend: Backend): Promise<void> {
  const devices = await backend.transact(({ db, nowMs }) =>
    db
      .selectFrom('accounts')
      .innerJoin('devices', 'devices.account', 'accounts.id')
      .select('player')
      .where('bannedUntilMs', '>', nowMs)
      .execute(),
  );
  revokeAll(
    backend,
    devices.map(({ player }) => player),
  );
}

function revokeAll({ core }: Backend, players: readonly string[]): void {
  for (const player of players) if (!core.isRevoked(player)) core.revoke(player);
}

async function playersOf({ db }: Work, account: string): Promise<string[]> {
  return (await db.selectFrom('devices').select('player').where('account', '=', account).execute()).map(
    ({ player }) => player,
  );
}
