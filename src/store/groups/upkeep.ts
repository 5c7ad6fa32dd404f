// Keeps group copies where they belong as members and centres change, and slowly compares them with the overlay's.
import type { PeerId } from '../../peer/types.js';
import { placeOfKey } from '../../overlay/ring.js';
import type { Client } from '../client.js';
import { LOOK, OFFER } from '../durable/protocol.js';
import type { Vicinity } from '../durable/vicinity.js';
import { isForgotten, type Signed } from '../entry.js';
import type { Parts } from '../parts.js';
import type { Candidate } from '../placement.js';
import type { KeyRecord } from '../vault.js';
import type { GroupCopies } from './copies.js';
import type { Membership } from './membership.js';
import { MOVED } from './protocol.js';

const COMPARE_EVERY_MS = 15_000;
/** How many copies are confirmed with the overlay, and how many are sent to other groups, in a second. */
const CONFIRMS_PER_TICK = 32;
const MOVES_PER_TICK = 64;
/** A copy may come a moment before the roster that makes this peer its holder. */
const STRAY_TICKS = 2;
/** How many holders offer a copy to a new one. One may have crashed unnoticed. */
const OFFERERS = 2;
/** If a holder has not moved a copy to its new group in this time, the next tries. */
const MOVE_TURN_MS = 3000;

export class Upkeep {
  readonly #parts: Parts;
  readonly #membership: Membership;
  readonly #copies: GroupCopies;
  readonly #client: Client;
  readonly #vicinity: Vicinity;
  /** The members as of the last time that copies were offered round. */
  #settled: readonly Candidate[] = [];
  #ticksToTidy = 0;
  #isTidying = false;
  readonly #checking = new Set<string>();
  readonly #moveAtMs = new WeakMap<Signed, number>();
  #copyRota: Iterator<Signed, undefined> | undefined;
  #recordRota: Iterator<KeyRecord, undefined> | undefined;

  constructor(parts: Parts, membership: Membership, copies: GroupCopies, client: Client, vicinity: Vicinity) {
    this.#parts = parts;
    this.#membership = membership;
    this.#copies = copies;
    this.#client = client;
    this.#vicinity = vicinity;
    membership.changed = () => (this.#ticksToTidy = 1);
    copies.strayed = () => (this.#ticksToTidy ||= STRAY_TICKS);
    parts.exchange.hear(MOVED, ({ key }) => {
      const held = parts.vault.copies.get(key);
      if (held && copies.elsewhere(held)) this.#drop(held);
    });
    parts.overlay.every(0, () => this.#tick());
    parts.overlay.every(COMPARE_EVERY_MS, () => this.#compareOne());
    parts.overlay.every(COMPARE_EVERY_MS, () => this.#republishOne());
  }

  /** Offers every copy to those who hold it once this peer has gone. */
  async handOver(): Promise<void> {
    const { vault, peer } = this.#parts;
    const others = this.#membership.candidates.filter(({ id }) => id !== peer.id);
    const offers = new Offers();
    for (const entry of vault.copies.values()) {
      const before = this.#copies.holdersOf(entry.key);
      const heirs = this.#copies.holdersOf(entry.key, others).filter((id) => !before.includes(id));
      if (this.#copies.current(entry.key)) offers.add(heirs, entry);
    }
    await offers.send(this.#copies);
  }

  #tick(): void {
    const { unconfirmed } = this.#copies;
    for (const key of this.#vicinity.isSure || this.#parts.settings.light ? unconfirmed : []) {
      if (this.#checking.size >= CONFIRMS_PER_TICK) break;
      void this.#compare(key);
    }
    if (this.#isTidying || !this.#membership.roster || this.#ticksToTidy === 0 || --this.#ticksToTidy > 0) return;
    this.#isTidying = true;
    void this.#tidy().then((isDone) => {
      this.#isTidying = false;
      if (!isDone) this.#ticksToTidy ||= 1;
    });
  }

  async #tidy(): Promise<boolean> {
    const { vault, peer, placement, settings } = this.#parts;
    const copies = this.#copies;
    const [before, members] = [this.#settled, this.#membership.candidates];
    const offers = new Offers();
    const present = new Set(members.map(({ id }) => id));
    const surplus: Signed[] = [];
    const moves: Promise<void>[] = [];
    const nowMs = peer.env.nowMs();
    let isDone = true;
    for (const entry of vault.copies.values()) {
      if (!copies.current(entry.key)) continue;
      const subject = { key: entry.key, place: placeOfKey(entry.key) };
      const holders = placement.group(subject, members, settings.copies.group);
      const former = placement.group(subject, before, settings.copies.group);
      // The holders who are still together take turns by rank. A copy that came by mistake has rank -1.
      const rank = former.filter((id) => present.has(id)).indexOf(peer.id);
      if (copies.elsewhere(entry)) {
        const dueMs = this.#moveAtMs.get(entry) ?? nowMs + Math.max(0, rank) * MOVE_TURN_MS;
        const isDue = dueMs <= nowMs && moves.length < MOVES_PER_TICK;
        this.#moveAtMs.set(entry, isDue ? nowMs + MOVE_TURN_MS : dueMs);
        if (isDue)
          moves.push(
            this.#move(
              entry,
              former.filter((id) => present.has(id)),
            ),
          );
        isDone = false;
      } else if (!holders.includes(peer.id)) {
        offers.add(rank < 0 ? holders : holders.filter((id) => !former.includes(id)), entry);
        surplus.push(entry);
      } else if (rank < OFFERERS)
        offers.add(
          holders.filter((id) => id !== peer.id && (rank < 0 || !former.includes(id))),
          entry,
        );
    }
    const [unanswered] = await Promise.all([offers.send(copies), Promise.all(moves)]);
    for (const entry of surplus)
      if (members === this.#membership.candidates && !unanswered.has(entry)) this.#drop(entry);
    this.#settled = members;
    return isDone;
  }

  async #move(entry: Signed, fellows: readonly PeerId[]): Promise<void> {
    const home = await this.#copies.homeOf(entry);
    if (!home || home.group === this.#membership.roster?.group || !(await this.#copies.place(home, entry, true)))
      return;
    this.#drop(entry);
    for (const peer of fellows) this.#parts.exchange.tell(peer, MOVED, { key: entry.key });
  }

  #drop(entry: Signed): void {
    const { vault } = this.#parts;
    if (vault.copies.get(entry.key) !== entry) return;
    vault.setCopy(entry.key, undefined);
    this.#copies.unconfirmed.delete(entry.key);
  }

  #compareOne(): void {
    const { vault, notary } = this.#parts;
    for (const entry of vault.copies.values()) if (isForgotten(entry, notary.dateMs)) this.#drop(entry);
    const entry = this.#copyRota?.next().value ?? (this.#copyRota = vault.copies.values()).next().value;
    if (entry) void this.#compare(entry.key);
  }

  async #compare(key: string): Promise<void> {
    const held = this.#parts.vault.copies.get(key);
    if (!held) return void this.#copies.unconfirmed.delete(key);
    if (this.#checking.has(key)) return;
    this.#checking.add(key);
    const standing = await this.#standing(held);
    this.#checking.delete(key);
    if (standing === 'gone') this.#drop(held);
    else if (standing && this.#parts.vault.copies.get(key) === held) {
      if (standing.id !== held.id) this.#drop(held);
      await this.#copies.publish(standing);
    }
  }

  /** What the overlay has in place of a copy. If that is nothing, the copy is the last one, and is given back to it. */
  async #standing(held: Signed): Promise<Signed | 'gone' | undefined> {
    const { key } = held;
    const isConfirmed = this.#copies.current(key) !== undefined;
    const seen = isConfirmed
      ? await this.#parts.router.route(placeOfKey(key), LOOK, { key, have: undefined })
      : undefined;
    if (isConfirmed && (!seen || seen.entry?.id === held.id)) return undefined;
    // After so long, the delete that ended it may itself have been forgotten.
    if (!isConfirmed && this.#vicinity.wasLongAway)
      return this.#client.read(key).then(
        (entry) => entry ?? 'gone',
        () => undefined,
      );
    const answer = await this.#client.ask(key, OFFER, { entry: held }, held);
    return answer?.refusal && answer.refusal !== 'unknown' ? 'gone' : answer?.entry;
  }

  /** A root makes sure that the group has its key, which mends a writer's crash and the loss of a whole group. */
  async #republishOne(): Promise<void> {
    const { vault, peer, settings } = this.#parts;
    for (let left = settings.copies.group > 0 ? vault.records.size : 0; left > 0; left--) {
      const record = this.#recordRota?.next().value ?? (this.#recordRota = vault.records.values()).next().value;
      if (!record?.isCommitted || this.#vicinity.nearestTo(record.place) !== peer.id) continue;
      const home = await this.#copies.homeOf(record.entry!);
      if (home) await this.#copies.place(home, record.entry!);
      return;
    }
  }
}

/** Entries to offer, gathered by receiver so that each gets one message. */
class Offers {
  readonly #byPeer = new Map<PeerId, Signed[]>();

  add(peers: readonly PeerId[], entry: Signed): void {
    for (const peer of peers) {
      if (this.#byPeer.has(peer)) this.#byPeer.get(peer)!.push(entry);
      else this.#byPeer.set(peer, [entry]);
    }
  }

  /** Resolves to the entries for which no receiver answered. */
  async send(copies: GroupCopies): Promise<Set<Signed>> {
    const unanswered = new Set([...this.#byPeer.values()].flat());
    const offered = [...this.#byPeer].map(async ([peer, entries]) => {
      if (await copies.offer(peer, entries)) for (const entry of entries) unanswered.delete(entry);
    });
    await Promise.all(offered);
    return unanswered;
  }
}
