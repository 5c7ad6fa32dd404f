// The duties of a ring's oldest member: it announces the ring, fits its size to the load, and merges it with rivals.
import type { PeerId } from '../../wire/certificate.js';
import { NOWHERE } from '../../latency/coordinate.js';
import type { ValueOf } from '../../wire/codec.js';
import type { Rules } from '../protocol.js';
import { differingRule } from '../queue.js';
import type { Network } from './network.js';
import { ESTRANGED_MS, MERGE, PUBLISH, RECRUIT, type REPORT } from './protocol.js';
import { byAge, MAX_MEMBERS, rankOf, type Seat, type View } from './view.js';

const LEAST_MEMBERS = 2;
/** A desk closes only if the rest would be this far below their limit, so that the ring does not flutter. */
const SHRINK_BELOW = 0.7;
/** From this load on each desk, even a peer that is playing is asked to help. */
const URGENT_LOAD = 1.5;
const LOOK_FOR_RIVALS_EVERY_TICKS = 3;
const SHUN_MS = 8000;

export interface Office {
  readonly network: Network;
  readonly rules: Rules;
  view: View;
  /** An older ring runs this queue by other rules. */
  outruled(rules: Rules): void;
}

interface Report {
  /** 1 is what one desk should have. */
  readonly load: number;
  readonly nominee: PeerId | undefined;
  readonly atMs: number;
}

export class Coordinator {
  recruit: PeerId | undefined;
  readonly #office: Office;
  readonly #reports = new Map<PeerId, Report>();
  /** Nominees and rivals that have lately declined or been silent. */
  readonly #shunnedUntilMs = new Map<PeerId, number>();
  #wantedDesks: number;
  #ticks = 0;
  #isLooking = false;
  #isOver = false;

  constructor(office: Office) {
    this.#office = office;
    this.#wantedDesks = office.view.desks;
    this.#publish(office.view.members);
    void this.#lookForRivals();
  }

  tick(nowMs: number): void {
    const { network, rules, view } = this.#office;
    for (const [peer, untilMs] of this.#shunnedUntilMs) if (nowMs > untilMs) this.#shunnedUntilMs.delete(peer);
    this.remove([...this.#reports].filter(([, { atMs }]) => nowMs - atMs > ESTRANGED_MS).map(([peer]) => peer));
    this.#fitToLoad();
    // Two who found a ring at the same moment should not wait long for each other.
    if (++this.#ticks % LOOK_FOR_RIVALS_EVERY_TICKS > 0 && this.#ticks > LOOK_FOR_RIVALS_EVERY_TICKS) return;
    // The peer that holds the notice may have changed.
    network.announce(rules.name, view);
    void this.#lookForRivals();
  }

  hear(from: PeerId, { load, nominee, failed }: ValueOf<typeof REPORT.request>): void {
    if (rankOf(this.#office.view, from) < 0) return;
    this.#reports.set(from, { load: load / 100, nominee, atMs: this.#nowMs });
    this.remove(failed);
  }

  /** Closes the ring over the gaps. */
  remove(peers: readonly PeerId[]): void {
    const { members } = this.#office.view;
    const left = members.filter(({ id }, rank) => rank === 0 || !peers.includes(id));
    if (left.length < members.length) this.#publish(left);
  }

  /** Takes in a younger ring. Those for whom there is no work are released at the next tick. */
  absorb({ members: theirs }: View): void {
    const { view } = this.#office;
    const newcomers = theirs.filter((seat) => rankOf(view, seat.id) < 0 && byAge(view.members[0]!, seat) < 0);
    this.#publish([...view.members, ...newcomers].sort(byAge).slice(0, MAX_MEMBERS));
  }

  close(): void {
    this.#isOver = true;
    this.#office.network.withdraw(this.#office.rules.name);
  }

  get #nowMs(): number {
    return this.#office.network.post.env.nowMs();
  }

  #fitToLoad(): void {
    const { members, desks } = this.#office.view;
    const reports = [...this.#reports.values()].sort((a, b) => b.load - a.load);
    const load = reports.reduce((sum, report) => sum + report.load, 0);
    if (load > this.#wantedDesks) this.#wantedDesks = Math.min(MAX_MEMBERS, Math.ceil(load));
    else if (load < SHRINK_BELOW * (this.#wantedDesks - 1)) this.#wantedDesks--;
    const size = Math.max(LEAST_MEMBERS, this.#wantedDesks);
    // The youngest go first, since a peer that has stayed long is likely to stay longer.
    if (members.length > size || desks !== Math.min(members.length, this.#wantedDesks))
      this.#publish(members.slice(0, size));
    if (members.length >= size || this.recruit !== undefined) return;
    // A seeker of the busiest desk is in the region that needs another.
    const isFree = (peer: PeerId): boolean => rankOf(this.#office.view, peer) < 0 && !this.#shunnedUntilMs.has(peer);
    const nominee = reports.flatMap((report) => report.nominee ?? []).find(isFree);
    if (nominee !== undefined)
      void this.#recruit(nominee, members.length < LEAST_MEMBERS || load > URGENT_LOAD * desks);
  }

  /** Nothing changes here until the recruit has agreed, so if it fails meanwhile the ring is as it was. */
  async #recruit(id: PeerId, isUrgent: boolean): Promise<void> {
    const { network, rules, view } = this.#office;
    const dateMs = Math.floor(network.post.peer.hub.judge.dateMs);
    const seat = { id, sinceMs: Math.max(dateMs, view.members.at(-1)!.sinceMs + 1), coordinate: NOWHERE };
    this.recruit = id;
    const offer = { ...view, stamp: 0, members: [...view.members, seat] };
    const coordinate = await network.ask(id, RECRUIT, { rules, view: offer, isUrgent });
    this.recruit = undefined;
    if (this.#isOver) return;
    if (coordinate) this.absorb({ ...view, members: [{ ...seat, coordinate }] });
    else this.#shunnedUntilMs.set(id, this.#nowMs + SHUN_MS);
  }

  async #lookForRivals(): Promise<void> {
    const office = this.#office;
    const { network, rules } = office;
    if (this.#isLooking) return;
    this.#isLooking = true;
    const self = office.view.members[0]!;
    const elders = (await network.ringsOf(rules.name)).filter((ring) => ring.id !== self.id && byAge(ring, self) < 0);
    for (const { id } of elders.filter((ring) => !this.#shunnedUntilMs.has(ring.id))) {
      const theirs = this.#isOver ? undefined : await network.ask(id, MERGE, { rules, view: office.view });
      if (theirs && differingRule(rules, theirs) && !this.#isOver) office.outruled(theirs);
      if (theirs) break;
      this.#shunnedUntilMs.set(id, this.#nowMs + SHUN_MS);
    }
    this.#isLooking = false;
  }

  /** Those who are left out are told too. */
  #publish(members: readonly Seat[]): void {
    const office = this.#office;
    const { network, rules } = office;
    const { post, overlay } = network;
    const told = new Set([...office.view.members, ...members].map(({ id }) => id));
    const [self, ...others] = members;
    const view = (office.view = {
      stamp: overlay.random.uint32(),
      members: [{ ...self!, coordinate: post.coordinate }, ...others],
      desks: Math.min(members.length, this.#wantedDesks),
    });
    for (const id of told) {
      if (rankOf(view, id) < 0) this.#reports.delete(id);
      else if (!this.#reports.has(id)) this.#reports.set(id, { load: 0, nominee: undefined, atMs: this.#nowMs });
      if (id !== self!.id) post.tell(id, PUBLISH, { queue: rules.name, view });
    }
    network.announce(rules.name, view);
  }
}
