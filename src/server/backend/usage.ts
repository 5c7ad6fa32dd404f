// What each player has cost the hub, by day. It is counted in memory and written now and then.
import { DAY_MS } from '../../base/time.js';
import { batchesOf, type Database } from './database/database.js';
import type { Db, Tables } from './database/tables.js';

/** While the database is away, more players than this go uncounted. */
const MAX_UNWRITTEN = 100_000;

export class Usage {
  /** Since this hub started. */
  requests = 0;
  readonly #database: Database;
  #counts = new Map<string, { requests: number; relayedBytes: number }>();

  constructor(database: Database) {
    this.#database = database;
  }

  count(player: string, what: 'requests' | 'relayedBytes', amount: number): void {
    const counts = this.#counts.get(player) ?? { requests: 0, relayedBytes: 0 };
    counts[what] += amount;
    if (this.#counts.size < MAX_UNWRITTEN) this.#counts.set(player, counts);
  }

  /** What cannot be written now stays for the next call. */
  async flush(): Promise<void> {
    const dayMs = Math.floor(Date.now() / DAY_MS) * DAY_MS;
    const rows = [...this.#counts].map(([player, counts]) => ({ dayMs, player, ...counts }));
    this.#counts = new Map();
    let written = 0;
    try {
      // Small batches, since the embedded database holds up the process while it writes.
      for (const batch of batchesOf(rows, 100)) {
        await this.#database.transact((db) => addUsage(db, batch));
        written += batch.length;
        await new Promise(setImmediate);
      }
    } finally {
      for (const { player, requests, relayedBytes } of rows.slice(written)) {
        this.count(player, 'requests', requests);
        this.count(player, 'relayedBytes', relayedBytes);
      }
    }
  }
}

async function addUsage(db: Db, rows: Tables['usage'][]): Promise<void> {
  await db
    .insertInto('usage')
    .values(rows)
    .onConflict((conflict) =>
      conflict.columns(['dayMs', 'player']).doUpdateSet((eb) => ({
        requests: eb('usage.requests', '+', eb.ref('excluded.requests')),
        relayedBytes: eb('usage.relayedBytes', '+', eb.ref('excluded.relayedBytes')),
      })),
    )
    .execute();
}
