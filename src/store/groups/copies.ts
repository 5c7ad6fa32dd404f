// The copies that a group holds of the objects near it. They are for speed, and only ever follow the overlay's.
import { Recent } from '../../base/recent.js';
import { squaredDistance } from '../../overlay/boards.js';
import { placeOfKey, placeOfPeer } from '../../overlay/ring.js';
import type { PeerId } from '../../peer/types.js';
import { MAX_NOTICES_FOUND } from '../../wire/notices.js';
import { type Mark, outranks, type Signed } from '../entry.js';
import type { Parts } from '../parts.js';
import { type Atlas, siteOf } from './atlas.js';
import { nearestSite } from './grouping.js';
import type { Membership } from './membership.js';
import { FETCH, HAVE, MAX_MARKS, PLACE, PUSH, type Site } from './protocol.js';

/** Several holders offer a newcomer the same copy, and it asks only one of them within this time. */
const EXPECT_MS = 2000;
const MAX_EXPECTED = 2048;
const MAX_DELIVERIES = 5;
const REDELIVER_MS = 4000;

export class GroupCopies {
  /** Copies from the disk, which may have fallen behind by any amount. They are served only once they are confirmed. */
  readonly unconfirmed: Set<string>;
  /** Called when a copy has come that should not stay here. */
  strayed: () => void = () => undefined;
  readonly #parts: Parts;
  readonly #membership: Membership;
  readonly #atlas: Atlas;
  readonly #expected = new Recent<string, number>(MAX_EXPECTED);

  constructor(parts: Parts, membership: Membership, atlas: Atlas) {
    const { exchange, router, vault, notary } = parts;
    this.#parts = parts;
    this.#membership = membership;
    this.#atlas = atlas;
    this.unconfirmed = new Set(vault.copies.keys());
    exchange.serve(FETCH, ({ key }) => ({ entry: this.current(key) }));
    exchange.serve(PUSH, async ({ entry }, from) => {
      await this.#pushed(entry, from);
      return (this.current(entry.key)?.version ?? 0) >= entry.version ? {} : undefined;
    });
    exchange.serve(HAVE, (marks) => marks.flatMap(({ key, mark }, index) => (this.#wants(key, mark) ? index : [])));
    router.serve(PLACE, async ({ group, entry, isMove }) => {
      if (group !== membership.roster?.group || (isMove && this.elsewhere(entry))) return undefined;
      if (!(await notary.isAuthentic(entry, entry.key))) return undefined;
      const answers = await Promise.all(this.holdersOf(entry.key).map((peer) => this.offer(peer, [entry])));
      return answers.includes(true) ? {} : undefined;
    });
  }

  current(key: string): Signed | undefined {
    return this.unconfirmed.has(key) ? undefined : this.#parts.vault.copies.get(key);
  }

  /** Who holds the key if it lies in this peer's group. */
  holdersOf(key: string, members = this.#membership.candidates): PeerId[] {
    const { placement, settings } = this.#parts;
    return placement.group({ key, place: placeOfKey(key) }, members, settings.copies.group);
  }

  /** Another group that is nearer to the object, of those that this one knows. */
  elsewhere(entry: Pick<Signed, 'key' | 'at'>): Site | undefined {
    const { roster } = this.#membership;
    const nearest = roster && nearestSite([siteOf(roster), ...roster.nearby], entry);
    return nearest?.group === roster?.group ? undefined : nearest;
  }

  /** Undefined if the peer has no authentic copy, or is known to lie. */
  async fetch(peer: PeerId, key: string, patienceMs?: number): Promise<Signed | undefined> {
    const { exchange, notary } = this.#parts;
    const entry = notary.isLiar(peer) ? undefined : (await exchange.ask(peer, FETCH, { key }, patienceMs))?.entry;
    return entry && (await notary.isAuthentic(entry, key, peer)) ? entry : undefined;
  }

  /** Gives a committed entry to the group that it lies in, and to the one that it has left, which then drops it. */
  async publish(entry: Signed, previous?: Signed): Promise<void> {
    const { vault, settings } = this.#parts;
    if (vault.copies.has(entry.key)) this.keep(entry);
    if (settings.copies.group === 0) return;
    const former = previous && squaredDistance(previous.at, entry.at) > 0 ? previous : undefined;
    const home = await this.#deliver(entry, entry);
    if (former && (await this.homeOf(former))?.group !== home) await this.#deliver(entry, former);
  }

  /** By way of the overlay, which needs no new link. Resolves to whether a holder there has it. */
  async place({ group, superPeer }: Site, entry: Signed, isMove = false): Promise<boolean> {
    return (await this.#parts.router.route(placeOfPeer(superPeer), PLACE, { group, entry, isMove })) !== undefined;
  }

  /** The directory is asked only if a group that this one has not heard of could be the nearest. */
  async homeOf(entry: Signed): Promise<Site | undefined> {
    const { roster } = this.#membership;
    if (!roster) return nearestSite((await this.#atlas.near(entry.at)) ?? [], entry);
    const known = this.elsewhere(entry) ?? siteOf(roster);
    const gapTo = ({ centre }: Site, from = roster.centre): number => Math.sqrt(squaredDistance(centre, from));
    const sightRange =
      roster.nearby.length < MAX_NOTICES_FOUND - 1 ? Infinity : Math.max(...roster.nearby.map((site) => gapTo(site)));
    if (gapTo(known, entry.at) + gapTo(siteOf(roster), entry.at) <= sightRange) return known;
    return nearestSite([known, ...((await this.#atlas.near(entry.at)) ?? [])], entry);
  }

  /** Sends those that the peer lacks. Resolves to whether it answered. */
  async offer(peer: PeerId, entries: readonly Signed[]): Promise<boolean> {
    const { exchange } = this.#parts;
    for (let start = 0; start < entries.length; start += MAX_MARKS) {
      const batch = entries.slice(start, start + MAX_MARKS);
      const wanted = await exchange.ask(
        peer,
        HAVE,
        batch.map((mark) => ({ key: mark.key, mark })),
      );
      if (!wanted) return false;
      for (const index of new Set(wanted)) if (batch[index]) exchange.tell(peer, PUSH, { entry: batch[index] });
    }
    return true;
  }

  /** Takes the overlay's word, even for an entry that lost a fork. */
  keep(entry: Signed): void {
    const { vault, settings } = this.#parts;
    const held = vault.copies.get(entry.key);
    this.unconfirmed.delete(entry.key);
    if (held?.id === entry.id || (held?.owner === entry.owner && held.version > entry.version)) return;
    const isRoom = vault.bytes + entry.bytes.length - (held?.bytes.length ?? 0) <= settings.capacity;
    vault.setCopy(entry.key, isRoom ? entry : undefined);
    if (this.elsewhere(entry) || !this.holdersOf(entry.key).includes(this.#parts.peer.id)) this.strayed();
  }

  /** Resolves to the group that took it. A super peer that has crashed soon has a successor, so it is tried again. */
  async #deliver(entry: Signed, where: Signed): Promise<number | undefined> {
    const { exchange } = this.#parts;
    for (let attempt = 0; attempt < MAX_DELIVERIES && !exchange.closed; attempt++) {
      const home = await this.homeOf(where);
      const isHere = home && home.group === this.#membership.roster?.group;
      if (isHere) for (const peer of this.holdersOf(entry.key)) exchange.tell(peer, PUSH, { entry });
      if (home && (isHere || (await this.place(home, entry)))) return home.group;
      await exchange.sleep(REDELIVER_MS);
    }
    return undefined;
  }

  #wants(key: string, mark: Mark): boolean {
    const nowMs = this.#parts.peer.env.nowMs();
    if (!outranks(mark, this.#parts.vault.copies.get(key)) || nowMs < (this.#expected.get(mark.id) ?? -Infinity))
      return false;
    this.#expected.set(mark.id, nowMs + EXPECT_MS);
    return true;
  }

  async #pushed(entry: Signed, from: PeerId): Promise<void> {
    const { vault, notary, peer, settings } = this.#parts;
    const { key } = entry;
    this.#expected.delete(entry.id);
    if (vault.copies.get(key)?.id === entry.id) return void this.unconfirmed.delete(key);
    if (from !== peer.id && !(await notary.isAuthentic(entry, key, from))) return;
    const held = vault.copies.get(key);
    // Only the overlay can say that a key has another owner, or that the rule was kept in a history not seen here.
    const isNext = entry.trail[0]?.id === held?.id;
    const isDoubtful =
      held && (held.owner !== entry.owner || (settings.validate && (!isNext || notary.objection(entry, held))));
    if (isDoubtful && from !== peer.id) this.unconfirmed.add(key);
    else if (outranks(entry, held) || isDoubtful) this.keep(entry);
  }
}
