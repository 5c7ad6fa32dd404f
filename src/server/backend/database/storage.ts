// Where a hub keeps its things: in its data folder, in PostgreSQL, or with neither in memory.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { Shelf } from '../../../base/env.js';
import { KEY_FILE, RETIRED_FILE, REVOKED_FILE } from '../../../hub/authority.js';
import { DataFolder } from '../../../platform/node/data-folder.js';
import type { Database } from './database.js';
import { migrate } from './migrations.js';
import { readShelf, SharedShelf, writeShelf } from './shelf.js';

export const DATABASE_FILE = 'hub.db';
export const ADMIN_TOKEN = 'admin-token';
export const SESSION_KEY = 'session-key-1';
const SECRETS = [KEY_FILE, ADMIN_TOKEN, SESSION_KEY];
export const SHELF_NAMES = [...SECRETS, RETIRED_FILE, REVOKED_FILE];

export interface Place {
  readonly dataDir?: string | undefined;
  readonly databaseUrl?: string | undefined;
}

export interface Storage {
  readonly database: Database;
  readonly shelf: Shelf;
}

/** As it is, with no migration. */
export async function openDatabase(
  { dataDir, databaseUrl }: Place,
  report: (error: unknown) => void,
): Promise<Database> {
  if (databaseUrl !== undefined) return (await import('./postgres.js')).openPostgres(databaseUrl, report);
  if (dataDir !== undefined) new DataFolder(dataDir);
  return (await import('./embedded.js')).openEmbedded(dataDir === undefined ? undefined : join(dataDir, DATABASE_FILE));
}

/** Brings the database up to date, and at the first start makes the secrets. */
export async function openStorage(place: Place, report: (error: unknown) => void): Promise<Storage> {
  const database = await openDatabase(place, report);
  const newSecret = (): string => randomBytes(32).toString('hex');
  try {
    const isShared = database.dialect === 'postgres';
    await database.alter(async (db) => {
      await migrate(db, database.dialect);
      const kept = isShared ? await readShelf(db) : undefined;
      for (const name of SECRETS) if (kept && !kept.has(name)) await writeShelf(db, name, undefined, newSecret());
    });
    if (isShared) {
      const shelf = new SharedShelf(database, report);
      await shelf.refresh();
      return { database, shelf };
    }
    const shelf = place.dataDir === undefined ? new Map<string, string>() : new DataFolder(place.dataDir);
    // The hub's key is the authority's to make, and to complain of.
    for (const name of [ADMIN_TOKEN, SESSION_KEY]) if (!shelf.get(name)) shelf.set(name, newSecret());
    return { database, shelf };
  } catch (error) {
    await database.close();
    throw error;
  }
}
