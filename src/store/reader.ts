// Reads that need no agreement: the first authentic copy, or the latest of all that can be found. Also watching.
import { placeOfKey } from '../overlay/ring.js';
import type { PeerId } from '../peer/types.js';
import type { Client } from './client.js';
import { LONGEST_WAIT_MS, LOOK, WAIT } from './durable/protocol.js';
import { isLive, latestOf, type Signed } from './entry.js';
import { Auditor } from './groups/auditor.js';
import type { GroupCopies } from './groups/copies.js';
import type { Parts } from './parts.js';

/** The next holder is asked once one has taken this many of its round trips, and a little more. */
const HEDGE = { roundTrips: 1.3, slackMs: 25, unmeasuredMs: 250 };
const LOOK_PATIENCE_MS = 2000;
const FETCH_PATIENCE_MS = 1200;
const NARROW = { routes: 2, width: 1 };
/** With half of all peers lying, fewer than three ways from each would die out. */
const WIDE = { routes: 12, width: 3 };
/** Having met a lie, a peer searches widely for this long. */
const WARY_MS = 600_000;
/** A copy that is behind for longer than this is no mere delay. */
const LONGEST_LAG_MS = 5000;
const WATCH_RETRY_MS = 500;
const WAIT_SLACK_MS = 3000;

export class Reader {
  readonly #parts: Parts;
  readonly #client: Client;
  readonly #copies: GroupCopies;
  readonly #auditor: Auditor;
  #waryUntilMs = -Infinity;

  constructor(parts: Parts, client: Client, copies: GroupCopies) {
    this.#parts = parts;
    this.#client = client;
    this.#copies = copies;
    this.#auditor = new Auditor(parts, client, copies);
    parts.notary.forged = () => this.#beWary();
  }

  async fast(key: string): Promise<Signed | undefined> {
    const found = this.#copies.current(key) ?? (await this.#firstCopy(key));
    return found ? this.#noOlderThanSeen(found) : this.#safeOrOwn(key);
  }

  async parallel(key: string): Promise<Signed | undefined> {
    const holders = this.#copies.holdersOf(key);
    const answers = await Promise.all(holders.map((peer) => this.#copies.fetch(peer, key, FETCH_PATIENCE_MS)));
    const near = answers.filter((entry) => entry !== undefined);
    const have = latestOf(near);
    if (have && near.some((entry) => this.#isOverdue(entry, have))) this.#beWary();
    const isUnanimous = near.length === 0 || answers.every((entry) => entry?.id === have?.id);
    let far = isUnanimous && !this.#isWary ? await this.#search(key, have, NARROW) : undefined;
    if (!far || far.some((entry) => have && entry)) far = await this.#search(key, have, WIDE);
    const all = [...near, ...(far ?? []).filter((entry) => entry !== undefined)];
    if (all.length === 0) return this.#safeOrOwn(key);
    const owner = this.#client.lastSeen(key)?.owner ?? commonestOwnerOf(all);
    const latest = latestOf(all.filter((entry) => entry.owner === owner));
    if (!latest) return this.#client.read(key);
    // The latest version of a busy key is never old.
    const lags = (entry?: Signed): boolean =>
      !!entry && (this.#isOverdue(entry, latest) || entry.version + 1 < latest.version);
    const laggards = holders.filter((_, index) => lags(answers[index]));
    void this.#auditor.audit(laggards, latest);
    return this.#noOlderThanSeen(latest);
  }

  /** Asks the key's root for news, again and again. Nothing is left behind there if this peer goes. */
  async watch(key: string, isWanted: () => boolean, tell: (entry: Signed | undefined) => void): Promise<void> {
    const { router, exchange, notary } = this.#parts;
    const place = placeOfKey(key);
    let have: Signed | undefined;
    let told: Signed | undefined;
    while (isWanted()) {
      const untilExpiryMs = told ? (told.expiresAtMs ?? Infinity) - notary.dateMs : Infinity;
      const waitMs = Math.max(0, Math.min(LONGEST_WAIT_MS, untilExpiryMs));
      const reply = await router.route(place, WAIT, { key, have, waitMs }, { patienceMs: waitMs + WAIT_SLACK_MS });
      const entry = reply?.entry;
      const isNews =
        entry &&
        entry.id !== have?.id &&
        entry.version >= (have?.version ?? 0) &&
        (await notary.isAuthentic(entry, key));
      if (isNews) have = entry;
      const live = isLive(have, notary.dateMs) ? have : undefined;
      if (live !== told && isWanted()) tell((told = live));
      else if (!isNews) await exchange.sleep(reply ? 0 : WATCH_RETRY_MS);
    }
  }

  get #isWary(): boolean {
    return this.#parts.peer.env.nowMs() < this.#waryUntilMs;
  }

  #beWary(): void {
    this.#waryUntilMs = this.#parts.peer.env.nowMs() + WARY_MS;
  }

  /** Whether a copy has missed a version that it should long have. */
  #isOverdue(entry: Signed, latest: Signed): boolean {
    return entry.version < latest.version && this.#parts.notary.dateMs - latest.writtenAtMs > LONGEST_LAG_MS;
  }

  /** An undefined among the findings is a holder with nothing later. Undefined if no holder was reached. */
  async #search(
    key: string,
    have: Signed | undefined,
    breadth: typeof WIDE,
  ): Promise<(Signed | undefined)[] | undefined> {
    const { router, settings } = this.#parts;
    const sightings = await router.search(
      placeOfKey(key),
      LOOK,
      { key, have },
      { ...breadth, reach: settings.copies.overlay },
    );
    return sightings.length > 0 ? sightings.map(({ entry }) => entry) : undefined;
  }

  /** Asks the nearest holder in the group, and the next whenever one is late. After a miss, the overlay too. */
  #firstCopy(key: string): Promise<Signed | undefined> {
    const { exchange, peer } = this.#parts;
    const rttOf = (holder: PeerId): number => exchange.rttMs(holder) ?? HEDGE.unmeasuredMs;
    const holders = this.#copies.holdersOf(key).filter((holder) => holder !== peer.id && !exchange.isSilent(holder));
    holders.sort((a, b) => rttOf(a) - rttOf(b));
    return new Promise((resolve) => {
      let waiting = 0;
      let hasLooked = false;
      let isDone = false;
      let cancelHedge = (): void => undefined;
      const follow = async (asked: Promise<Signed | undefined>): Promise<void> => {
        waiting++;
        const entry = await asked;
        waiting--;
        if (!entry && !isDone) askMore(true);
        if (!entry && waiting > 0) return;
        isDone = true;
        cancelHedge();
        resolve(entry);
      };
      const askMore = (hasMissed: boolean): void => {
        const holder = holders.shift();
        cancelHedge();
        if (holder !== undefined) {
          void follow(this.#copies.fetch(holder, key, FETCH_PATIENCE_MS));
          cancelHedge = peer.env.after(HEDGE.roundTrips * rttOf(holder) + HEDGE.slackMs, () => askMore(false));
        }
        if (hasLooked || (holder !== undefined && !hasMissed)) return;
        hasLooked = true;
        void follow(this.#look(key));
      };
      askMore(false);
    });
  }

  async #look(key: string): Promise<Signed | undefined> {
    const { router, notary } = this.#parts;
    const reply = await router.route(placeOfKey(key), LOOK, { key, have: undefined }, { patienceMs: LOOK_PATIENCE_MS });
    return reply?.entry && (await notary.isAuthentic(reply.entry, key)) ? reply.entry : undefined;
  }

  #noOlderThanSeen(entry: Signed): Signed {
    const seen = this.#client.lastSeen(entry.key);
    return seen && (seen.version >= entry.version || seen.owner !== entry.owner) ? seen : entry;
  }

  /** Only a majority can say that a key is absent. If none can be had, this peer's own copy is better than nothing. */
  async #safeOrOwn(key: string): Promise<Signed | undefined> {
    try {
      return await this.#client.read(key);
    } catch (error) {
      const own = this.#client.bestGuess(key);
      if (own) return own;
      throw error;
    }
  }
}

/** Anyone can sign a key as its own. Undefined unless one owner has more copies than any other. */
function commonestOwnerOf(entries: readonly Signed[]): string | undefined {
  const counts = new Map<string, number>();
  for (const { owner } of entries) counts.set(owner, (counts.get(owner) ?? 0) + 1);
  const [first, second] = [...counts].sort((a, b) => b[1] - a[1]);
  return first![1] > (second?.[1] ?? 0) ? first![0] : undefined;
}
