// Backups. A backup is itself an embedded database, with the hub's keys inside, so one copy serves every direction.
import { closeSync, existsSync, openSync, readSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { PlaymeshError, wrapThrown } from '../../../base/errors.js';
import { DataFolder } from '../../../platform/node/data-folder.js';
import type { Database } from './database.js';
import { openEmbedded } from './embedded.js';
import { checkVersion, type Dialect, migrate } from './migrations.js';
import { readShelf, writeShelf } from './shelf.js';
import { ADMIN_TOKEN, DATABASE_FILE, openDatabase, type Place, SHELF_NAMES } from './storage.js';
import type { Db } from './tables.js';

const MAGIC = 'SQLite format 3';
const PAGE_ROWS = 200;
const ignore = (): void => undefined;

/** Takes one moment's state, also of a hub that is running. Resolves to the number of rows. */
export async function backUp(from: Place, file: string): Promise<number> {
  if (existsSync(file)) throw new PlaymeshError('bad-option', `${file} exists already. Name another file.`);
  const draft = `${file}.${process.pid}`;
  try {
    const rows = await using(openExisting(from), (source) =>
      using(openEmbedded(draft), (target) => copy(source, folderOf(from), target, undefined)),
    );
    renameSync(draft, file);
    return rows;
  } finally {
    for (const suffix of ['', '-wal', '-shm']) rmSync(draft + suffix, { force: true });
  }
}

export function restore(file: string, to: Place): Promise<number> {
  if (!existsSync(file)) return Promise.reject(new PlaymeshError('bad-file', `There is no backup at ${file}.`));
  return using(Promise.resolve(file).then(openBackup), (source) =>
    using(openDatabase(to, ignore), (target) => copy(source, undefined, target, folderOf(to))),
  );
}

export function move(from: Place, to: Place): Promise<number> {
  return using(openExisting(from), (source) =>
    using(openDatabase(to, ignore), (target) => copy(source, folderOf(from), target, folderOf(to))),
  );
}

export function readAdminToken(place: Place): Promise<string | undefined> {
  return using(openExisting(place), async (database) =>
    (folderOf(place) ?? (await database.read(readShelf))).get(ADMIN_TOKEN),
  );
}

function openBackup(file: string): Database {
  try {
    // SQLite would take an empty file for a database, and write to it.
    const [descriptor, start] = [openSync(file, 'r'), Buffer.alloc(MAGIC.length)];
    readSync(descriptor, start);
    closeSync(descriptor);
    if (start.toString() === MAGIC) return openEmbedded(file);
  } catch (cause) {
    throw cause instanceof PlaymeshError ? cause : wrapThrown('bad-file', `${file} cannot be read`, cause);
  }
  throw new PlaymeshError('bad-file', `${file} is not a backup. Make one with \`playmesh database backup\`.`);
}

function openExisting(place: Place): Promise<Database> {
  if (place.databaseUrl !== undefined || existsSync(join(place.dataDir ?? '', DATABASE_FILE)))
    return openDatabase(place, ignore);
  return Promise.reject(
    new PlaymeshError('bad-data-folder', `No hub has run in ${place.dataDir ?? ''}. Check the folder's name.`),
  );
}

/** Where the keys are, unless they are in the database. */
function folderOf({ dataDir, databaseUrl }: Place): DataFolder | undefined {
  return databaseUrl === undefined && dataDir !== undefined ? new DataFolder(dataDir) : undefined;
}

async function using<Result>(
  opening: Database | Promise<Database>,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  const database = await opening;
  try {
    return await work(database);
  } catch (cause) {
    throw cause instanceof PlaymeshError
      ? cause
      : wrapThrown('bad-database', 'Nothing was changed, since a database failed', cause);
  } finally {
    await database.close();
  }
}

/** All or nothing. The target gets the source's version, and is migrated when a hub next opens it. */
function copy(
  source: Database,
  sourceKeys: DataFolder | undefined,
  target: Database,
  targetKeys: DataFolder | undefined,
): Promise<number> {
  return source.read((from) =>
    target.alter(async (to) => {
      const { version } = await from.selectFrom('format').select('version').executeTakeFirstOrThrow();
      checkVersion(version, 'The source');
      if (
        (await tablesOf(to, target.dialect)).length > 0 ||
        SHELF_NAMES.some((name) => targetKeys?.get(name) !== undefined)
      ) {
        throw new PlaymeshError(
          'not-empty',
          'A hub has already used the place to copy to. Choose an empty folder or database.',
        );
      }
      await migrate(to, target.dialect, version);
      let rows = 0;
      for (const table of await tablesOf(to, target.dialect)) {
        if (table !== 'format' && table !== 'shelf') rows += await copyTable(from, source.dialect, to, table);
      }
      const shelf = await readShelf(from);
      for (const name of SHELF_NAMES) {
        const value = sourceKeys ? sourceKeys.get(name) : shelf.get(name);
        if (value === undefined) continue;
        if (targetKeys) targetKeys.set(name, value);
        else await writeShelf(to, name, undefined, value);
      }
      return rows;
    }),
  );
}

async function tablesOf(db: Db, dialect: Dialect): Promise<string[]> {
  const query =
    dialect === 'sqlite'
      ? sql<{ name: string }>`select name from sqlite_master where type = 'table'`
      : sql<{ name: string }>`select tablename as name from pg_tables where schemaname = 'playmesh'`;
  return (await query.execute(db)).rows.map(({ name }) => name);
}

async function copyTable(from: Db, dialect: Dialect, to: Db, table: string): Promise<number> {
  type Row = Record<string, unknown>;
  const name = sql.table(table);
  if (dialect === 'postgres') await sql`declare ${name} cursor for select * from ${name}`.execute(from);
  for (let count = 0, last: unknown = 0; ;) {
    const page =
      dialect === 'postgres'
        ? sql<Row>`fetch ${sql.lit(PAGE_ROWS)} from ${name}`
        : sql<Row>`select rowid as "_place", * from ${name} where rowid > ${last} order by rowid limit ${PAGE_ROWS}`;
    const { rows } = await page.execute(from);
    if (rows.length === 0) return count;
    last = rows.at(-1)!._place;
    const columns = Object.keys(rows[0]!).filter((column) => column !== '_place');
    const values = rows.map((row) => sql`(${sql.join(columns.map((column) => row[column]))})`);
    await sql`insert into ${name} (${sql.join(columns.map((column) => sql.id(column)))}) values ${sql.join(values)}`.execute(
      to,
    );
    count += rows.length;
  }
}
