// The routing table: for each slot, the nearest neighbour that fits it. Scouts look for nearer ones.
import type { Random } from '../base/random.js';
import { chordMs, isKnown, predictedRttMs } from '../latency/coordinate.js';
import { type Locator, locatorOf } from '../latency/locator.js';
import type { ValueOf } from '../wire/codec.js';
import type { Exchange } from './exchange.js';
import type { Neighbour, Neighbours } from './neighbours.js';
import { SCOUT } from './protocol.js';
import { neededSlots, sharedDigits, slotOf, stretchOf } from './ring.js';
import type { Router } from './router.js';

const RESCOUT_MS = 300_000;
const RESCOUT_EMPTY_MS = 15_000;
/** A dial is dear, so a scout's find must promise a round trip below this share of the present one. */
const WORTH_A_DIAL = 0.6;
const LEAST_GAIN_MS = 10;
/** Neighbours are told of a move of the coordinates once it is this large. */
const NOTABLE_MOVE_MS = 15;
const LONGEST_REFIT_MS = 30_000;
/** A link that is not measured by then is judged as it is. */
const MEASURING_MS = 5000;

export class Table {
  readonly #exchange: Exchange;
  readonly #neighbours: Neighbours;
  readonly #router: Router;
  readonly #random: Random;
  readonly #scoutedAtMs = new Map<number, number>();
  readonly #metAtMs = new WeakMap<Neighbour, number>();
  readonly #locator: Locator;
  #refitMs = 1000;
  #refitAtMs = 0;

  constructor(exchange: Exchange, neighbours: Neighbours, router: Router, random: Random) {
    this.#exchange = exchange;
    this.#neighbours = neighbours;
    this.#router = router;
    this.#random = random;
    this.#locator = locatorOf(exchange.env);
    router.serve(SCOUT, (request) => this.#recommend(request));
    exchange.serve(SCOUT, (request) => this.#recommend(request));
    neighbours.events.on('lost', ({ neighbour: { place, isNeeded } }) => {
      if (isNeeded) this.#scoutedAtMs.delete(slotOf(neighbours.self.place, place));
    });
  }

  tend(nowMs: number): void {
    const { self, leaves, all } = this.#neighbours;
    if (nowMs >= this.#refitAtMs) this.#refit(nowMs);
    const best = new Map<number, Neighbour>();
    const onTrial = [];
    for (const neighbour of all) {
      const slot = slotOf(self.place, neighbour.place);
      if (neighbour.rttMs < (best.get(slot)?.rttMs ?? Infinity)) best.set(slot, neighbour);
      if (neighbour.isMeasured) continue;
      if (!this.#metAtMs.has(neighbour)) this.#metAtMs.set(neighbour, nowMs);
      if (nowMs - this.#metAtMs.get(neighbour)! < MEASURING_MS) onTrial.push(neighbour);
    }
    const slots = neededSlots(self.place, leaves);
    this.#neighbours.retain(new Set([...onTrial, ...slots.flatMap((slot) => best.get(slot) ?? [])]));
    for (const slot of isKnown(this.#neighbours.coordinates) ? slots : []) {
      const ageMs = nowMs - (this.#scoutedAtMs.get(slot) ?? -Infinity);
      if (ageMs > (best.has(slot) ? RESCOUT_MS : RESCOUT_EMPTY_MS)) void this.#scout(slot, best.get(slot), nowMs);
    }
  }

  #refit(nowMs: number): void {
    const { all, coordinates } = this.#neighbours;
    const measured = all.filter(({ isMeasured }) => isMeasured);
    if (measured.length === 0 || measured.length < all.length / 2) return;
    for (const neighbour of measured) this.#locator.remember(neighbour.id, neighbour.coordinates, neighbour.rttMs);
    this.#locator.refit();
    const fitted = this.#locator.coordinate;
    const movedMs = chordMs(coordinates.position, fitted.position) + Math.abs(coordinates.heightMs - fitted.heightMs);
    const hasMoved = !isKnown(coordinates) || movedMs > NOTABLE_MOVE_MS;
    this.#refitMs = Math.min(LONGEST_REFIT_MS, this.#refitMs * (hasMoved ? 1.5 : 3));
    this.#refitAtMs = nowMs + this.#refitMs;
    if (!hasMoved) return;
    this.#neighbours.coordinates = fitted;
    for (const neighbour of all) this.#neighbours.tellStanding(neighbour);
  }

  async #scout(slot: number, present: Neighbour | undefined, nowMs: number): Promise<void> {
    const { self, all, coordinates } = this.#neighbours;
    const { start, width } = stretchOf(self.place, slot);
    const target = start + Math.floor(this.#random.next() * width);
    const request = { place: self.place, slot, coordinates };
    this.#scoutedAtMs.set(slot, nowMs);
    // Without the hub, only a neighbour's neighbour can be dialled.
    const kin = all.filter(({ place }) => sharedDigits(place, target) >= sharedDigits(self.place, target));
    const via = this.#exchange.peer.hub.online ? undefined : kin[this.#random.below(kin.length)]?.id;
    const found = await (via ? this.#exchange.ask(via, SCOUT, request) : this.#router.route(target, SCOUT, request));
    if (!found || this.#neighbours.get(found.peer)) return;
    const promisedMs = this.#locator.estimate(found.peer, found.coordinates).rttMs;
    const isWorthIt = !present || promisedMs < Math.min(WORTH_A_DIAL * present.rttMs, present.rttMs - LEAST_GAIN_MS);
    if (isWorthIt) await this.#neighbours.greet(found.peer, via);
  }

  #recommend({ place, slot, coordinates }: ValueOf<typeof SCOUT.request>): ValueOf<typeof SCOUT.reply> | undefined {
    const neighbours = this.#neighbours;
    const known = [{ ...neighbours.self, coordinates: neighbours.coordinates }, ...neighbours.all];
    let best: (typeof known)[number] | undefined;
    for (const each of known) {
      if (each.place === place || slotOf(place, each.place) !== slot) continue;
      if (!best || predictedRttMs(coordinates, each.coordinates) < predictedRttMs(coordinates, best.coordinates))
        best = each;
    }
    return best && { peer: best.id, coordinates: best.coordinates };
  }
}
