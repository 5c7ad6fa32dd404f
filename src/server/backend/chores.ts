// What the backend does by the clock. Each chore is safe to run twice, so it does not matter if two hubs think they lead.
import { DAY_MS } from '../../base/time.js';
import { GUESS_WINDOW_MS } from './areas/accounts.js';
import { liftExpiredBans } from './areas/bans.js';
import { forfeitNoShows } from './areas/bouts.js';
import { sweepLobbies } from './areas/lobby-state.js';
import { removeMod } from './areas/mods.js';
import { cancelTournament } from './areas/tournaments.js';
import { decideDueMatches } from './areas/verdicts.js';
import { type Backend } from './context.js';

const KEPT_MS = {
  matches: 90 * DAY_MS,
  incidents: 365 * DAY_MS,
  usage: 400 * DAY_MS,
  trades: 30 * DAY_MS,
  invitations: 30 * DAY_MS,
  tournaments: 400 * DAY_MS,
  unfinishedMods: DAY_MS,
};

export class Chores {
  readonly #backend: Backend;
  readonly #timers: NodeJS.Timeout[] = [];
  readonly #running = new Map<string, Promise<unknown>>();

  constructor(backend: Backend) {
    const { reportMs, lobbyMs } = backend.settings.patience;
    const byLeader = (chore: (backend: Backend) => Promise<void>) => async (): Promise<void> => {
      if (backend.core.isLeading) await chore(backend);
    };
    this.#backend = backend;
    this.every(Math.min(1000, reportMs / 4), 'deciding matches', byLeader(decideDueMatches));
    this.every(Math.min(1000, reportMs / 4), 'forfeiting bouts', byLeader(forfeitNoShows));
    this.every(Math.min(2000, lobbyMs / 4), 'sweeping lobbies', byLeader(sweepLobbies));
    this.every(1000, 'lifting bans', byLeader(liftExpiredBans));
    this.every(600_000, 'forgetting', byLeader(forget));
    this.every(30_000, 'writing usage', () => backend.usage.flush());
  }

  every(ms: number, name: string, chore: () => Promise<unknown>): void {
    const run = (): void => {
      if (this.#running.has(name)) return;
      const failed = (error: unknown): void => {
        // One that the hub's closing cut short runs again at the next start.
        if (this.#timers.length > 0) this.#backend.log.error({ err: error }, `${name} failed`);
      };
      this.#running.set(
        name,
        chore()
          .catch(failed)
          .finally(() => this.#running.delete(name)),
      );
    };
    this.#timers.push(setInterval(run, ms).unref());
  }

  async stop(): Promise<void> {
    for (const timer of this.#timers.splice(0)) clearInterval(timer);
    await Promise.all(this.#running.values());
  }
}

/** The ledger, payments and standings are never forgotten. */
function forget(backend: Backend): Promise<void> {
  return backend.transact(async (work) => {
    const { db, nowMs } = work;
    const oldMatches = db
      .selectFrom('matches')
      .select('id')
      .where('startedAtMs', '<', nowMs - KEPT_MS.matches)
      .where('dueAtMs', 'is', null);
    await db.deleteFrom('seats').where('match', 'in', oldMatches).execute();
    await db.deleteFrom('matches').where('id', 'in', oldMatches).execute();
    await db
      .deleteFrom('incidents')
      .where('atMs', '<', nowMs - KEPT_MS.incidents)
      .execute();
    await db
      .deleteFrom('usage')
      .where('dayMs', '<', nowMs - KEPT_MS.usage)
      .execute();
    await db.deleteFrom('signIns').where('untilMs', '<', nowMs).execute();
    await db
      .deleteFrom('guesses')
      .where('sinceMs', '<', nowMs - GUESS_WINDOW_MS)
      .execute();
    await db
      .deleteFrom('trades')
      .where('state', '!=', 'accepted')
      .where('atMs', '<', nowMs - KEPT_MS.trades)
      .execute();
    await db
      .deleteFrom('invitations')
      .where('inviter', 'is not', null)
      .where('atMs', '<', nowMs - KEPT_MS.invitations)
      .execute();
    const old = await db
      .selectFrom('tournaments')
      .select('id')
      .where('createdAtMs', '<', nowMs - KEPT_MS.tournaments)
      .execute();
    for (const { id } of old) await cancelTournament(work, { tournament: id });
    const unfinished = await db
      .selectFrom('mods')
      .select('id')
      .where('isWhole', '=', 0)
      .where('atMs', '<', nowMs - KEPT_MS.unfinishedMods)
      .execute();
    for (const { id } of unfinished) await removeMod(work, id);
  });
}
