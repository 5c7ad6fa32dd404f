// Keeps every key with the peers who should hold it. Its root moves it, and the other holders make sure that it knows.
import { Recent } from '../../base/recent.js';
import { distance } from '../../overlay/ring.js';
import type { PeerId } from '../../peer/types.js';
import type { ValueOf } from '../../wire/codec.js';
import { covers, isForgotten } from '../entry.js';
import type { Parts } from '../parts.js';
import type { KeyRecord } from '../vault.js';
import type { Coordinator } from './coordinator.js';
import type { Holder } from './holder.js';
import { NUDGE } from './protocol.js';
import type { Vicinity } from './vicinity.js';

/** Changes of the leaves come in bursts. */
const SETTLE_MS = 150;
const MAX_AT_ONCE = 64;
/** A holder that goes on saying no, as a full one does, is looked into only this often. */
const DISSENT_EVERY_MS = 20_000;
const MAX_DISSENTS = 4096;
const MAX_LOST = 32;
const NUDGE_PATIENCE_MS = 8000;
/** One record is compared with its root this often, whether or not anything seems wrong. */
const COMPARE_EVERY_MS = 10_000;
const RETRY_EVERY_MS = 2000;
const HANDOVER_PATIENCE_MS = 2000;
const HANDOVER_CHECK_MS = 50;

export class Repair {
  readonly #parts: Parts;
  readonly #vicinity: Vicinity;
  readonly #holder: Holder;
  readonly #coordinator: Coordinator;
  /** The keys to see to, each with any peers that have disagreed about it. */
  readonly #queue = new Map<string, PeerId[] | undefined>();
  readonly #busy = new Set<string>();
  readonly #dissentedAtMs = new Recent<string, number>(MAX_DISSENTS);
  readonly #lost = new Recent<PeerId, true>(MAX_LOST);
  #stalePromises = new Set<string>();
  #isUnfinished = false;
  #isScanDue = false;
  #rota: Iterator<KeyRecord, undefined> | undefined;

  constructor(parts: Parts, vicinity: Vicinity, holder: Holder, coordinator: Coordinator) {
    const { overlay, router } = parts;
    this.#parts = parts;
    this.#vicinity = vicinity;
    this.#holder = holder;
    this.#coordinator = coordinator;
    vicinity.changed = () => this.#scanSoon();
    coordinator.dissent = (key, peer) => {
      const nowMs = parts.peer.env.nowMs();
      if (nowMs - (this.#dissentedAtMs.get(key + peer) ?? -Infinity) < DISSENT_EVERY_MS) return;
      this.#dissentedAtMs.set(key + peer, nowMs);
      this.#queue.set(key, [peer]);
      this.#isUnfinished = true;
    };
    // An install may come from a root that knows of other peers than this one does.
    holder.events.on('committed', ({ key }) => (this.#isUnfinished ||= this.#needsWork(parts.vault.records.get(key)!)));
    overlay.neighbours.events.on('lost', ({ neighbour }) => this.#lost.set(neighbour.id, true));
    router.serve(NUDGE, (nudge, holder) => this.#nudged(nudge, holder));
    overlay.every(RETRY_EVERY_MS, () => this.#isUnfinished && this.#scan());
    overlay.every(COMPARE_EVERY_MS, () => this.#compareOne());
  }

  /** What was read from the disk has missed whatever happened meanwhile. */
  start(): void {
    const { vault, overlay, settings } = this.#parts;
    const isOutdated = this.#vicinity.wasLongAway && !overlay.isFounder && this.#vicinity.isSure && !settings.keeper;
    for (const key of vault.records.keys()) {
      if (isOutdated) vault.setRecord(key, undefined);
      else this.#queue.set(key, []);
    }
    this.#work();
  }

  /** Once this peer has left the ring: resolves when the others have taken its keys over, or have stopped doing so. */
  async handOver(): Promise<void> {
    const { exchange, overlay, vault, peer } = this.#parts;
    const { handedOver } = this.#holder;
    const owed = [...vault.records.values()].filter(({ holders }) => holders.includes(peer.id));
    for (const record of owed) if (this.#mustTellRoot(record)) void this.#nudge(record);
    for (let waitedMs = 0; waitedMs < HANDOVER_PATIENCE_MS; waitedMs += HANDOVER_CHECK_MS) {
      if (owed.every(({ key }) => handedOver.has(key)) || overlay.neighbours.leaves.peers.length === 0) return;
      const before = handedOver.size;
      await exchange.sleep(HANDOVER_CHECK_MS);
      if (handedOver.size > before) waitedMs = 0;
    }
  }

  #scanSoon(): void {
    if (!this.#isScanDue) this.#parts.peer.env.after(SETTLE_MS, () => this.#scan());
    this.#isScanDue = true;
  }

  #scan(): void {
    this.#isScanDue = this.#isUnfinished = false;
    // A peer that is back under its old id may have lost records, or missed writes.
    const returned = [...this.#lost.keys()].filter(
      (id) => this.#parts.overlay.neighbours.get(id) && this.#lost.delete(id),
    );
    for (const record of this.#parts.vault.records.values()) {
      const isBack = (id: PeerId): boolean =>
        record.holders.includes(id) && (this.#isRoot(record) || this.#vicinity.nearestTo(record.place) === id);
      if (returned.some(isBack)) this.#queue.set(record.key, []);
      else if (!this.#queue.has(record.key) && this.#needsWork(record)) this.#queue.set(record.key, undefined);
    }
    this.#work();
  }

  #isRoot({ place }: KeyRecord): boolean {
    return this.#vicinity.nearestTo(place) === this.#parts.peer.id;
  }

  #needsWork(record: KeyRecord): boolean {
    if (!record.entry) return false;
    return this.#isRoot(record)
      ? !this.#coordinator.isWellPlaced(record)
      : record.epoch > 0 && this.#mustTellRoot(record);
  }

  /** A root that is no holder may not know of the key. The nearest holder tells it. */
  #mustTellRoot({ place, holders }: KeyRecord): boolean {
    const { peer, overlay, settings } = this.#parts;
    const root = this.#vicinity.nearestTo(place);
    if (root === undefined) return !settings.keeper || !holders.includes(peer.id);
    if (holders.includes(root)) return false;
    const nearest = overlay.neighbours.get(this.#vicinity.nearestTo(place, holders) ?? '');
    return !nearest || distance(overlay.neighbours.self.place, place) < distance(nearest.place, place);
  }

  #work(): void {
    for (const [key, witnesses] of this.#queue) {
      if (this.#busy.size >= MAX_AT_ONCE || this.#vicinity.isLeaving || !this.#parts.overlay.isJoined) return;
      if (this.#busy.has(key)) continue;
      this.#queue.delete(key);
      this.#busy.add(key);
      void this.#seeTo(key, witnesses).then((isDone) => {
        this.#busy.delete(key);
        this.#isUnfinished ||= !isDone;
        if (isDone) this.#work();
      });
    }
  }

  async #seeTo(key: string, witnesses: PeerId[] | undefined): Promise<boolean> {
    const record = this.#parts.vault.records.get(key);
    if (!record?.entry || (!witnesses && !this.#needsWork(record))) return true;
    if (!this.#isRoot(record)) return this.#nudge(record);
    return (await this.#coordinator.repair(key, witnesses ? { witnesses } : {})) !== undefined;
  }

  async #nudge({ key, place, epoch, entry }: KeyRecord): Promise<boolean> {
    this.#coordinator.forget(key);
    const nudge = { key, epoch, mark: entry! };
    const latest = await this.#parts.router.route(place, NUDGE, nudge, { patienceMs: NUDGE_PATIENCE_MS });
    if (latest !== undefined) this.#holder.release(key, latest);
    return latest !== undefined;
  }

  #nudged({ key, epoch, mark }: ValueOf<typeof NUDGE.request>, holder: PeerId): number | Promise<number | undefined> {
    const own = this.#parts.vault.records.get(key);
    const isOutOfCouncil = own && own.epoch > epoch && !own.holders.includes(holder);
    const isNoNews =
      own?.entry &&
      covers(own.entry, mark) &&
      (isOutOfCouncil || (own.epoch === epoch && epoch > 0 && own.entry.id === mark.id));
    return isNoNews ? own.epoch : this.#coordinator.repair(key, { witnesses: [holder] });
  }

  /** The slow comparison, which also clears away what has been dead for long enough. */
  #compareOne(): void {
    const { vault, notary } = this.#parts;
    const stale = this.#stalePromises;
    this.#stalePromises = new Set();
    for (const { key, entry } of vault.records.values()) {
      if (entry && !isForgotten(entry, notary.dateMs)) continue;
      if (entry) this.#coordinator.forget(key);
      // A promise with no entry is kept for one more turn, which outlasts the election that asked for it.
      if (entry || stale.has(key)) vault.setRecord(key, undefined);
      else this.#stalePromises.add(key);
    }
    const record = this.#rota?.next().value ?? (this.#rota = vault.records.values()).next().value;
    if (record && !this.#queue.has(record.key)) this.#queue.set(record.key, []);
    this.#work();
  }
}
