// One code in the directory: who hosts it, who waits for a host, and which servers have been asked to open it.
import { type Excuse, MAX_HOSTS_FOUND, type Message, type PeerId, type ToHub } from '../wire/hub-protocol.js';
import type { Server, Servers } from './servers.js';
import type { Session } from './session.js';

type Seek = Message<ToHub, 'seek'>;

export interface Listing {
  readonly peer: PeerId;
  /** Undefined while it lingers, and once it is gone. */
  session: Session | undefined;
  offer: Message<ToHub, 'list'>;
}

export interface Seeker {
  readonly session: Session;
  readonly seek: Seek;
  /** The servers that need not be asked again for this seeker. */
  readonly spent: Set<Server>;
  /** Also removes it. */
  answer(excuse?: Excuse): void;
}

export function isShared({ sharedKey }: Listing['offer']): boolean {
  return sharedKey !== undefined;
}

export class CodeEntry {
  listings: Listing[] = [];
  readonly seekers = new Set<Seeker>();
  /** Those that have yet to list the code or decline. */
  readonly asked = new Set<Server>();
  readonly #servers: Servers;

  constructor(servers: Servers) {
    this.#servers = servers;
  }

  /** The seeker's earlier host comes first, and heirs last: one answers only once it has taken over. */
  hostsFor({ room, earlier, full }: Seek): PeerId[] {
    const rankOf = ({ peer, offer }: Listing): number =>
      full.includes(peer) ? -1 : peer === earlier ? Number.MAX_VALUE : offer.rank;
    const listings = this.#listingsOf(room).sort((a, b) => rankOf(b) - rankOf(a));
    const hosts = listings.flatMap(({ peer, session }) => (session ? [peer] : []));
    // A host that has turned the seeker away is alive, so waiting for its heir would only delay the refusal.
    const heirs = listings.flatMap(({ peer, offer }) => (full.includes(peer) ? [] : (offer.heir ?? [])));
    return [...hosts, ...heirs].slice(0, MAX_HOSTS_FOUND);
  }

  /** Answers those who need wait no longer, and turns to servers for the rest. */
  attend(seekers: Iterable<Seeker> = this.seekers): void {
    for (const seeker of [...seekers]) {
      if (this.#hasHostFor(seeker.seek)) this.#send(seeker);
      else if (seeker.seek.room !== undefined) this.#recall(seeker);
      else if (this.asked.size === 0) this.#open(seeker);
    }
  }

  /** Only a server that is merely busy is passed over, since another would open a blank room in place of a saved one. */
  declined(server: Server, excuse: Excuse): void {
    const wasAsked = this.asked.delete(server);
    for (const seeker of [...this.seekers]) {
      if (seeker.seek.room === undefined ? !wasAsked : !seeker.spent.has(server)) continue;
      seeker.spent.add(server);
      if (excuse !== 'busy') seeker.answer(excuse);
    }
    this.attend();
  }

  #listingsOf(room: string | undefined): Listing[] {
    return this.listings.filter(({ offer }) => !isShared(offer) || offer.room === (room ?? offer.room));
  }

  /** A room that is not shared is the only one under its code, so it is the answer even when full. */
  #hasHostFor({ room, earlier, full }: Seek): boolean {
    return this.#listingsOf(room).some(
      ({ peer, offer }) =>
        !isShared(offer) || room !== undefined || (!full.includes(peer) && (offer.rank > 0 || peer === earlier)),
    );
  }

  #candidatesFor({ seek, spent }: Seeker): Server[] {
    const isNew = (server: Server): boolean => this.listings.every(({ session }) => session !== server.session);
    return this.#servers.of(seek.game).filter((server) => !spent.has(server) && isNew(server));
  }

  /** Any server may have the save of a room that was. */
  #recall(seeker: Seeker): void {
    const { code, room } = seeker.seek;
    for (const server of this.#candidatesFor(seeker)) {
      seeker.spent.add(server);
      server.session.send({ type: 'open', request: server.offer.request, code, room });
    }
  }

  /** A newcomer is also the occasion to replace a mirror that has gone. */
  #send(seeker: Seeker): void {
    const { room, earlier } = seeker.seek;
    const candidates = (room ?? earlier) ? [] : this.#candidatesFor(seeker).filter((server) => !this.asked.has(server));
    const missing = (candidates[0]?.offer.copies ?? 0) - this.listings.length - this.asked.size;
    if (missing > 0 && this.listings.every(({ offer }) => isShared(offer)))
      this.#ask(candidates.slice(0, missing), seeker);
    seeker.answer();
  }

  #open(seeker: Seeker): void {
    const { spent } = seeker;
    const candidates = this.#candidatesFor(seeker);
    const wanted = candidates.slice(0, Math.max(1, (candidates[0]?.offer.copies ?? 0) - this.listings.length));
    if (this.#ask(wanted, seeker)) return;
    if (this.listings.length > 0) seeker.answer();
    else if (wanted.length + spent.size > 0) seeker.answer('busy');
  }

  #ask(servers: readonly Server[], { session, seek }: Seeker): boolean {
    if (servers.length === 0 || !session.mayOpenRoom()) return false;
    for (const server of servers) {
      this.asked.add(server);
      server.offer.load++;
      server.session.send({ type: 'open', request: server.offer.request, code: seek.code, room: undefined });
    }
    return true;
  }
}
