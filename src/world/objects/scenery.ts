// The objects around one player, and how they stream in: nearest first, coarse before fine, and ahead of the player.
import type { Cancel, Clock } from '../../base/env.js';
import { Recent } from '../../base/recent.js';
import type { Point } from '../../game/types.js';
import { distance, leastOf } from '../../space/geometry.js';
import type { Entry, Store } from '../../store/types.js';
import { decodeValue } from '../../wire/value.js';
import { type Coarse, DETAIL_PREFIX, OBJECT_PREFIX, unpacked } from './format.js';
import type { WorldObject } from './types.js';

const MAX_OBJECTS = 1024;
/** The first listing is short, so that what is nearest does not wait for the rest. */
const LISTED = { first: 24, most: 256 };
/** A listing reaches this share of the range further, and is made again when the player has used that up. */
const SPARE = 0.3;
const LIST_EVERY_MS = { least: 500, most: 12_000, afterFailure: 1500 };
const MAX_FETCHES = 3;
const REFETCH_MS = 3000;
const MAX_WATCHES = 256;

export interface Piece {
  object: WorldObject;
  entry: Entry;
  detailVersion: number;
  /** When this peer learnt of its version, or last ran its behavior. */
  touchedAtMs: number;
  heldDetailVersion: number;
  fetchDueMs: number;
}

export interface SceneryOwner {
  /** An object that this peer knew of has a new version, or is gone. */
  changed(id: string, places: readonly Point[]): void;
}

export class Scenery {
  readonly pieces = new Map<string, Piece>();
  isClosed = false;
  readonly #clock: Clock;
  readonly #store: Store;
  readonly #owner: SceneryOwner;
  readonly #watches = new Map<string, { untilMs: number; stop: Cancel }>();
  /** The last versions of objects that were removed lately, since a listing may be older than that news. */
  readonly #removed = new Recent<string, number>(MAX_OBJECTS);
  #listed: { at: Point; dueMs: number; soonestMs: number } | undefined;
  #isListing = false;
  #fetches = 0;

  constructor(clock: Clock, store: Store, owner: SceneryOwner) {
    this.#clock = clock;
    this.#store = store;
    this.#owner = owner;
  }

  /** `ahead` is where the player is heading. */
  stream(here: Point, ahead: Point, range: number, detailRange: number, nowMs: number): void {
    const middle = { x: (here.x + ahead.x) / 2, y: (here.y + ahead.y) / 2 };
    const radius = (1 + SPARE) * range + distance(here, ahead) / 2;
    const listed = this.#listed;
    const hasMoved = listed && nowMs >= listed.soonestMs && distance(listed.at, middle) > (SPARE * range) / 2;
    if (!this.#isListing && (!listed || hasMoved || nowMs >= listed.dueMs)) void this.#list(middle, radius);
    for (const [id, { object }] of this.pieces)
      if (distance(object, middle) > (1 + SPARE) * radius) this.pieces.delete(id);
    for (const [id, { untilMs, stop }] of this.#watches) if (nowMs >= untilMs && this.#watches.delete(id)) stop();
    const gapTo = ({ object, detailVersion, heldDetailVersion, fetchDueMs }: Piece): number => {
      const gap = Math.min(distance(object, here), distance(object, ahead));
      return heldDetailVersion < detailVersion && nowMs >= fetchDueMs && gap <= detailRange
        ? distance(object, middle)
        : Infinity;
    };
    for (let next; this.#fetches < MAX_FETCHES && (next = leastOf(this.pieces.values(), gapTo));)
      void this.#fetch(next);
  }

  /** Has the object's holder in the store send its changes here, until then at least. */
  watch(id: string, untilMs: number): void {
    const watch = this.#watches.get(id);
    if (watch) watch.untilMs = Math.max(watch.untilMs, untilMs);
    if (watch || this.#watches.size >= MAX_WATCHES || this.isClosed) return;
    const key = OBJECT_PREFIX + id;
    this.#watches.set(id, { untilMs, stop: this.#store.watch(key, (entry) => this.take(id, entry)) });
    // A watch says nothing of a key that is gone already.
    if (this.pieces.has(id)) void this.#confirm(id);
  }

  /** Undefined means that it was removed. */
  take(id: string, entry: Entry | undefined): void {
    const coarse = unpacked(entry);
    const piece = this.pieces.get(id);
    if (coarse) return this.#add(coarse);
    if (piece === undefined) return;
    this.pieces.delete(id);
    this.#removed.set(id, piece.object.version);
    this.#owner.changed(id, [piece.object]);
  }

  close(): void {
    this.isClosed = true;
    for (const { stop } of this.#watches.values()) stop();
    this.#watches.clear();
  }

  #add({ object, entry, detailVersion }: Coarse): void {
    const piece = this.pieces.get(object.id);
    const touchedAtMs = this.#clock.nowMs();
    if (object.version <= (piece?.object.version ?? this.#removed.get(object.id) ?? 0)) return;
    if (piece) {
      const earlier = piece.object;
      Object.assign(piece, {
        object: { ...object, detail: detailVersion > 0 ? earlier.detail : undefined },
        entry,
        detailVersion,
        touchedAtMs,
      });
      this.#owner.changed(object.id, [earlier, object]);
    } else if (this.pieces.size < MAX_OBJECTS) {
      this.pieces.set(object.id, { object, entry, detailVersion, touchedAtMs, heldDetailVersion: 0, fetchDueMs: 0 });
    }
  }

  async #list(at: Point, radius: number): Promise<void> {
    const limit = this.#listed ? LISTED.most : LISTED.first;
    const known = new Set(this.pieces.values());
    this.#isListing = true;
    const entries = await this.#store.near(at, radius, { limit, prefix: OBJECT_PREFIX }).catch(() => undefined);
    const nowMs = this.#clock.nowMs();
    const isCut = entries?.length === limit;
    const waitMs = !entries ? LIST_EVERY_MS.afterFailure : isCut && limit < LISTED.most ? 0 : LIST_EVERY_MS.most;
    this.#listed = { at, dueMs: nowMs + waitMs, soonestMs: nowMs + LIST_EVERY_MS.least };
    this.#isListing = false;
    if (entries === undefined || this.isClosed) return;
    for (const coarse of entries.flatMap((entry) => unpacked(entry) ?? [])) {
      this.#add(coarse);
      known.delete(this.pieces.get(coarse.object.id)!);
    }
    // A listing may be stale, so what it lacks is looked up before it is taken for gone.
    const covered = isCut ? distance(at, entries.at(-1)!.at) : radius;
    for (const { object } of known) if (distance(object, at) < covered) await this.#confirm(object.id);
  }

  async #confirm(id: string): Promise<void> {
    const before = this.pieces.get(id)?.object.version;
    try {
      const entry = await this.#store.get(OBJECT_PREFIX + id);
      if (!this.isClosed && (entry || this.pieces.get(id)?.object.version === before)) this.take(id, entry);
    } catch {
      // The store cannot tell just now, so the object stays.
    }
  }

  /** A fast read may be stale, and then a safe one follows. */
  async #fetch(piece: Piece): Promise<void> {
    const read = piece.fetchDueMs === 0 ? 'fast' : 'safe';
    const wanted = piece.detailVersion;
    piece.fetchDueMs = Infinity;
    this.#fetches++;
    const entry = await this.#store.get(DETAIL_PREFIX + piece.object.id, { read }).catch(() => undefined);
    const isFresh = entry !== undefined && entry.version >= wanted;
    this.#fetches--;
    piece.fetchDueMs = isFresh ? 0 : this.#clock.nowMs() + (read === 'fast' ? 0 : REFETCH_MS);
    if (!isFresh) return;
    piece.heldDetailVersion = entry.version;
    piece.object = { ...piece.object, detail: decodeValue(entry.value)?.value };
  }
}
