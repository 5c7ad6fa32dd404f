// The database that needs no set-up: a libsql file, or memory.
import { closeSync, openSync } from 'node:fs';
import { Kysely, type SqliteDatabase, SqliteDialect, type SqliteStatement } from 'kysely';
import Libsql from 'libsql';
import { PlaymeshError, wrapThrown } from '../../../base/errors.js';
import { Recent } from '../../../base/recent.js';
import type { Database } from './database.js';
import { checkVersion } from './migrations.js';
import type { Tables } from './tables.js';

const MAX_PREPARED = 512;
const BUSY_PATIENCE_MS = 5000;

export function openEmbedded(file: string | undefined): Database {
  const connection = connect(file);
  const prepared = new Recent<string, SqliteStatement>(MAX_PREPARED);
  const database: SqliteDatabase = {
    prepare(text) {
      const statement = prepared.get(text) ?? adapt(connection.prepare(text));
      prepared.set(text, statement);
      return statement;
    },
    close: () => undefined,
  };
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database }) });
  // There is one connection, and Kysely lends it to one caller at a time.
  const within =
    (begin: string): Database['transact'] =>
    (work) =>
      db.connection().execute(async (lent) => {
        connection.exec(begin);
        try {
          const result = await work(lent);
          connection.exec('commit');
          return result;
        } finally {
          if (connection.inTransaction) connection.exec('rollback');
        }
      });
  return {
    dialect: 'sqlite',
    transact: within('begin immediate'),
    alter: within('begin immediate'),
    read: within('begin'),
    close: () =>
      db.connection().execute(() => {
        // The library closes the file only at the next garbage collection, too late to leave all in that one file.
        connection.exec('pragma busy_timeout = 0; pragma wal_checkpoint(truncate)');
        return Promise.resolve(void connection.close());
      }),
  };
}

function connect(file: string | undefined): Libsql.Database {
  let connection: Libsql.Database | undefined;
  try {
    // It holds password hashes, so only its owner may read it.
    if (file !== undefined) closeSync(openSync(file, 'a', 0o600));
    connection = new Libsql(file ?? ':memory:');
    connection.exec(`pragma busy_timeout = ${BUSY_PATIENCE_MS}`);
    // Before the next pragma, which writes.
    const hasFormat = connection.prepare("select 1 from sqlite_master where name = 'format'").all().length > 0;
    const [row] = hasFormat ? (connection.prepare('select version from format').all() as { version: number }[]) : [];
    checkVersion(row?.version ?? 0, `The database ${file ?? ''}`);
    // With `full`, a commit returns only once the log is on the medium.
    connection.exec('pragma journal_mode = wal; pragma synchronous = full');
    return connection;
  } catch (cause) {
    connection?.close();
    if (cause instanceof PlaymeshError) throw cause;
    throw wrapThrown(
      'bad-database',
      `The database ${file ?? ''} cannot be opened; check its rights, or restore a backup`,
      cause,
    );
  }
}

function adapt(statement: Libsql.Statement): SqliteStatement {
  // The library binds every number as a real, and takes bytes only in a Buffer.
  const bind = (values: readonly unknown[]): unknown[] =>
    values.map((value) =>
      Number.isSafeInteger(value) ? BigInt(value as number) : value instanceof Uint8Array ? Buffer.from(value) : value,
    );
  const unwrap = (row: Record<string, unknown>): unknown => {
    for (const name in row) if (row[name] instanceof ArrayBuffer) row[name] = new Uint8Array(row[name]);
    return row;
  };
  const all = (values: readonly unknown[]): unknown[] =>
    (statement.all(bind(values)) as Record<string, unknown>[]).map(unwrap);
  return {
    reader: statement.reader,
    all,
    run: (values) => statement.run(bind(values)),
    iterate: (values) => all(values).values(),
  };
}
