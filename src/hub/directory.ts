// Where rooms are: the hosts under each code, and the servers that open rooms on demand.
//
// A socket can be dead for a long time before anyone notices. So a listing is given to another only once its holder has
// failed to answer, and then it goes to the heir that the holder named, if there is one.
import type { Cancel, HubEnv } from '../base/env.js';
import { type Excuse, MAX_HOSTS_PER_CODE, type Message, type ToHub } from '../wire/hub-protocol.js';
import { CodeEntry, isShared, type Listing, type Seeker } from './code-entry.js';
import { isSameKey, Servers } from './servers.js';
import type { Session } from './session.js';

const ROLL_CALL_MS = 2000;
/** How long the listing of a host that has gone waits for its heir. */
const LINGER_MS = 15_000;
/** A seeker may be a moment ahead of its host, and a server needs longer to open a room. */
const SEEK_PATIENCE_MS = { host: 1500, server: 8000 };
/** Enough for a server. What waits for an answer counts too. */
const MAX_PER_PEER = 1024;

type Offer = Message<ToHub, 'list'>;

export class Directory {
  readonly #env: HubEnv;
  readonly #servers: Servers;
  readonly #codes = new Map<string, CodeEntry>();
  /** For each peer's requests: how to withdraw each. */
  readonly #requests = new Map<Session, Map<number, (lingers: boolean) => void>>();
  readonly #rollCalls = new Map<Session, Set<() => void>>();
  readonly #lingering = new Map<Listing, Cancel>();

  /** With a `serverKey`, only those who give it may open rooms on demand, or share a code. */
  constructor(env: HubEnv, serverKey: string | undefined) {
    this.#env = env;
    this.#servers = new Servers(serverKey);
  }

  get size(): number {
    return this.#codes.size;
  }

  list(session: Session, offer: Offer): void {
    const { request } = offer;
    const listings = this.#codes.get(offer.code)?.listings ?? [];
    const own = listings.find((each) => each.session === session && each.offer.request === request);
    if (own) {
      own.offer = { ...own.offer, heir: offer.heir, rank: offer.rank };
      return this.#codeOf(offer.code).attend();
    }
    const refuse = (): void => session.send({ type: 'listed', request, granted: false });
    if (!this.#mayAsk(session, request) || listings.length >= MAX_HOSTS_PER_CODE) return refuse();
    if (isShared(offer) && !this.#mayShare(offer.sharedKey!, listings)) return refuse();
    const isEarlierSelf = (each: Listing): boolean => each.peer === session.id && each.offer.room === offer.room;
    const rival = listings.find((each) => !isShared(each.offer) || !isShared(offer) || isEarlierSelf(each));
    if (rival === undefined) return this.#grant(session, offer);
    const isEntitled =
      rival.offer.room === offer.room
        ? !rival.session || [rival.peer, rival.offer.heir].includes(session.id)
        : rival.offer.heir === undefined;
    if (!isEntitled || rival.session === session) return refuse();
    const takeOver = (): void => {
      rival.session?.send({ type: 'listed', request: rival.offer.request, granted: false });
      this.#strike(rival);
      this.list(session, offer);
    };
    if (rival.session) this.#callRoll(rival.session, session, request, refuse, takeOver);
    else takeOver();
  }

  serve(session: Session, offer: Message<ToHub, 'serve'>): void {
    const { request, key, load } = offer;
    const known = this.#servers.find(session, request);
    if (known) return void (known.offer.load = load);
    const granted = this.#mayAsk(session, request) && this.#servers.accepts(key);
    const server = { session, offer };
    if (granted) this.#servers.add(server);
    session.send({ type: 'listed', request, granted });
    if (!granted) return;
    this.#remember(session, request, () => {
      this.#servers.remove(server);
      for (const code of [...this.#codes.values()]) if (code.asked.delete(server)) code.attend();
    });
    for (const code of [...this.#codes.values()]) code.attend();
  }

  decline(session: Session, { request, code, excuse }: Message<ToHub, 'decline'>): void {
    const server = this.#servers.find(session, request);
    if (server) this.#codes.get(code)?.declined(server, excuse);
  }

  seek(session: Session, seek: Message<ToHub, 'seek'>): void {
    const { request, code: name } = seek;
    const reply = (excuse?: Excuse): void =>
      session.send({ type: 'found', request, hosts: this.#codes.get(name)?.hostsFor(seek) ?? [], excuse });
    if (!this.#mayAsk(session, request)) return reply();
    const code = this.#codeOf(name);
    const answer = (excuse?: Excuse): void => {
      this.unlist(session, request, false);
      reply(excuse);
    };
    const seeker: Seeker = { session, seek, spent: new Set(), answer };
    let cancel = this.#env.after(SEEK_PATIENCE_MS.host, () => {
      if (code.asked.size === 0) answer();
      else cancel = this.#env.after(SEEK_PATIENCE_MS.server - SEEK_PATIENCE_MS.host, () => answer('busy'));
    });
    code.seekers.add(seeker);
    this.#remember(session, request, () => {
      cancel();
      code.seekers.delete(seeker);
      if (code.seekers.size === 0) code.asked.clear();
      this.#tidy(name);
    });
    code.attend([seeker]);
  }

  unlist(session: Session, request: number, lingers: boolean): void {
    const withdraw = this.#requests.get(session)?.get(request);
    this.#forget(session, request);
    withdraw?.(lingers);
  }

  /** The peer has answered a ping. */
  heard(session: Session): void {
    for (const answered of [...(this.#rollCalls.get(session) ?? [])]) answered();
  }

  disconnected(session: Session): void {
    for (const request of [...(this.#requests.get(session)?.keys() ?? [])]) this.unlist(session, request, true);
  }

  close(): void {
    for (const listing of [...this.#lingering.keys()]) this.#strike(listing);
  }

  #grant(session: Session, offer: Offer): void {
    const listing: Listing = { peer: session.id, session, offer };
    const code = this.#codeOf(offer.code);
    code.listings.push(listing);
    for (const server of code.asked) if (server.session === session) code.asked.delete(server);
    this.#remember(session, offer.request, (lingers) => {
      listing.session = undefined;
      if (!lingers || listing.offer.heir === undefined) return this.#strike(listing);
      this.#lingering.set(
        listing,
        this.#env.after(LINGER_MS, () => this.#strike(listing)),
      );
    });
    session.send({ type: 'listed', request: offer.request, granted: true });
    code.attend();
  }

  #strike(listing: Listing): void {
    const { session, offer } = listing;
    if (session) this.#forget(session, offer.request);
    // A second claim may strike it again, when that request's number stands for something else.
    listing.session = undefined;
    this.#lingering.get(listing)?.();
    this.#lingering.delete(listing);
    const code = this.#codes.get(offer.code);
    if (code) code.listings = code.listings.filter((other) => other !== listing);
    this.#tidy(offer.code);
  }

  #callRoll(holder: Session, claimant: Session, request: number, present: () => void, absent: () => void): void {
    const calls = this.#rollCalls.get(holder) ?? new Set<() => void>();
    const endWith = (outcome: () => void) => (): void => {
      this.unlist(claimant, request, false);
      outcome();
    };
    const answered = endWith(present);
    const cancel = this.#env.after(ROLL_CALL_MS, endWith(absent));
    if (calls.size === 0) holder.send({ type: 'ping', token: 0, dateMs: this.#env.dateMs() });
    this.#rollCalls.set(holder, calls.add(answered));
    this.#remember(claimant, request, () => {
      cancel();
      if (calls.delete(answered) && calls.size === 0) this.#rollCalls.delete(holder);
    });
  }

  #mayShare(key: string, listings: readonly Listing[]): boolean {
    return this.#servers.accepts(key) && isSameKey(key, listings[0]?.offer.sharedKey ?? key);
  }

  #mayAsk(session: Session, request: number): boolean {
    const requests = this.#requests.get(session);
    return !requests || (!requests.has(request) && requests.size < MAX_PER_PEER);
  }

  #remember(session: Session, request: number, withdraw: (lingers: boolean) => void): void {
    const requests = this.#requests.get(session) ?? new Map<number, typeof withdraw>();
    this.#requests.set(session, requests.set(request, withdraw));
  }

  #forget(session: Session, request: number): void {
    const requests = this.#requests.get(session);
    if (requests?.delete(request) && requests.size === 0) this.#requests.delete(session);
  }

  #codeOf(name: string): CodeEntry {
    const code = this.#codes.get(name) ?? new CodeEntry(this.#servers);
    this.#codes.set(name, code);
    return code;
  }

  #tidy(name: string): void {
    const code = this.#codes.get(name);
    if (code?.listings.length === 0 && code.seekers.size === 0) this.#codes.delete(name);
  }
}
