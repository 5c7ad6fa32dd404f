// What a link has learnt of one way to its other end, and how ways compare.
import { HUB, PIPE, type Via } from './relays.js';

/** A way is believed to work after this many echoes, with no longer gap between two. */
const CONVINCING_ECHOES = 3;
const FRESH_MS = 1500;
/** A neighbour that has declined is used only for want of anything else, for this long. */
export const SHUN_MS = 30_000;

export class Route {
  readonly via: Via;
  rttMs = 0;
  echoedAtMs = -Infinity;
  declinedAtMs = -Infinity;
  #echoes = 0;

  constructor(via: Via) {
    this.via = via;
  }

  works(nowMs: number): boolean {
    return this.#echoes >= CONVINCING_ECHOES && nowMs - this.echoedAtMs < FRESH_MS;
  }

  echoed(rttMs: number, nowMs: number): void {
    this.#echoes = nowMs - this.echoedAtMs < FRESH_MS ? this.#echoes + 1 : 1;
    this.echoedAtMs = nowMs;
    this.rttMs += (rttMs - this.rttMs) / Math.min(this.#echoes, 6);
  }

  /** Opening a pipe has shown that it works both ways. */
  opened(rttMs: number, nowMs: number): void {
    this.#echoes = CONVINCING_ECHOES;
    this.echoedAtMs = nowMs;
    this.rttMs = rttMs;
  }

  failed(): void {
    this.#echoes = 0;
  }

  costMs(nowMs: number): number {
    return costOf(this.via, this.rttMs) + (nowMs - this.declinedAtMs < SHUN_MS ? SHUN_MS : 0);
  }
}

/** A neighbour spends its own bandwidth and may leave, so it must be clearly faster. The hub's costs money. */
export function costOf(via: Via, rttMs: number): number {
  if (via === PIPE) return rttMs;
  return via === HUB ? 1.5 * rttMs + 50 : 1.05 * rttMs + 8;
}

/** The best of the routes that work. `current` is taken to, and is kept unless another is better by a margin. */
export function bestOf(routes: Iterable<Route>, current: Route, nowMs: number): Route {
  const working = [...routes].filter((route) => route === current || route.works(nowMs));
  const hasPipe = working.some(({ via }) => via === PIPE);
  const costOfRoute = (route: Route): number => (route === current ? 0.95 : 1) * route.costMs(nowMs);
  return working
    .filter(({ via }) => via !== HUB || !hasPipe)
    .reduce((best, route) => (costOfRoute(route) < costOfRoute(best) ? route : best));
}
