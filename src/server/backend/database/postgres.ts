// PostgreSQL, which any number of hubs share. Its tables are in the schema "playmesh".
import { setTimeout as sleep } from 'node:timers/promises';
import { CompiledQuery, Kysely, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import { PlaymeshError, wrapThrown } from '../../../base/errors.js';
import type { Database } from './database.js';
import type { Tables } from './tables.js';

const MAX_TRIES = 40;
/** A serialization failure, a deadlock, and a key that another transaction took first. */
const CONFLICTS = ['40001', '40P01', '23505'];
const MIGRATION_LOCK = 0x706c6179;
const CONNECT_PATIENCE_MS = 10_000;

export async function openPostgres(url: string, report: (error: Error) => void): Promise<Database> {
  // The driver makes what it can of any text, and would end up at some other server.
  if (!/^postgres(ql)?:\/\//i.test(url))
    throw new PlaymeshError('bad-option', "The database's URL must begin with postgres://.");
  const { INT8, NUMERIC } = pg.types.builtins;
  const types = new pg.TypeOverrides();
  // Amounts and times are kept below 2^53.
  for (const type of [INT8, NUMERIC]) types.setTypeParser(type, Number);
  const pool = new pg.Pool({ connectionString: url, types, connectionTimeoutMillis: CONNECT_PATIENCE_MS });
  // Without listeners, a server that restarts would end this process.
  pool.on('error', report).on('connect', (client) => client.on('error', () => undefined));
  // A hub that hangs in a transaction must not hold up the others for ever.
  const setUp = CompiledQuery.raw("set search_path = playmesh; set idle_in_transaction_session_timeout = '60s'");
  const db = new Kysely<Tables>({
    dialect: new PostgresDialect({
      pool,
      onCreateConnection: (connection) => connection.executeQuery(setUp).then(() => undefined),
    }),
  });
  await sql`select 1`.execute(db).catch(async (cause: unknown) => {
    await pool.end();
    throw wrapThrown('bad-database', 'PostgreSQL cannot be reached; check DATABASE_URL', cause);
  });
  return {
    dialect: 'postgres',
    async transact(work) {
      for (let tries = 1; ; tries++) {
        try {
          return await db.transaction().setIsolationLevel('serializable').execute(work);
        } catch (error) {
          if (!(error instanceof pg.DatabaseError && CONFLICTS.includes(error.code ?? ''))) throw error;
          if (tries === MAX_TRIES)
            throw new PlaymeshError('hub-busy', 'Too many change the same thing at once. Try again.');
          await sleep(Math.random() * Math.min(2 ** tries, 250));
        }
      }
    },
    read: (work) => db.transaction().setIsolationLevel('repeatable read').setAccessMode('read only').execute(work),
    alter: (work) =>
      db.transaction().execute(async (locked) => {
        await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(locked);
        await sql`create schema if not exists playmesh`.execute(locked);
        return work(locked);
      }),
    close: () => db.destroy(),
  };
}
