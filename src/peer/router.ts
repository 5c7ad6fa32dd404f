// Chooses the way that one link's packets take. Each end chooses for itself, from the echoes of its own probes.
//
// While acks come, the current way works. When one is overdue, that way is probed; if no echo comes either, the link
// searches: packets and probes go every way at once, and the first echo decides. Now and then a survey looks for a
// better way, and a pipe that is not in use is probed all along, as the spare.
import type { Link } from '../link/link.js';
import { PING_ACK_DELAY_MS } from '../link/received.js';
import type { PeerId } from '../wire/hub-protocol.js';
import type { HubClient } from './hub-client.js';
import { HUB, PIPE, type Relays, type Via } from './relays.js';
import { bestOf, costOf, Route, SHUN_MS } from './route.js';

/** So many probes in a row are hardly ever lost by chance. */
const CHECKS = 5;
const CHECK_EVERY_MS = 30;
/** A search slows down as it goes on, since the other end may simply be gone. */
const SEARCH_EVERY_MS = { first: 100, last: 1500 };
/** A peer with many frugal links loses some all the time, mostly because the other end has gone. */
const FRUGAL_SEARCH = { first: 1000, last: 3000, neighbours: 3 };
/** While searching, packets also go through this many neighbours. */
const MAX_BLIND_RELAYS = 2;
const SPARE_EVERY_MS = 400;
const SURVEY_PROBES = 5;
const SURVEY_PROBE_EVERY_MS = 100;
const SURVEY_EVERY_MS = { first: 2000, last: 60_000 };

export interface RouterOwner {
  readonly peer: PeerId;
  readonly link: Link;
  readonly dialler: { readonly settled: boolean };
  readonly hub: HubClient;
  readonly relays: Relays;
  probe(via: Via): void;
}

export class Router {
  /** The way in use; during a search, the last one that was. */
  current: Route;
  /** Where each packet goes. */
  vias: readonly Via[];
  /** Set by the owner when the link carries messages. An idle link is not worth a survey. */
  isInUse = false;
  readonly #owner: RouterOwner;
  readonly #routes = new Map<Via, Route>();
  /** When the current way last showed that it works, other than by an ack. */
  #confirmedAtMs: number;
  #checks = 0;
  #checkDueMs = 0;
  #search: { sinceMs: number; dueMs: number } | undefined;
  #spareSinceMs = 0;
  #spareDueMs = 0;
  #survey: { vias: Via[]; probesLeft: number } | undefined;
  #surveyDueMs = 0;
  #surveyEveryMs = 0;

  constructor(owner: RouterOwner, via: Via, nowMs: number) {
    this.#owner = owner;
    this.current = this.#route(via);
    this.vias = [via];
    this.#confirmedAtMs = nowMs;
    this.#surveySoon(nowMs + SURVEY_EVERY_MS.first);
  }

  get isSearching(): boolean {
    return this.#search !== undefined;
  }

  get dueMs(): number {
    if (this.#search) return this.#search.dueMs;
    const checkDueMs = this.#checks > 0 ? this.#checkDueMs : this.#overdueAtMs;
    return Math.min(
      checkDueMs,
      this.#isContent ? Infinity : this.#surveyDueMs,
      this.#spare ? this.#spareDueMs : Infinity,
    );
  }

  /** Infinity unless the pipe is known to work. */
  pipeRttMs(nowMs: number): number {
    if (this.current.via === PIPE) return this.#search ? Infinity : this.#owner.link.roundTrip.meanMs;
    return this.#spare?.works(nowMs) ? this.#spare.rttMs : Infinity;
  }

  /** How long the pipe has gone unanswered while the link worked by another way. */
  pipeSilenceMs(): number {
    const spare = this.#search ? undefined : this.#spare;
    return spare ? this.#owner.link.lastHeardMs - Math.max(spare.echoedAtMs, this.#spareSinceMs) : 0;
  }

  poll(nowMs: number): void {
    if (!this.#search) this.#check(nowMs);
    if (this.#search) return this.#searchOn(this.#search, nowMs);
    if (nowMs >= this.#surveyDueMs && !this.#isContent) this.#surveyOn(nowMs);
    if (this.#spare && nowMs >= this.#spareDueMs) {
      this.#spareDueMs = nowMs + SPARE_EVERY_MS;
      this.#owner.probe(PIPE);
      // A pipe that works is always better than the hub, so only a neighbour needs comparing.
      if (this.current.via !== HUB) this.#owner.probe(this.current.via);
    }
  }

  echoed(via: Via, rttMs: number, nowMs: number): void {
    const route = this.#routes.get(via);
    if (route === undefined) return;
    route.echoed(rttMs, nowMs);
    if (this.#search) this.#take(route, nowMs);
    else if (route === this.current) this.#confirmedAtMs = nowMs;
    this.#reconsider(nowMs);
  }

  declined(via: Via, nowMs: number): void {
    const route = this.#routes.get(via);
    if (route === undefined) return;
    const isNews = nowMs - route.declinedAtMs > SHUN_MS;
    route.declinedAtMs = nowMs;
    if (route !== this.current || !isNews || this.#search) return;
    this.#reconsider(nowMs);
    this.#surveySoon(nowMs);
  }

  pipeOpened(nowMs: number): void {
    const route = this.#route(PIPE);
    route.opened(this.#owner.link.roundTrip.meanMs, nowMs);
    this.#take(route, nowMs);
  }

  pipeClosed(nowMs: number): void {
    this.#routes.delete(PIPE);
    if (this.current.via === PIPE) this.#search ??= { sinceMs: nowMs, dueMs: nowMs };
  }

  /** A frugal link looks for no better way than its pipe, or than the one that it has while that is being dialled. */
  get #isContent(): boolean {
    const { link, dialler } = this.#owner;
    return link.isFrugal && (this.current.via === PIPE || !dialler.settled);
  }

  get #spare(): Route | undefined {
    return this.current.via === PIPE ? undefined : this.#routes.get(PIPE);
  }

  get #timeoutMs(): number {
    // Just after a change, the link's own estimate is still that of the way before.
    return Math.max(this.#owner.link.roundTrip.timeoutMs, this.current.rttMs);
  }

  get #overdueAtMs(): number {
    return Math.max(this.#owner.link.unackedSinceMs, this.#confirmedAtMs) + this.#timeoutMs + PING_ACK_DELAY_MS;
  }

  /** Counts probes and not time, so that a machine that has slept does not blame the network. */
  #check(nowMs: number): void {
    if (nowMs < this.#overdueAtMs) this.#checks = 0;
    else if (this.#checks > 0 && nowMs < this.#checkDueMs) return;
    else if (this.#checks < CHECKS) {
      this.#owner.probe(this.current.via);
      this.#checkDueMs = nowMs + (++this.#checks < CHECKS ? CHECK_EVERY_MS : this.#timeoutMs);
    } else {
      this.current.failed();
      this.#search = { sinceMs: nowMs, dueMs: nowMs };
    }
  }

  #searchOn(search: { sinceMs: number; dueMs: number }, nowMs: number): void {
    if (nowMs < search.dueMs) return;
    const { isFrugal } = this.#owner.link;
    const { first, last } = isFrugal ? FRUGAL_SEARCH : SEARCH_EVERY_MS;
    search.dueMs = nowMs + Math.min(last, first + (nowMs - search.sinceMs) / 3);
    const neighbours = this.#candidates(nowMs, () => true).slice(0, isFrugal ? FRUGAL_SEARCH.neighbours : undefined);
    const own = this.#routes.has(PIPE) ? [PIPE, HUB] : [HUB];
    const willing = neighbours.filter((via) => this.#route(via).declinedAtMs < search.sinceMs);
    this.vias = [...own, ...willing.slice(0, MAX_BLIND_RELAYS)];
    for (const via of [...own, ...neighbours]) this.#owner.probe(this.#route(via).via);
    this.#owner.hub.doubt();
  }

  #surveyOn(nowMs: number): void {
    const survey = (this.#survey ??= this.#planSurvey(nowMs));
    for (const via of survey.vias) {
      const route = this.#route(via);
      if (route === this.current || nowMs - route.declinedAtMs > SHUN_MS) this.#owner.probe(via);
    }
    if (survey.vias.length > 0 && --survey.probesLeft > 0) this.#surveyDueMs = nowMs + SURVEY_PROBE_EVERY_MS;
    else {
      this.#survey = undefined;
      this.#surveyDueMs = nowMs + this.#surveyEveryMs;
      if (survey.vias.length > 0) this.#surveyEveryMs = Math.min(2 * this.#surveyEveryMs, SURVEY_EVERY_MS.last);
    }
  }

  /** Only a neighbour that is nearer than the other end can be on a better way to it. */
  #planSurvey(nowMs: number): { vias: Via[]; probesLeft: number } {
    const { current } = this;
    if (!this.isInUse) return { vias: [], probesLeft: 0 };
    this.isInUse = false;
    current.rttMs = this.#owner.link.roundTrip.meanMs;
    const vias = this.#candidates(nowMs, (via, firstLegMs) => {
      const isShunned = nowMs - (this.#routes.get(via)?.declinedAtMs ?? -Infinity) < SHUN_MS;
      return via !== current.via && !isShunned && costOf(via, firstLegMs) < current.costMs(nowMs);
    });
    if (current.via !== HUB && this.pipeRttMs(nowMs) === Infinity && this.#owner.hub.online) vias.push(HUB);
    return { vias: vias.length > 0 ? [current.via, ...vias] : [], probesLeft: SURVEY_PROBES };
  }

  #candidates(nowMs: number, suits: (via: Via, firstLegMs: number) => boolean): Via[] {
    for (const route of this.#routes.values()) {
      const isForgotten = nowMs - Math.max(route.echoedAtMs, route.declinedAtMs) > SURVEY_EVERY_MS.last;
      if (isForgotten && route.via !== PIPE && route !== this.current && !this.#search) this.#routes.delete(route.via);
    }
    return this.#owner.relays.candidates(this.#owner.peer, ({ peer, pipeRttMs }) =>
      suits(peer, pipeRttMs) ? Math.max(0, this.#routes.get(peer)?.declinedAtMs ?? 0) : Infinity,
    );
  }

  #surveySoon(dueMs: number): void {
    this.#survey = undefined;
    this.#surveyDueMs = dueMs;
    this.#surveyEveryMs = SURVEY_EVERY_MS.first;
  }

  #reconsider(nowMs: number): void {
    const best = bestOf(this.#routes.values(), this.current, nowMs);
    if (best !== this.current) this.#take(best, nowMs);
  }

  #take(route: Route, nowMs: number): void {
    if (route !== this.current) {
      this.#owner.link.pathChanged();
      // A way that a survey has found is the best of them all, and any other is only the first that came.
      if (!this.#survey?.vias.includes(route.via)) this.#surveySoon(nowMs + SURVEY_EVERY_MS.first);
    }
    if (this.#search || this.current.via === PIPE) this.#spareSinceMs = nowMs;
    this.#search = undefined;
    this.#checks = 0;
    this.#confirmedAtMs = nowMs;
    this.current = route;
    this.vias = [route.via];
  }

  #route(via: Via): Route {
    const route = this.#routes.get(via) ?? new Route(via);
    this.#routes.set(via, route);
    return route;
  }
}
