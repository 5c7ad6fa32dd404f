// Where rooms are: the hosts under each code, and the servers that open rooms on demand.
//
// A socket can be dead for a long time before anyone notices. So a listing is given to another only once its holder has
// failed to answer, and then it goes to the heir that the holder named, if there is one.
import { sha256 } from '@noble/hashes/sha2.js';
import { utf8ToBytes } from '@noble/hashes/utils.js';
import type { Cancel, HubEnv } from '../base/env.js';
import { MAX_HOSTS_FOUND, type Message, type PeerId, type ToHub } from '../wire/hub-protocol.js';
import type { Session } from './session.js';

const ROLL_CALL_MS = 2000;
/** How long the listing of a host that has gone waits for its heir. */
const LINGER_MS = 15_000;
/** A seeker may be a moment ahead of its host, and a server needs longer to open a room. */
const SEEK_PATIENCE_MS = { host: 1500, server: 8000 };
const MAX_HOSTS_PER_CODE = 256;
/** Enough for a server. What waits for an answer counts too. */
const MAX_PER_PEER = 1024;

type Offer = Message<ToHub, 'list'>;

interface Listing {
  readonly peer: PeerId;
  /** Undefined while it lingers. */
  session: Session | undefined;
  offer: Offer;
}

class Code {
  listings: Listing[] = [];
  readonly seekers = new Set<() => void>();
  /** Whether a server has been asked to open it. */
  isOpening = false;
}

export class Directory {
  readonly #env: HubEnv;
  readonly #serverKey: string | undefined;
  readonly #codes = new Map<string, Code>();
  readonly #servers = new Map<Session, Map<number, Message<ToHub, 'serve'>>>();
  /** For each peer's requests: how to withdraw each. */
  readonly #requests = new Map<Session, Map<number, (lingers: boolean) => void>>();
  readonly #rollCalls = new Map<Session, Set<() => void>>();
  readonly #lingering = new Map<Listing, Cancel>();

  /** With a `serverKey`, only those who give it may open rooms on demand. */
  constructor(env: HubEnv, serverKey: string | undefined) {
    this.#env = env;
    this.#serverKey = serverKey;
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
      return this.#tellSeekers(offer.code);
    }
    const refuse = (): void => session.send({ type: 'listed', request, granted: false });
    if (!this.#mayAsk(session, request) || listings.length >= MAX_HOSTS_PER_CODE) return refuse();
    const rival = listings.find((each) => each.offer.room === offer.room || !each.offer.shared || !offer.shared);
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
    const { request, key } = offer;
    const offers = this.#servers.get(session) ?? new Map<number, typeof offer>();
    if (offers.has(request)) return void offers.set(request, offer);
    // Digests are compared, so that the time taken tells nothing of the key.
    const digest = (text: string): string => sha256(utf8ToBytes(text)).join();
    const granted = this.#mayAsk(session, request) && digest(key) === digest(this.#serverKey ?? key);
    session.send({ type: 'listed', request, granted });
    if (!granted) return;
    this.#servers.set(session, offers.set(request, offer));
    this.#remember(session, request, () => {
      if (offers.delete(request) && offers.size === 0) this.#servers.delete(session);
    });
  }

  seek(session: Session, { request, code: name, game }: Message<ToHub, 'seek'>): void {
    const reply = (): void => session.send({ type: 'found', request, hosts: this.#hostsOf(name) });
    if (this.#hasRoom(name) || !this.#mayAsk(session, request)) return reply();
    const code = this.#codeOf(name);
    const opens = !code.isOpening && game !== undefined && this.#askServer(game, name);
    code.isOpening ||= opens;
    const answer = (): void => {
      this.unlist(session, request, false);
      reply();
    };
    const cancel = this.#env.after(SEEK_PATIENCE_MS[code.isOpening ? 'server' : 'host'], answer);
    code.seekers.add(answer);
    this.#remember(session, request, () => {
      cancel();
      code.seekers.delete(answer);
      if (code.seekers.size === 0) code.isOpening = false;
      this.#tidy(name);
    });
    if (!code.isOpening && code.listings.length > 0) answer();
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
    this.#codeOf(offer.code).listings.push(listing);
    this.#remember(session, offer.request, (lingers) => {
      listing.session = undefined;
      if (!lingers || listing.offer.heir === undefined) return this.#strike(listing);
      this.#lingering.set(
        listing,
        this.#env.after(LINGER_MS, () => this.#strike(listing)),
      );
    });
    session.send({ type: 'listed', request: offer.request, granted: true });
    this.#tellSeekers(offer.code);
  }

  #strike(listing: Listing): void {
    const { session, offer } = listing;
    if (session) this.#forget(session, offer.request);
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

  /** Asks the least loaded server, unless the code is one room that is merely full. */
  #askServer(game: string, code: string): boolean {
    if (this.#codeOf(code).listings.some(({ offer }) => !offer.shared)) return false;
    const offers = [...this.#servers].flatMap(([session, own]) =>
      [...own.values()].map((offer) => ({ session, offer })),
    );
    const [best] = offers.filter(({ offer }) => offer.game === game).sort((a, b) => a.offer.load - b.offer.load);
    if (best === undefined) return false;
    best.offer.load++;
    best.session.send({ type: 'open', request: best.offer.request, code });
    return true;
  }

  #hasRoom(name: string): boolean {
    return this.#codes.get(name)?.listings.some(({ offer }) => offer.rank > 0) ?? false;
  }

  /** Heirs come last. One answers only once it has taken over. */
  #hostsOf(name: string): PeerId[] {
    const listings = [...(this.#codes.get(name)?.listings ?? [])].sort((a, b) => b.offer.rank - a.offer.rank);
    const hosts = listings.flatMap(({ peer, session }) => (session ? [peer] : []));
    return [...hosts, ...listings.flatMap(({ offer }) => offer.heir ?? [])].slice(0, MAX_HOSTS_FOUND);
  }

  #tellSeekers(name: string): void {
    if (this.#hasRoom(name)) for (const answer of [...this.#codeOf(name).seekers]) answer();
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

  #codeOf(name: string): Code {
    const code = this.#codes.get(name) ?? new Code();
    this.#codes.set(name, code);
    return code;
  }

  #tidy(name: string): void {
    const code = this.#codes.get(name);
    if (code?.listings.length === 0 && code.seekers.size === 0) this.#codes.delete(name);
  }
}
