// The peer in charge of a group. It keeps the roster and the listing, and splits or merges the group to keep its size.
import type { Cancel } from '../../base/env.js';
import type { Point } from '../../game/types.js';
import { squaredDistance } from '../../overlay/boards.js';
import type { PeerId } from '../../peer/types.js';
import type { ValueOf } from '../../wire/codec.js';
import { HUB_PING_EVERY_MS, HUB_SILENCE_MS } from '../../wire/hub-protocol.js';
import { MAX_NOTICES_FOUND } from '../../wire/notices.js';
import type { Parts } from '../parts.js';
import { affinityPropagation } from './affinity.js';
import type { Atlas, Listing } from './atlas.js';
import { WORTH_RECENTRING } from './grouping.js';
import { GROUP_SIZE, type Member, type REPORT, ROSTER, type Roster } from './protocol.js';
import { voronoiRegions } from './voronoi.js';

export const GROUPINGS = { voronoi: voronoiRegions, affinity: affinityPropagation };
/** Between a super peer and each member. */
export const GROUP_HEARTBEAT_MS = 2000;
/** A peer that is silent for this much longer than loss explains is given up. */
export const GROUP_DEATH_MS = 1500;
export const REPORT_EVERY_MS = 20_000;
/** Members that were taken over from another super peer must report within this time. */
const ADOPTION_MS = 8000;
const ANNOUNCE_AFTER_MS = 200;
const SURVEY_EVERY_MS = { small: 3000, usual: 10_000 };

interface Seat extends Member {
  at: Point | undefined;
  dueMs: number;
  readonly release: Cancel;
}

export class SuperPeer {
  roster: Roster;
  readonly #parts: Parts;
  readonly #atlas: Atlas;
  /** Delivers this peer's own rosters, as the network does the others'. */
  readonly #adopt: (roster: Roster) => void;
  /** In order of arrival, and without this peer. */
  readonly #seats = new Map<PeerId, Seat>();
  readonly #self: Member;
  #at: Point;
  #cancelAnnouncement: Cancel | undefined;
  #surveyedAtMs = -Infinity;
  #twinSinceMs = Infinity;
  #isOver = false;

  constructor(parts: Parts, atlas: Atlas, roster: Roster, at: Point, adopt: (roster: Roster) => void) {
    this.#parts = parts;
    this.#atlas = atlas;
    this.#adopt = adopt;
    this.#at = at;
    this.roster = roster;
    this.#self = roster.members[0]!;
    for (const member of roster.members.slice(1)) this.#seat(member, undefined, ADOPTION_MS);
    atlas.list(roster);
  }

  report(
    from: PeerId,
    { at, capacity, isLight, has }: ValueOf<typeof REPORT.request>,
  ): ValueOf<typeof REPORT.reply> | undefined {
    const seat = this.#seats.get(from);
    if (!seat && (this.roster.isMerging || this.#seats.size + 1 >= GROUP_SIZE.limit)) return undefined;
    if (seat) Object.assign(seat, { at, dueMs: this.#parts.peer.env.nowMs() + 3 * REPORT_EVERY_MS });
    else {
      this.#seat({ id: from, capacity, isLight }, at, 3 * REPORT_EVERY_MS);
      this.#revise();
    }
    return { roster: has === this.roster.serial ? undefined : this.roster };
  }

  dismiss(id: PeerId): void {
    this.#seats.get(id)?.release();
    if (this.#seats.delete(id)) this.#revise();
  }

  tend(nowMs: number, at: Point): void {
    this.#at = at;
    for (const { id, dueMs } of this.#seats.values()) {
      if (nowMs > dueMs || this.#parts.exchange.isSilent(id, GROUP_DEATH_MS)) this.dismiss(id);
    }
    this.#splitIfLarge();
    const isSmall = this.roster.members.length < GROUP_SIZE.least;
    if (nowMs - this.#surveyedAtMs < SURVEY_EVERY_MS[isSmall ? 'small' : 'usual']) return;
    this.#surveyedAtMs = nowMs;
    void this.#survey();
  }

  /** Hands the group to the successor, if there is one. */
  resign(): void {
    const members = inSuccession([...this.#seats.values()]);
    this.#send(
      { ...this.roster, serial: this.roster.serial + 1, members: members[0]?.isLight ? [] : members },
      members,
    );
    this.#isOver = true;
    this.#cancelAnnouncement?.();
    for (const { release } of this.#seats.values()) release();
    this.#seats.clear();
    this.#atlas.unlist();
  }

  #seat({ id, capacity, isLight }: Member, at: Point | undefined, patienceMs: number): void {
    const { exchange, peer } = this.#parts;
    if (id === peer.id || this.#seats.has(id)) return;
    const release = exchange.keep(id, GROUP_HEARTBEAT_MS, () => this.dismiss(id));
    this.#seats.set(id, { id, capacity, isLight, at, dueMs: peer.env.nowMs() + patienceMs, release });
  }

  #revise(changes: Partial<Roster> = {}): void {
    const members = [this.#self, ...inSuccession([...this.#seats.values()])];
    this.roster = { ...this.roster, serial: this.roster.serial + 1, members, ...changes };
    this.#cancelAnnouncement ??= this.#parts.peer.env.after(ANNOUNCE_AFTER_MS, () => {
      this.#splitIfLarge();
      this.#cancelAnnouncement = undefined;
      this.#atlas.list(this.roster);
      this.#send(this.roster, this.roster.members.slice(1));
      this.#adopt(this.roster);
    });
  }

  #send(roster: Roster, to: readonly Member[]): void {
    for (const { id } of to) this.#parts.exchange.tell(id, ROSTER, roster);
  }

  /** This peer, and all who have said where they are. */
  get #located(): (Member & { at: Point })[] {
    return [
      { ...this.#self, at: this.#at },
      ...[...this.#seats.values()].flatMap(({ at, ...seat }) => (at ? { ...seat, at } : [])),
    ];
  }

  #splitIfLarge(): void {
    const { settings, overlay, peer } = this.#parts;
    const located = this.#seats.size >= GROUP_SIZE.most ? this.#located : [];
    if (located.length <= GROUP_SIZE.most) return;
    const grouping = GROUPINGS[settings.grouping];
    const parts = grouping.split(located.map(({ at }) => at)).map((part) => part.map((index) => located[index]!));
    const [staying, going] = parts[0]!.includes(located[0]!) ? parts : parts.reverse();
    const members = inSuccession(going!);
    if (members[0]!.isLight) return;
    const [centre, theirs] = [staying!, going!].map((part) => grouping.centreOf(part.map(({ at }) => at))) as [
      Point,
      Point,
    ];
    const group = overlay.random.uint32();
    const nearby = this.roster.nearby.slice(0, MAX_NOTICES_FOUND - 1);
    const [here, there] = [
      { group: this.roster.group, superPeer: peer.id, centre },
      { group, superPeer: members[0]!.id, centre: theirs },
    ];
    this.#send({ group, serial: 0, centre: theirs, members, nearby: [here, ...nearby], isMerging: false }, members);
    this.#revise({ centre, nearby: [there, ...nearby] });
    for (const { id } of members) this.dismiss(id);
  }

  async #survey(): Promise<void> {
    const points = this.#located.map(({ at }) => at);
    const centre = GROUPINGS[this.#parts.settings.grouping].centreOf(points);
    const spread = points.reduce((sum, point) => sum + squaredDistance(point, centre), 0) / points.length;
    const isAllHeard = points.length === this.roster.members.length;
    if (isAllHeard && squaredDistance(centre, this.roster.centre) > WORTH_RECENTRING * spread) this.#revise({ centre });
    const found = await this.#atlas.near(this.roster.centre);
    if (!found || this.#isOver) return;
    const nearby = found.filter(({ group, superPeer }) => superPeer !== this.#self.id && group !== this.roster.group);
    const hasTwin = found.some(({ group, superPeer }) => group === this.roster.group && superPeer < this.#self.id);
    const describe = (sites: Roster['nearby']): string =>
      sites
        .map(({ superPeer, centre: { x, y } }) => `${superPeer} ${x} ${y}`)
        .sort()
        .join();
    if (describe(nearby) !== describe(this.roster.nearby)) this.#revise({ nearby });
    // A crashed predecessor's listing soon goes. One that stays is the other half of a group that the network had split.
    this.#twinSinceMs = hasTwin ? Math.min(this.#twinSinceMs, this.#surveyedAtMs) : Infinity;
    if (this.#surveyedAtMs - this.#twinSinceMs > HUB_SILENCE_MS + HUB_PING_EVERY_MS)
      this.#revise({ group: this.#parts.overlay.random.uint32() });
    const isMerging = this.roster.members.length < GROUP_SIZE.least && nearby.some((site) => this.#yieldsTo(site));
    if (isMerging !== this.roster.isMerging) this.#revise({ isMerging });
  }

  /** Of two small groups, only one must give way. */
  #yieldsTo({ size, group }: Listing): boolean {
    const own = this.roster.members.length;
    return size < GROUP_SIZE.limit - own && (size > own || (size === own && group < this.roster.group));
  }
}

/** Those who offer most come first, and among equals those who have stayed longest. */
function inSuccession(members: readonly Member[]): Member[] {
  return members
    .map(({ id, capacity, isLight }) => ({ id, capacity, isLight }))
    .sort((a, b) => Number(a.isLight) - Number(b.isLight) || b.capacity - a.capacity);
}
