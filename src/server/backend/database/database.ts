// What the backend needs of a database. Transactions are serializable in both, so code that reads and then writes is safe.
import type { Dialect } from './migrations.js';
import type { Db } from './tables.js';

export interface Database {
  readonly dialect: Dialect;
  /** `work` may run several times, until it meets no conflict. Once this resolves, the change is on disk. */
  transact<Result>(work: (db: Db) => Promise<Result>): Promise<Result>;
  /** Sees one moment, however long it takes, and holds up no other process. */
  read<Result>(work: (db: Db) => Promise<Result>): Promise<Result>;
  /** For migrations and restores: runs once, and other hubs that do the same wait. */
  alter<Result>(work: (db: Db) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

/** Both databases limit the parameters of one statement. */
export function* batchesOf<Item>(items: readonly Item[], size = 500): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
