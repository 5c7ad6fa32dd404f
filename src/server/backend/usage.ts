// What each player has cost the hub, by day. It is counted in memory and written now and then.
import { DAY_MS } from '../../base/time.js';
import { batchesOf, type Database } from './database/database.js';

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

  async flush(): Promise<void> {
    const dayMs = Math.floor(Date.now() / DAY_MS) * DAY_MS;
    const rows = [...this.#counts].map(([player, counts]) => ({ dayMs, player, ...counts }));
    this.#counts = new Map();
    // Small batches, since the embedded database holds up the process while it writes.
    for (const batch of batchesOf(rows, 100)) {
      await this.#database.transact((db) =>
        db
          .insertInto('usage')
          .values(batch)
          .onConflict((conflict) =>
            conflict.columns(['dayMs', 'player']).doUpdateSet((eb) => ({
              requests: eb('usage.requests', '+', eb.ref('excluded.requests')),
              relayedBytes: eb('usage.relayedBytes', '+', eb.ref('excluded.relayedBytes')),
            })),
          )
          .execute(),
      );
      await new Promise(setImmediate);
    }
  }
}
