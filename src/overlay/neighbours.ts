// The peers of the ring that this one has links to. Nobody is believed to exist until it has answered for itself.
import { Listeners } from '../base/emitter.js';
import type { Cancel } from '../base/env.js';
import { type Coordinate, NOWHERE } from '../latency/coordinate.js';
import { isSameBytes } from '../wire/bytes.js';
import type { PeerId } from '../wire/certificate.js';
import type { ValueOf } from '../wire/codec.js';
import type { Exchange } from './exchange.js';
import { FAREWELL, HELLO, OBITUARY, STANDING } from './protocol.js';
import { LEAVES_PER_SIDE, LeafSet, type Place, placeOfPeer } from './ring.js';

/** Only the two next-door neighbours watch a peer closely. They tell the other leaves. */
const NEXT_DOOR_HEARTBEAT_MS = 1500;
const HEARTBEAT_MS = 15_000;
/** A peer that is silent for this much longer than loss explains is given up. */
const DEATH_MS = 2000;
/** Beyond this, only leaves are let in. */
const MAX_NEIGHBOURS = 72;
const MAX_GREETINGS = 48;
/** What a link that has not been measured is taken to cost. It is probably still relayed. */
const UNMEASURED_RTT_MS = 400;

type Greeting = ValueOf<typeof HELLO.request>;

export interface Member {
  readonly id: PeerId;
  readonly place: Place;
  /** What the overlay's user has to say about that peer. */
  card: Uint8Array;
}

export interface Neighbour extends Member {
  coordinates: Coordinate;
  rttMs: number;
  isMeasured: boolean;
  /** A link stays while either end needs it. */
  isNeeded: boolean;
  needsMe: boolean;
  heartbeatMs: number;
  release: Cancel | undefined;
}

export interface NeighbourEvents {
  /** The leaf set, or a leaf's card, has changed. */
  leaves: undefined;
  /** Gone without a farewell. */
  lost: { neighbour: Neighbour; wasLeaf: boolean };
}

export class Neighbours {
  readonly self: Member;
  readonly events: Listeners<NeighbourEvents>;
  coordinates = NOWHERE;
  leaves: LeafSet<Neighbour>;
  readonly #exchange: Exchange;
  readonly #byId = new Map<PeerId, Neighbour>();
  readonly #greetings = new Map<PeerId, Promise<void>>();
  #isOpen: boolean;

  /** Without a card, this peer stays out of the ring. */
  constructor(exchange: Exchange, card: Uint8Array | undefined) {
    const { peer } = exchange;
    this.#exchange = exchange;
    this.#isOpen = card !== undefined;
    this.self = { id: peer.id, place: placeOfPeer(peer.id), card: card ?? new Uint8Array() };
    this.leaves = new LeafSet(this.self.place, []);
    this.events = new Listeners((error) => peer.report(error));
    exchange.serve(HELLO, (greeting, from) => (this.#meet(from, greeting) ? this.#greetingFor(from) : undefined));
    exchange.hear(STANDING, ({ needed, coordinates }, from) => {
      const neighbour = this.#byId.get(from);
      if (neighbour) Object.assign(neighbour, { needsMe: needed, coordinates });
      else if (needed) void this.greet(from);
      if (neighbour && !needed && !neighbour.isNeeded) this.#remove(neighbour);
    });
    exchange.hear(FAREWELL, (_, from) => this.#bury(from));
    exchange.hear(OBITUARY, ({ peer: dead }) => exchange.prod(dead));
  }

  get all(): Neighbour[] {
    return [...this.#byId.values()];
  }

  get(id: PeerId): Neighbour | undefined {
    return this.#byId.get(id);
  }

  greet(id: PeerId, via?: PeerId): Promise<void> {
    const isBarred = !this.#isOpen || id === this.self.id || this.#greetings.size >= MAX_GREETINGS;
    const under = this.#greetings.get(id);
    if (under || isBarred) return under ?? Promise.resolve();
    if (via !== undefined) this.#exchange.introduce(id, via);
    const greeting = this.#exchange.ask(id, HELLO, this.#greetingFor(id)).then((reply) => {
      this.#greetings.delete(id);
      if (reply) this.#meet(id, reply);
      else if (!this.#byId.has(id) && (!this.#exchange.isLinked(id) || this.#exchange.isSilent(id)))
        this.#exchange.giveUp(id);
    });
    this.#greetings.set(id, greeting);
    return greeting;
  }

  /** Greets those of `ids` who would be leaves. */
  hearOf(ids: readonly PeerId[], via: PeerId): Promise<void>[] {
    const isNews = (id: PeerId): boolean =>
      id !== this.self.id && !this.#byId.has(id) && !this.#exchange.hasGivenUp(id);
    const news = ids.filter((id) => isNews(id) && this.leaves.covers(placeOfPeer(id)));
    if (news.length === 0) return [];
    const others = [...new Set([...news, ...this.#greetings.keys()])].map((id) => ({ id, place: placeOfPeer(id) }));
    const { peers } = new LeafSet(this.self.place, [...this.leaves.peers, ...others]);
    return peers.filter(({ id }) => news.includes(id)).map(({ id }) => this.greet(id, via));
  }

  /** Notes round trips, and gives up on the silent. */
  inspect(): void {
    for (const neighbour of this.#byId.values()) {
      if (this.#exchange.isSilent(neighbour.id, DEATH_MS)) this.#lose(neighbour);
      const rttMs = this.#exchange.rttMs(neighbour.id);
      if (rttMs === undefined) continue;
      neighbour.rttMs = rttMs;
      neighbour.isMeasured = true;
    }
  }

  /** Lets go of all who are neither leaves nor in `table`, unless they need this peer. */
  retain(table: ReadonlySet<Neighbour>): void {
    for (const neighbour of this.#byId.values()) {
      const needed = table.has(neighbour) || this.leaves.peers.includes(neighbour);
      if (needed === neighbour.isNeeded) continue;
      neighbour.isNeeded = needed;
      this.tellStanding(neighbour);
      if (!needed && !neighbour.needsMe) this.#remove(neighbour);
    }
  }

  /** After a change of this peer's card. */
  tellCard(id: PeerId): void {
    if (this.#isOpen) this.#exchange.tell(id, HELLO, this.#greetingFor(id));
  }

  tellStanding({ id, isNeeded }: Neighbour): void {
    this.#exchange.tell(id, STANDING, { needed: isNeeded, coordinates: this.coordinates });
  }

  /** Tells all that this peer has left the ring. It can still reach them, to hand things over. */
  withdraw(): void {
    if (this.#isOpen) for (const { id } of this.all) this.#exchange.tell(id, FAREWELL, {});
    this.#isOpen = false;
  }

  close(): void {
    this.withdraw();
    for (const { release } of this.all) release?.();
    this.#byId.clear();
  }

  #greetingFor(id: PeerId): Greeting {
    const leaves = this.leaves.peers.map((leaf) => leaf.id);
    return {
      card: this.self.card,
      coordinates: this.coordinates,
      leaves,
      needed: this.#byId.get(id)?.isNeeded ?? true,
    };
  }

  #meet(id: PeerId, { card, coordinates, leaves, needed }: Greeting): boolean {
    const place = placeOfPeer(id);
    const known = this.#byId.get(id);
    if (!this.#isOpen || (!known && this.#byId.size >= MAX_NEIGHBOURS && !this.leaves.covers(place))) return false;
    const isNewCard = !known || !isSameBytes(known.card, card);
    const news = { card: card.slice(), coordinates, needsMe: needed };
    if (known) Object.assign(known, news);
    else {
      const link = { rttMs: UNMEASURED_RTT_MS, isMeasured: false, isNeeded: true, heartbeatMs: 0, release: undefined };
      const neighbour = { id, place, ...news, ...link };
      this.#byId.set(id, neighbour);
      this.#watch(neighbour, HEARTBEAT_MS);
    }
    if (isNewCard && this.leaves.covers(place)) this.#rearrange();
    void this.hearOf(leaves, id);
    return true;
  }

  #rearrange(): void {
    const before = this.leaves.peers;
    const { peers } = (this.leaves = new LeafSet(this.self.place, this.all));
    for (const neighbour of new Set([...before, ...peers])) {
      const isNextDoor = neighbour === peers[0] || neighbour === peers.at(-1);
      if (this.#byId.get(neighbour.id) !== neighbour) continue;
      this.#watch(neighbour, isNextDoor ? NEXT_DOOR_HEARTBEAT_MS : HEARTBEAT_MS);
    }
    this.events.emit('leaves', undefined);
  }

  #watch(neighbour: Neighbour, heartbeatMs: number): void {
    if (neighbour.heartbeatMs === heartbeatMs) return;
    neighbour.release?.();
    neighbour.heartbeatMs = heartbeatMs;
    neighbour.release = this.#exchange.keep(neighbour.id, heartbeatMs, () => this.#lose(neighbour));
  }

  #lose(neighbour: Neighbour): void {
    if (neighbour.heartbeatMs === NEXT_DOOR_HEARTBEAT_MS) {
      for (const { id } of this.leaves.peers)
        if (id !== neighbour.id) this.#exchange.tell(id, OBITUARY, { peer: neighbour.id });
    }
    const wasLeaf = this.leaves.peers.includes(neighbour);
    this.#remove(neighbour);
    this.#exchange.giveUp(neighbour.id);
    this.events.emit('lost', { neighbour, wasLeaf });
  }

  #bury(id: PeerId): void {
    const neighbour = this.#byId.get(id);
    if (neighbour) this.#remove(neighbour);
  }

  #remove(neighbour: Neighbour): void {
    neighbour.release?.();
    this.#byId.delete(neighbour.id);
    const rank = this.leaves.peers.indexOf(neighbour);
    if (rank < 0) return;
    // The outermost leaves on that side know who comes next. Two are asked, since one may have gone as well.
    const outermost = rank < LEAVES_PER_SIDE ? [-2, -1] : [0, 1];
    const informants = outermost.flatMap((offset) => this.leaves.peers[LEAVES_PER_SIDE + offset] ?? []);
    this.#rearrange();
    for (const { id } of informants) if (id !== neighbour.id) void this.greet(id);
  }
}
