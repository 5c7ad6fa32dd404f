// This peer's place in a group: it finds the nearest, links to every member, follows a successor, and moves on.
import type { Cancel } from '../../base/env.js';
import type { Point } from '../../game/types.js';
import { squaredDistance } from '../../overlay/boards.js';
import { placeOfPeer } from '../../overlay/ring.js';
import type { PeerId } from '../../peer/types.js';
import type { Parts } from '../parts.js';
import type { Candidate } from '../placement.js';
import type { Atlas } from './atlas.js';
import { WORTH_MOVING } from './grouping.js';
import { LEAVE, type Member, REPORT, ROSTER, type Roster, type Site } from './protocol.js';
import { GROUP_DEATH_MS, GROUP_HEARTBEAT_MS, REPORT_EVERY_MS, SuperPeer } from './super-peer.js';

const MESH_HEARTBEAT_MS = 15_000;
/** A group that is forming splits again and again, so links to members wait until it has stood for this long. */
const MESH_AFTER_MS = 2000;
const MOVED_REPORT_EVERY_MS = 2000;
const MOVE_EVERY_MS = 5000;
/** How often a super peer may decline a report before it is left. A successor needs a moment to learn that it is one. */
const MAX_DECLINES = 4;
const MAX_GROUPS_TRIED = 4;
/** Those who come together must not each found a group, so all but the ring's founder look this often first. */
const LOOKS_BEFORE_FOUNDING = 4;
const LOOK_AGAIN_MS = 500;

export class Membership {
  at: Point;
  roster: Roster | undefined;
  /** The roster's members, as placement takes them. */
  candidates: readonly Candidate[] = [];
  changed: () => void = () => undefined;
  readonly #parts: Parts;
  readonly #atlas: Atlas;
  readonly #links = new Map<PeerId, { heartbeatMs: number; release: Cancel }>();
  #superPeer: SuperPeer | undefined;
  #reported = { atMs: -Infinity, at: { x: 0, y: 0 } };
  #declines = 0;
  #isReporting = false;
  #seeking: Promise<void> | undefined;
  #joinedAtMs = -Infinity;
  #soughtAtMs = -Infinity;
  #isClosed = false;

  constructor(parts: Parts, atlas: Atlas) {
    const { exchange, settings, router } = parts;
    this.#parts = parts;
    this.#atlas = atlas;
    this.at = settings.at;
    exchange.serve(REPORT, (report, from) => {
      // A member who takes this peer for the successor may know more than it does.
      if (this.roster && !this.#superPeer) exchange.prod(this.roster.members[0]!.id);
      return this.#superPeer?.report(from, report);
    });
    exchange.hear(LEAVE, (_, from) => this.#superPeer?.dismiss(from));
    exchange.hear(ROSTER, (roster, from) => from === this.roster?.members[0]!.id && this.#take(roster));
    if (settings.light)
      router.gateways = () => (this.roster?.members ?? []).flatMap(({ id, isLight }) => (isLight ? [] : id));
  }

  start(): Promise<void> {
    this.#parts.overlay.every(0, (nowMs) => this.#tend(nowMs));
    return this.#seekOnce();
  }

  /** Joins the nearest group if that is better than the present one, or founds one if there is none. */
  #seekOnce(): Promise<void> {
    return (this.#seeking ??= this.#seek().finally(() => (this.#seeking = undefined)));
  }

  close(): void {
    this.#isClosed = true;
    this.#leave();
    this.#set(undefined);
  }

  get #self(): Member {
    const { peer, settings } = this.#parts;
    return { id: peer.id, capacity: settings.capacity, isLight: settings.light };
  }

  async #seek(): Promise<void> {
    const { exchange, overlay, settings, peer } = this.#parts;
    for (let look = 1; look <= LOOKS_BEFORE_FOUNDING; look++) {
      this.#soughtAtMs = peer.env.nowMs();
      const sites = (await this.#atlas.near(this.at)) ?? this.roster?.nearby ?? [];
      const better = sites.filter((site) => site.superPeer !== peer.id && this.#isBetter(site));
      for (const { superPeer } of better.slice(0, MAX_GROUPS_TRIED)) if (await this.#join(superPeer)) return;
      const isFirst = overlay.isFounder && (sites.length === 0 || overlay.neighbours.leaves.peers.length === 0);
      if (this.roster || this.#isClosed || isFirst) break;
      await exchange.sleep(LOOK_AGAIN_MS);
    }
    if (this.roster || this.#isClosed || settings.light) return;
    this.#set({
      group: overlay.random.uint32(),
      serial: 0,
      centre: this.at,
      members: [this.#self],
      nearby: [],
      isMerging: false,
    });
  }

  #isBetter({ group, centre }: Site): boolean {
    const { roster, at } = this;
    if (!roster || group === roster.group) return !roster;
    // The super peer goes last, since the light members can reach nobody without it.
    if (roster.isMerging) return !this.#superPeer || roster.members.length === 1;
    return squaredDistance(centre, at) < WORTH_MOVING * squaredDistance(roster.centre, at);
  }

  async #join(superPeer: PeerId): Promise<boolean> {
    const { exchange, peer } = this.#parts;
    const reply = this.#isClosed
      ? undefined
      : await exchange.ask(superPeer, REPORT, { ...this.#self, at: this.at, has: undefined });
    const roster = reply?.roster;
    if (this.#isClosed || roster?.members[0]?.id !== superPeer || !this.#isIn(roster)) return false;
    if (this.roster?.members[0]!.id !== superPeer) this.#leave();
    this.#set(roster);
    this.#reported = { atMs: peer.env.nowMs(), at: this.at };
    return true;
  }

  #leave(): void {
    if (this.#superPeer) this.#superPeer.resign();
    else if (this.roster) this.#parts.exchange.tell(this.roster.members[0]!.id, LEAVE, {});
    this.#superPeer = undefined;
  }

  #isIn({ members }: Roster): boolean {
    return members.some(({ id }) => id === this.#parts.peer.id);
  }

  /** Takes the word of the present super peer. */
  #take(roster: Roster): void {
    const isLate = roster.group === this.roster?.group && roster.serial < this.roster.serial;
    if (isLate || this.#isClosed) return;
    if (this.#isIn(roster) && !roster.members[0]!.isLight) return this.#set(roster);
    this.#leave();
    this.#set(undefined);
    void this.#seekOnce();
  }

  #set(roster: Roster | undefined): void {
    const { peer } = this.#parts;
    const before = this.candidates;
    const head = roster?.members[0]!.id;
    if (head !== this.roster?.members[0]!.id) {
      this.#reported.atMs = -Infinity;
      this.#declines = 0;
    }
    if (roster?.group !== this.roster?.group || (roster?.members.length ?? 0) < 0.7 * before.length)
      this.#joinedAtMs = peer.env.nowMs();
    this.roster = roster;
    this.candidates = (roster?.members ?? []).map(({ id, capacity }) => ({
      id,
      place: placeOfPeer(id),
      capacity: Math.max(1, capacity),
    }));
    if (roster && head === peer.id)
      this.#superPeer ??= new SuperPeer(this.#parts, this.#atlas, roster, this.at, (own) => this.#take(own));
    this.#link(peer.env.nowMs());
    this.changed();
  }

  #link(nowMs: number): void {
    const { exchange, peer } = this.#parts;
    const wanted = new Map(
      this.candidates.map(({ id }, rank) => [id, rank === 0 ? GROUP_HEARTBEAT_MS : MESH_HEARTBEAT_MS]),
    );
    wanted.delete(peer.id);
    for (const [id, { heartbeatMs, release }] of this.#links) {
      if (wanted.get(id) === heartbeatMs) continue;
      release();
      this.#links.delete(id);
    }
    for (const [id, heartbeatMs] of wanted) {
      const mayWait =
        heartbeatMs === MESH_HEARTBEAT_MS && nowMs - this.#joinedAtMs < MESH_AFTER_MS && !exchange.isLinked(id);
      if (this.#links.has(id) || mayWait) continue;
      exchange.introduce(id, this.candidates[0]!.id);
      const lost = (): unknown => this.#links.delete(id) && id === this.candidates[0]?.id && this.#succeed();
      this.#links.set(id, { heartbeatMs, release: exchange.keep(id, heartbeatMs, lost) });
    }
  }

  /** Every member has the same order of succession, so none needs to confer. */
  #succeed(): void {
    const roster = this.roster!;
    this.#take({ ...roster, serial: roster.serial + 1, members: roster.members.slice(1) });
  }

  #tend(nowMs: number): void {
    const { roster } = this;
    if (this.#isClosed) return;
    if (!roster) return void this.#seekOnce();
    if (this.#links.size < roster.members.length - 1) this.#link(nowMs);
    if (this.#superPeer) this.#superPeer.tend(nowMs, this.at);
    else if (this.#parts.exchange.isSilent(roster.members[0]!.id, GROUP_DEATH_MS)) this.#succeed();
    else void this.#report(nowMs, roster);
    // The groups nearby are enough to tell that a peer has strayed, and the directory then knows where to.
    const isDue = roster.isMerging || nowMs - Math.max(this.#soughtAtMs, this.#joinedAtMs) > MOVE_EVERY_MS;
    if (isDue && roster.nearby.some((site) => this.#isBetter(site))) void this.#seekOnce();
  }

  async #report(nowMs: number, { members, serial }: Roster): Promise<void> {
    const { at } = this;
    const hasMoved = squaredDistance(at, this.#reported.at) > 0;
    if (this.#isReporting || nowMs - this.#reported.atMs < (hasMoved ? MOVED_REPORT_EVERY_MS : REPORT_EVERY_MS)) return;
    const head = members[0]!.id;
    const isFirst = this.#reported.atMs === -Infinity;
    this.#isReporting = true;
    const reply = await this.#parts.exchange.ask(head, REPORT, {
      ...this.#self,
      at,
      has: isFirst ? undefined : serial,
    });
    this.#isReporting = false;
    if (this.roster?.members[0]!.id !== head) return;
    if (reply) this.#reported = { atMs: nowMs, at };
    // Under a new super peer, serial numbers may have gone another way.
    if (reply?.roster && isFirst && this.#isIn(reply.roster)) this.#set(reply.roster);
    else if (reply?.roster) this.#take(reply.roster);
    else if (!reply && ++this.#declines > MAX_DECLINES) this.#take({ ...this.roster, members: [] });
  }
}
