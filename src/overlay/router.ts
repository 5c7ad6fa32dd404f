// Carries a request to the root of a key, or by several routes to all who are near it. The answer returns the way that
// the request came, so neither needs a new link.
import { randomUint32 } from '../base/random.js';
import type { PeerId } from '../wire/certificate.js';
import { decode, encode, type ValueOf } from '../wire/codec.js';
import type { Exchange } from './exchange.js';
import type { Neighbours } from './neighbours.js';
import type { Answer, Procedure } from './procedure.js';
import { MAX_FINDINGS, MAX_HOPS, ROUTE, SEARCH } from './protocol.js';
import { byDistanceTo, nextHops, type Place } from './ring.js';
import { askerOf, warrantFor } from './warrant.js';

const USUAL_PATIENCE_MS = 4000;
/** How many silent next hops one peer tries before it gives up. */
const MAX_DETOURS = 4;
/** Each hop of a search answers this much sooner than the one before must, with whatever it has by then. */
const SEARCH_HOP_MS = 450;
const SEARCH_PATIENCE_MS = 3600;
const MAX_SEARCHES = 1024;

type Routed = ValueOf<typeof ROUTE.request>;
type Delivered = ValueOf<typeof ROUTE.reply>;
type Search = ValueOf<typeof SEARCH.request>;

/** Drops the false and the worthless from what a search has found, so that liars cannot crowd out the truth. */
export type Sift<Request, Reply> = (request: Request, replies: Reply[]) => Promise<Reply[]>;

export interface Breadth {
  /** How many ways lead from this peer, and from each peer further on. */
  readonly routes: number;
  readonly width: number;
  /** How many of the peers nearest to the key are asked. */
  readonly reach: number;
}

export interface RouteOptions {
  readonly patienceMs?: number;
  /** The first hop, for a peer that is not yet in that peer's ring. */
  readonly through?: PeerId;
  /** With `isRepeat`, a hop had to send the request again, so the answer may be to the second of two. */
  readonly arrived?: (route: { hops: number; isRepeat: boolean }) => void;
}

interface Service {
  readonly procedure: Procedure<unknown, unknown>;
  handle(request: unknown, asker: PeerId): Answer<unknown>;
  sift?(request: unknown, replies: unknown[]): Promise<unknown[]>;
}

export class Router {
  /** For a peer outside the ring: the members through which it goes, best first. */
  gateways: ((key: Place) => PeerId[]) | undefined;
  /** A peer that is still looking for its place would take itself for the root of every key, so requests wait. */
  joining: Promise<void> | undefined;
  readonly #exchange: Exchange;
  readonly #neighbours: Neighbours;
  readonly #services = new Map<number, Service>();
  /** A search that comes a second time, by another route, shares the answer. */
  readonly #searches = new Map<number, Promise<Uint8Array[]>>();

  constructor(exchange: Exchange, neighbours: Neighbours) {
    this.#exchange = exchange;
    this.#neighbours = neighbours;
    exchange.serve(ROUTE, async (routed) => {
      if (neighbours.leaves.peers.length === 0) await this.joining;
      return this.gateways ? undefined : this.#forward(routed);
    });
    exchange.serve(SEARCH, (search) => (this.gateways ? undefined : this.#takeSearch(search)));
  }

  /** The asker has signed the request, though any hop may have kept it, and send it again at any time. */
  serve<Request, Reply>(
    procedure: Procedure<Request, Reply>,
    handle: (request: Request, asker: PeerId) => Answer<NoInfer<Reply>>,
    sift?: Sift<Request, Reply>,
  ): void {
    this.#services.set(procedure.code, { procedure, handle, ...(sift && { sift }) });
  }

  /** Undefined if no answer came, though the root may have had the request, even twice. */
  async route<Request, Reply>(
    key: Place,
    procedure: Procedure<Request, Reply>,
    request: NoInfer<Request>,
    { patienceMs = USUAL_PATIENCE_MS, through, arrived }: RouteOptions = {},
  ): Promise<Reply | undefined> {
    const routed = await this.#pack(key, procedure, request, patienceMs);
    const delivered = await (through ? this.#exchange.ask(through, ROUTE, routed, patienceMs) : this.#forward(routed));
    if (!delivered) return undefined;
    arrived?.(delivered);
    return decode(procedure.reply, delivered.body);
  }

  /** The distinct answers of the peers near the key, as far as the procedure's `sift` lets them through. */
  async search<Request, Reply>(
    key: Place,
    procedure: Procedure<Request, Reply>,
    request: NoInfer<Request>,
    { routes, width, reach }: Breadth,
  ): Promise<Reply[]> {
    const id = randomUint32(this.#exchange.env);
    const routed = await this.#pack(key, procedure, request, SEARCH_PATIENCE_MS);
    const found = await this.#spread({ ...routed, id, width, reach }, routes);
    return found.flatMap((body) => decode(procedure.reply, body) ?? []);
  }

  async #pack<Request>(
    key: Place,
    procedure: Procedure<Request, unknown>,
    request: Request,
    patienceMs: number,
  ): Promise<Routed> {
    const signed = { key, code: procedure.code, body: encode(procedure.request, request) };
    return { ...signed, hops: 0, patienceMs: Math.ceil(patienceMs), warrant: await warrantFor(this.#exchange, signed) };
  }

  #nextHops(key: Place): PeerId[] {
    const { self, leaves, all } = this.#neighbours;
    const ids = this.gateways?.(key) ?? nextHops(self.place, key, leaves, all).map(({ id }) => id);
    return ids.filter((id) => !this.#exchange.isSilent(id));
  }

  async #forward(routed: Routed): Promise<Delivered | undefined> {
    const exchange = this.#exchange;
    const deadlineMs = exchange.env.nowMs() + routed.patienceMs;
    for (let detours = 0; detours < MAX_DETOURS && routed.hops < MAX_HOPS; detours++) {
      const [next] = this.#nextHops(routed.key);
      if (next === undefined) {
        const body = this.gateways ? undefined : await this.#deliver(routed);
        return body && { hops: routed.hops, isRepeat: detours > 0, body };
      }
      const patienceMs = Math.floor(deadlineMs - exchange.env.nowMs());
      if (patienceMs <= 0) break;
      const delivered = await exchange.ask(next, ROUTE, { ...routed, hops: routed.hops + 1, patienceMs }, patienceMs);
      if (delivered) return { ...delivered, isRepeat: delivered.isRepeat || detours > 0 };
      // A next hop that lives has made its own detours.
      if (this.#nextHops(routed.key)[0] === next) break;
    }
    return undefined;
  }

  async #deliver(routed: Routed): Promise<Uint8Array | undefined> {
    const exchange = this.#exchange;
    const service = this.#services.get(routed.code);
    const request = service && decode(service.procedure.request, routed.body);
    const asker = request === undefined ? undefined : await askerOf(exchange, routed);
    if (!service || asker === undefined) {
      exchange.peer.drops.count(request === undefined ? 'malformed' : 'forged');
      return undefined;
    }
    // This peer may have left the ring meanwhile.
    const reply = this.gateways ? undefined : await service.handle(request, asker);
    return reply === undefined ? undefined : encode(service.procedure.reply, reply);
  }

  async #takeSearch(search: Search): Promise<Uint8Array[] | undefined> {
    if (search.reach === 0) return [await this.#deliver(search)].filter((body) => body !== undefined);
    const known = this.#searches.get(search.id);
    if (known || this.#searches.size >= MAX_SEARCHES) return known;
    const found = this.#spread(search, search.width);
    this.#searches.set(search.id, found);
    this.#exchange.env.after(SEARCH_PATIENCE_MS, () => this.#searches.delete(search.id));
    return found;
  }

  async #spread(search: Search, ways: number): Promise<Uint8Array[]> {
    const { self, leaves, all } = this.#neighbours;
    const service = this.#services.get(search.code);
    const request = service && decode(service.procedure.request, search.body);
    const patienceMs = Math.min(SEARCH_PATIENCE_MS, search.patienceMs);
    if (!service?.sift || request === undefined || patienceMs <= SEARCH_HOP_MS) return [];
    const isNear = !this.gateways && leaves.covers(search.key);
    const near = isNear ? byDistanceTo(search.key, [self, ...all]).slice(0, search.reach) : undefined;
    // Where the table offers too few ways, the first hop may lead anywhere.
    const sideways = search.hops === 0 ? all.map(({ id }) => id) : [];
    const targets =
      near?.map(({ id }) => id) ?? [...new Set([...this.#nextHops(search.key), ...sideways])].slice(0, ways);
    const onward = { ...search, hops: 1, patienceMs: patienceMs - SEARCH_HOP_MS, reach: near ? 0 : search.reach };
    const answers = await Promise.all(targets.map((id) => this.#exchange.ask(id, SEARCH, onward, onward.patienceMs)));
    const replies = answers
      .flatMap((bodies) => bodies ?? [])
      .flatMap((body) => decode(service.procedure.reply, body) ?? []);
    const sifted = await service.sift(request, replies);
    return sifted.slice(0, MAX_FINDINGS).map((reply) => encode(service.procedure.reply, reply));
  }
}
