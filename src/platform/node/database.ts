// One volume as an SQLite file. The library is native, so only a process that keeps a store on disk loads it.
import { createRequire } from 'node:module';
import type Libsql from 'libsql';
import { type DiskChanges, newerDiskError } from '../../base/disk.js';
import type { Cancel } from '../../base/env.js';

const FORMAT = 1;
/** For a reader in another process, which holds a lock only while it opens or closes the file. */
const BUSY_PATIENCE_MS = 2000;
const ERRORS = { busy: 5, corrupt: 11, notADatabase: 26 };

function connect(file: string): Libsql.Database {
  return new (createRequire(import.meta.url)('libsql') as typeof Libsql)(file);
}

function isError(error: unknown, name: keyof typeof ERRORS): boolean {
  return (((error as { rawCode?: number }).rawCode ?? 0) & 0xff) === ERRORS[name];
}

export function isDamage(error: unknown): boolean {
  return isError(error, 'corrupt') || isError(error, 'notADatabase');
}

/** A lock that the system releases however the process ends. Undefined if someone has it. */
export function tryLock(file: string): Cancel | undefined {
  const lock = connect(file);
  try {
    lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return () => void lock.close();
  } catch (error) {
    lock.close();
    if (isError(error, 'busy')) return undefined;
    throw error;
  }
}

/** One moment's contents, even while another process writes. */
export function readDatabase(file: string): Map<string, Uint8Array> {
  const database = connect(file);
  try {
    if (formatOf(database, file) === 0) return new Map();
    // Unlike the library's row iterator, `exec` reports damage.
    database.exec('SELECT sum(length(hex(value))) FROM contents');
    const rows = database.prepare('SELECT name, value FROM contents').raw().all() as [unknown, unknown][];
    return new Map(rows.map(([name, value]) => [String(name), new Uint8Array(Buffer.isBuffer(value) ? value : [])]));
  } finally {
    database.close();
  }
}

function formatOf(database: Libsql.Database, file: string): number {
  database.exec(`PRAGMA busy_timeout = ${BUSY_PATIENCE_MS}`);
  const [format] = database.prepare('PRAGMA user_version').raw().get() as [number];
  if (format > FORMAT) throw newerDiskError(file);
  return format;
}

export class DatabaseWriter {
  readonly #database: Libsql.Database;

  constructor(file: string) {
    const database = (this.#database = connect(file));
    const isNew = formatOf(database, file) === 0;
    // With FULL, a commit returns only once the log is on the medium.
    database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL');
    const table = 'CREATE TABLE contents (name TEXT PRIMARY KEY, value BLOB NOT NULL)';
    if (isNew) database.exec(`BEGIN; ${table}; PRAGMA user_version = ${FORMAT}; COMMIT`);
  }

  /** All or nothing. */
  write(changes: DiskChanges): void {
    const database = this.#database;
    const put = database.prepare('REPLACE INTO contents VALUES (?, ?)');
    const remove = database.prepare('DELETE FROM contents WHERE name = ?');
    database.exec('BEGIN IMMEDIATE');
    try {
      for (const [name, value] of changes) {
        if (value) put.run(name, Buffer.from(value));
        else remove.run(name);
      }
      database.exec('COMMIT');
    } finally {
      if (database.inTransaction) database.exec('ROLLBACK');
    }
  }

  close(): void {
    try {
      // The library closes the file only at the next garbage collection, too late to leave all in that one file.
      this.#database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    } catch {
      // On a full disk the log stays, and is read the next time.
    }
    this.#database.close();
  }
}
