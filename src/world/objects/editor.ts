// Changing objects. Each change is a safe write to the store, after which those around are told to look.
import { checkOption } from '../../base/check.js';
import { PlaymeshError, show } from '../../base/errors.js';
import type { Point } from '../../game/types.js';
import type { PutOptions, Store } from '../../store/types.js';
import { checkPlace } from '../checks.js';
import type { Overlay } from '../overlay.js';
import {
  type Coarse,
  DETAIL_PREFIX,
  MAX_ID_LENGTH,
  MAX_KIND_LENGTH,
  OBJECT_PREFIX,
  packed,
  packedDetail,
  unpacked,
} from './format.js';
import type { Scenery } from './scenery.js';
import type { NewObject, ObjectChange, WorldObject } from './types.js';

const MAX_ATTEMPTS = 64;
/** Errors of the store that only mean that it cannot tell just now, so that a behavior simply runs again. */
const PASSING = ['unknown', 'outcome-unknown', 'contended', 'closed'];

type Naming = (id: string, places: readonly Point[]) => void;

export class Editor {
  readonly #overlay: Overlay;
  readonly #store: Store;
  readonly #scenery: Scenery;
  readonly #name: Naming;

  constructor(overlay: Overlay, store: Store, scenery: Scenery, name: Naming) {
    this.#overlay = overlay;
    this.#store = store;
    this.#scenery = scenery;
    this.#name = name;
  }

  async place(id: string, object: NewObject): Promise<boolean> {
    this.#check(id);
    checkOption.object('An object', object, ['kind', 'at', 'data', 'detail', 'writers', 'lifetimeMs']);
    const { kind, at, data, detail, writers = 'anyone', ...lifetime } = object;
    checkOption.text('kind', kind, MAX_KIND_LENGTH);
    checkPlace('at', at, this.#overlay.rules);
    const [value, fine] = [packed(kind, data, 0), detail === undefined ? undefined : packedDetail(detail)];
    const options = { at: { x: at.x, y: at.y }, writers, ...lifetime };
    const { entry, written } = await this.#store.update(
      OBJECT_PREFIX + id,
      (old) => (old ? undefined : value),
      options,
    );
    this.#scenery.take(id, entry);
    if (written) this.#name(id, [at]);
    if (written && fine) await this.#putDetail(unpacked(entry)!, fine);
    return written;
  }

  async update(id: string, change: (object: WorldObject) => ObjectChange | undefined): Promise<boolean> {
    this.#check(id);
    checkOption.callback('change', change);
    return this.#rewrite(id, ({ object }) =>
      change({ ...object, detail: this.#scenery.pieces.get(id)?.object.detail }),
    );
  }

  async setDetail(id: string, detail: unknown): Promise<boolean> {
    this.#check(id);
    const fine = packedDetail(detail);
    const coarse = unpacked(await this.#store.get(OBJECT_PREFIX + id));
    return coarse !== undefined && this.#putDetail(coarse, fine);
  }

  async remove(id: string): Promise<boolean> {
    this.#check(id);
    const coarse = unpacked(await this.#store.get(OBJECT_PREFIX + id));
    if (!coarse || !(await this.#store.delete(OBJECT_PREFIX + id))) return false;
    this.#scenery.take(id, undefined);
    this.#name(id, [coarse.object]);
    if (coarse.detailVersion > 0) await this.#store.delete(DETAIL_PREFIX + id);
    return true;
  }

  async apply({ id, version }: WorldObject, change: ObjectChange | 'remove'): Promise<void> {
    try {
      if (change === 'remove') await this.remove(id);
      else await this.#rewrite(id, ({ object }) => (object.version === version ? change : undefined));
    } catch (error) {
      if (!(error instanceof PlaymeshError && PASSING.includes(error.code))) throw error;
    }
  }

  async #putDetail({ object: { id }, entry }: Coarse, fine: Uint8Array): Promise<boolean> {
    const lifetime = this.#lifetimeOf(entry.expiresAtMs);
    const { version } = await this.#store.put(DETAIL_PREFIX + id, fine, {
      at: entry.at,
      writers: entry.writers,
      ...lifetime,
    });
    return this.#rewrite(id, () => ({}), version);
  }

  /** The store takes a place before it shows the entry, so a change that moves the object is worked out first. */
  async #rewrite(
    id: string,
    change: (coarse: Coarse) => ObjectChange | undefined,
    detailVersion = 0,
  ): Promise<boolean> {
    const key = OBJECT_PREFIX + id;
    const known = this.#scenery.pieces.get(id)?.entry;
    let entry = known ?? (await this.#store.get(key));
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const coarse = unpacked(entry);
      const changes = coarse && change(coarse);
      // Declining is final only on an entry that the store has confirmed.
      if (!changes && (attempt > 0 || !known)) return false;
      const { value, options } = changes
        ? this.#rewritten(coarse, changes, detailVersion)
        : { value: undefined, options: {} };
      const version = entry?.version;
      const result = await this.#store.update(key, (now) => (now?.version === version ? value : undefined), options);
      this.#scenery.take(id, (entry = result.entry));
      if (result.written) this.#name(id, [coarse!.object, entry!.at]);
      if (result.written || entry?.version === version) return result.written;
    }
    throw new PlaymeshError('contended', `Others kept changing ${show(id)}. Try again.`);
  }

  #rewritten(coarse: Coarse, changes: ObjectChange, detailVersion: number): { value: Uint8Array; options: PutOptions } {
    const { object, entry } = coarse;
    checkOption.object('A change', changes, ['at', 'data']);
    const { at = entry.at, data = object.data } = changes;
    checkPlace('at', at, this.#overlay.rules);
    return {
      value: packed(object.kind, data, Math.max(detailVersion, coarse.detailVersion)),
      options: { at: { x: at.x, y: at.y }, ...this.#lifetimeOf(entry.expiresAtMs) },
    };
  }

  /** A change does not prolong an object's life. */
  #lifetimeOf(expiresAtMs: number | undefined): { lifetimeMs?: number } {
    return expiresAtMs === undefined
      ? {}
      : { lifetimeMs: Math.max(1, expiresAtMs - this.#overlay.peer.hub.judge.dateMs) };
  }

  #check(id: string): void {
    if (this.#scenery.isClosed) throw new PlaymeshError('closed', 'These objects are closed. Open them again.');
    checkOption.text("An object's id", id, MAX_ID_LENGTH);
  }
}
