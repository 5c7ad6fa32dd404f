// Answers those who want one holder's copy with no agreement: now, or as soon as it changes.
import type { Cancel } from '../../base/env.js';
import type { ValueOf } from '../../wire/codec.js';
import { type Mark, outranks, type Signed } from '../entry.js';
import type { Parts } from '../parts.js';
import type { Holder } from './holder.js';
import { LOOK, WAIT } from './protocol.js';

const MAX_WAITING = 16_384;

type Sighting = ValueOf<typeof LOOK.reply>;

/** A fork may be settled for an entry of the same version that does not outrank it. */
const isNews = (entry: Signed, have: Mark | undefined): boolean =>
  !have || (entry.version >= have.version && entry.id !== have.id);

export class Lookout {
  readonly #parts: Parts;
  readonly #waiting = new Map<string, Set<(entry?: Signed) => void>>();
  #count = 0;

  constructor(parts: Parts, holder: Holder) {
    this.#parts = parts;
    parts.router.serve(
      LOOK,
      ({ key, have }) => this.#look(key, have),
      ({ key, have }, replies) => this.#sift(key, have, replies),
    );
    parts.router.serve(WAIT, (request) => this.#wait(request));
    holder.events.on('committed', (entry) => this.#waiting.get(entry.key)?.forEach((tell) => tell(entry)));
  }

  /** Sends the watchers on to the next root. Their timers would also keep a process from ending. */
  close(): void {
    for (const watchers of this.#waiting.values()) for (const tell of watchers) tell();
  }

  #look(key: string, have: Mark | undefined): Sighting {
    const record = this.#parts.vault.records.get(key);
    const entry = record && record.epoch > 0 ? record.entry : undefined;
    return { isHeld: entry !== undefined, entry: entry && outranks(entry, have) ? entry : undefined };
  }

  /** The latest authentic entry of each owner, and whether anyone has the key at all. */
  async #sift(key: string, have: Mark | undefined, sightings: Sighting[]): Promise<Sighting[]> {
    const entries = sightings.flatMap(({ entry }) => (entry && outranks(entry, have) ? [entry] : []));
    const byOwner = new Map<string, Signed>();
    for (const entry of entries.sort((a, b) => (outranks(a, b) ? -1 : 1))) {
      if (!byOwner.has(entry.owner) && (await this.#parts.notary.isAuthentic(entry, key)))
        byOwner.set(entry.owner, entry);
    }
    const isConfirmed = sightings.some(({ isHeld, entry }) => isHeld && !entry);
    return [...(isConfirmed ? [undefined] : []), ...byOwner.values()].map((entry) => ({ isHeld: true, entry }));
  }

  #wait({ key, have, waitMs }: ValueOf<typeof WAIT.request>): Promise<ValueOf<typeof WAIT.reply>> | undefined {
    const { vault, peer } = this.#parts;
    const record = vault.records.get(key);
    if (record?.isCommitted && isNews(record.entry!, have)) return Promise.resolve({ entry: record.entry });
    if (this.#count >= MAX_WAITING) return undefined;
    const watchers = this.#waiting.get(key) ?? new Set();
    return new Promise((resolve) => {
      const tell = (entry?: Signed): void => {
        if (entry && !isNews(entry, have)) return;
        cancel();
        this.#count--;
        watchers.delete(tell);
        if (watchers.size === 0) this.#waiting.delete(key);
        resolve({ entry });
      };
      const cancel: Cancel = peer.env.after(waitMs, tell);
      this.#count++;
      this.#waiting.set(key, watchers.add(tell));
    });
  }
}
