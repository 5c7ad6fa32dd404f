// This peer's stretch of the ring as the store sees it: who can hold copies, and whether older ones may be out of sight.
import type { Member } from '../../overlay/neighbours.js';
import { distance, LEAVES_PER_SIDE, type Place, placeOfPeer, RING } from '../../overlay/ring.js';
import type { PeerId, PlayerId } from '../../peer/types.js';
import { decode, encode } from '../../wire/codec.js';
import { TOMBSTONE_MS } from '../entry.js';
import type { Parts } from '../parts.js';
import type { Candidate, Subject } from '../placement.js';
import { Card, MAX_KEEPERS } from './protocol.js';

const FIND_KEEPERS_EVERY_MS = 30_000;
const REMEMBER_EVERY_MS = 3_600_000;
/** A peer says that it is full a little before it is, since its neighbours take a moment to hear of it. */
const NEARLY_FULL = 0.9;
const ORIGIN = { x: 0, y: 0 };

type Resident = Candidate & Card;

export class Vicinity {
  /** Whether this peer was away for so long that what it holds may have been deleted and forgotten since. */
  readonly wasLongAway: boolean;
  /** Called when the choice of holders may have changed. */
  changed: () => void = () => undefined;
  isLeaving = false;
  readonly #parts: Parts;
  readonly #keepersBoard: string;
  #isSure: boolean;
  #residents: Resident[] | undefined;
  #listedKeepers: PeerId[] = [];
  #leavesWithHub: readonly Member[] = [];

  constructor(parts: Parts) {
    const { overlay, settings, vault, notary } = parts;
    this.#parts = parts;
    this.#keepersBoard = `keepers:${settings.name}`;
    this.#isSure = settings.keeper || settings.whenEmpty === 'trust';
    this.wasLongAway = notary.dateMs - (vault.memory?.dateMs ?? Infinity) > TOMBSTONE_MS;
    overlay.neighbours.events.on('leaves', () => this.#refresh());
    overlay.every(0, () => this.#tend());
    overlay.every(FIND_KEEPERS_EVERY_MS, () => this.findKeepers());
    this.#publishCard();
  }

  /** Whether the ring has all the copies that there are. The first peers back in an empty world cannot know. */
  get isSure(): boolean {
    return this.#isSure;
  }

  /** Whether a key that nobody here holds is nowhere. One who has lost the hub and most leaves is probably cut off. */
  get canVouchForAbsence(): boolean {
    const { peer, overlay, settings } = this.#parts;
    const before = this.#leavesWithHub;
    const remaining = before.filter(({ id }) => overlay.neighbours.get(id)).length;
    const isShort = before.length >= settings.copies.overlay && 2 * remaining < before.length;
    return this.#isSure && !(isShort && !peer.hub.online) && (!isShort || overlay.isSteady);
  }

  get everyone(): PeerId[] {
    return this.#all.map(({ id }) => id);
  }

  get keepers(): PeerId[] {
    const near = this.#all.filter(({ isKeeper }) => isKeeper).map(({ id }) => id);
    // The hub's list may be half a minute old. A keeper that would be among the leaves, and is not, has gone.
    const far = this.#listedKeepers.filter((id) => !this.#parts.overlay.neighbours.leaves.covers(placeOfPeer(id)));
    return [...new Set([...near, ...far])].sort().slice(0, MAX_KEEPERS);
  }

  /** About what share of all keys this peer holds. */
  get share(): number {
    const { leaves } = this.#parts.overlay.neighbours;
    const peers = leaves.isWholeRing ? leaves.peers.length + 1 : (2 * LEAVES_PER_SIDE * RING) / leaves.span;
    return Math.min(1, this.#parts.settings.copies.overlay / peers);
  }

  /** `lastPlayer` is the last whom the hub saw in charge of a group, before this peer came. */
  arrive(lastPlayer: PlayerId | undefined): void {
    const { overlay, vault, peer, settings } = this.#parts;
    const wasLastHere = vault.memory?.disks.length === 0 && (lastPlayer ?? peer.player) === peer.player;
    if (vault.memory ? overlay.isFounder && wasLastHere : overlay.isFirst && lastPlayer === undefined)
      this.#isSure = true;
    if (settings.keeper) overlay.directory.pin(this.#keepersBoard, ORIGIN, new Uint8Array());
    this.#refresh();
  }

  async findKeepers(): Promise<void> {
    const found = await this.#parts.overlay.directory.askHub(this.#keepersBoard, ORIGIN);
    const before = this.#listedKeepers.join();
    if (found) this.#listedKeepers = found.notices.map(({ peer }) => peer).sort();
    if (this.#listedKeepers.join() !== before) this.changed();
  }

  /** A full peer keeps what it has among the `present` holders, and is given nothing new. */
  holdersFor(subject: Subject, present: readonly PeerId[] = []): PeerId[] {
    const { placement, settings, notary } = this.#parts;
    const candidates = this.#all.filter(
      ({ id, capacity, isFull, isKeeper }) =>
        capacity > 0 && !isKeeper && !notary.isLiar(id) && (!isFull || present.includes(id)),
    );
    return [...new Set([...placement.overlay(subject, candidates, settings.copies.overlay), ...this.keepers])];
  }

  /** Whether a peer can go on holding what it has. */
  isFit(id: PeerId): boolean {
    const resident = this.#all.find((each) => each.id === id);
    return resident ? resident.capacity > 0 && !this.#parts.notary.isLiar(id) : this.keepers.includes(id);
  }

  /** The nearest to a place, of those near this peer; with `among`, of those. Undefined for a place beyond the leaves. */
  nearestTo(place: Place, among?: readonly PeerId[]): PeerId | undefined {
    if (!this.#parts.overlay.neighbours.leaves.covers(place)) return undefined;
    let nearest: Resident | undefined;
    for (const each of this.#all) {
      if (nearest && distance(each.place, place) >= distance(nearest.place, place)) continue;
      if (!among || among.includes(each.id)) nearest = each;
    }
    return nearest?.id;
  }

  /** Whether the leaves reach as far beyond a place as this peer is from it. If not, a whole side of them is nearer. */
  seesAllNearer(place: Place): boolean {
    const { self, leaves } = this.#parts.overlay.neighbours;
    return leaves.covers(place) && leaves.covers((2 * place - self.place + RING) % RING);
  }

  leave(): void {
    this.isLeaving = true;
    this.#residents = undefined;
  }

  get #all(): Resident[] {
    const { self, leaves } = this.#parts.overlay.neighbours;
    return (this.#residents ??= [...(this.isLeaving ? [] : [self]), ...leaves.peers].flatMap(({ id, place, card }) => {
      const said = decode(Card, card);
      return said ? { id, place, ...said } : [];
    }));
  }

  #refresh(): void {
    const { overlay, vault, settings } = this.#parts;
    this.#residents = undefined;
    if (!overlay.isJoined || this.isLeaving) return;
    const remembered = vault.memory?.disks ?? [];
    const back = remembered.filter((disk) => this.#all.some((each) => each.disk === disk)).length;
    const isMajorityBack = back > 0 && 2 * (back + 1) > remembered.length + 1;
    this.#isSure ||=
      isMajorityBack ||
      this.#all.length >= Math.max(3, settings.copies.overlay) ||
      this.#all.some(({ isSure }) => isSure);
    this.#publishCard();
    this.#remember();
    this.changed();
  }

  #tend(): void {
    const { peer, overlay, vault } = this.#parts;
    if (peer.hub.online && overlay.isSteady) this.#leavesWithHub = overlay.neighbours.leaves.peers;
    if (this.#publishCard()) this.#refresh();
    if (this.#parts.notary.dateMs - (vault.memory?.dateMs ?? Infinity) > REMEMBER_EVERY_MS) this.#remember();
    void vault.saved();
  }

  #remember(): void {
    const { vault, notary } = this.#parts;
    const disks = new Set(this.#all.map(({ disk }) => disk));
    disks.delete(vault.diskId);
    if (this.#isSure) vault.remember({ dateMs: notary.dateMs, disks: [...disks] });
    void vault.saved();
  }

  /** Returns whether it has changed. */
  #publishCard(): boolean {
    const { overlay, vault, settings } = this.#parts;
    const { self, leaves } = overlay.neighbours;
    const card = encode(Card, {
      disk: vault.diskId,
      capacity: vault.isFailing ? 0 : settings.capacity,
      isFull: vault.bytes > NEARLY_FULL * settings.capacity,
      isSure: this.#isSure,
      isKeeper: settings.keeper,
    });
    if (card.every((byte, index) => byte === self.card[index])) return false;
    self.card = card;
    this.#residents = undefined;
    for (const { id } of leaves.peers) overlay.neighbours.tellCard(id);
    return true;
  }
}
