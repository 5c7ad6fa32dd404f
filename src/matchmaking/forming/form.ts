// One pass over a queue: whom each newcomer should probe, and which matches to propose. The best pair goes first.
import type { Random } from '../../base/random.js';
import { predictedRttMs } from '../../latency/coordinate.js';
import { MAX_PROBES, type Rules } from '../protocol.js';
import type { Rulebook } from '../queue.js';
import { CELL_SIZE, cellsOf, kindsOf } from './cells.js';
import { costOf, measuredRttMs, promiseOf, sharedAttributes } from './cost.js';
import { balance, fits } from './teams.js';
import { seatsOf, type Unit, unitOf, unitsOf, type Waiting } from './units.js';

/** Bounds on the search for the rest of a match, where parties and attributes can lead into dead ends. */
const STEPS_PER_SEED = 48;
const SEEDS_PER_UNIT = 3;

export interface Formed {
  readonly tickets: readonly Waiting[];
  /** For each ticket. */
  readonly teams: readonly number[];
  /** An index of `tickets`. */
  readonly host: number;
}

export function formMatches(rules: Rulebook, tickets: readonly Waiting[], random: Random): Formed[] {
  const formed: Formed[] = [];
  const formAmong = (units: readonly Unit[]): Unit[] =>
    cellsOf(rules, units, random).flatMap((cell) => new Cell(rules, cell).form(formed));
  const units = unitsOf(tickets);
  const left = kindsOf(units).flatMap(formAmong);
  // Those who were left over in different cells may suit each other.
  if (units.length > CELL_SIZE) formAmong(left);
  return formed;
}

/** For each of `askers`, the most promising others that it has not been measured against. */
export function shortlists(
  rules: Rulebook,
  tickets: readonly Waiting[],
  askers: ReadonlySet<Waiting>,
  random: Random,
): Map<Waiting, Waiting[]> {
  const lists = new Map<Waiting, Waiting[]>();
  const cells = kindsOf(tickets.map((ticket) => unitOf([ticket]))).flatMap((kind) => cellsOf(rules, kind, random));
  for (const cell of cells.map((units) => units.map((unit) => unit.tickets[0]!))) {
    for (const asker of cell.filter((ticket) => askers.has(ticket))) {
      const ranked = cell
        .filter((other) => other !== asker && measuredRttMs(asker, other) === undefined)
        .map((other) => ({ other, cost: promiseOf(rules, asker, other) }))
        .filter(({ cost }) => cost < Infinity)
        .sort((a, b) => a.cost - b.cost);
      lists.set(
        asker,
        ranked.slice(0, MAX_PROBES).map(({ other }) => other),
      );
    }
  }
  return lists;
}

export function teamSeats({ players, teams }: Rules): number[] {
  return Array<number>(teams).fill(players / teams);
}

/** Units are known by their index here. */
class Cell {
  readonly #rules: Rulebook;
  readonly #units: readonly Unit[];
  readonly #costs: Float64Array;
  /** Each as its index in `costs`, cheapest first. */
  readonly #pairs: number[] = [];
  readonly #free: Set<number>;

  constructor(rules: Rulebook, units: readonly Unit[]) {
    const { length } = units;
    const costs = (this.#costs = new Float64Array(length * length).fill(Infinity));
    this.#rules = rules;
    this.#units = units;
    this.#free = new Set(units.keys());
    for (let a = 0; a < length; a++) {
      for (let b = a + 1; b < length; b++) {
        const cost = (costs[a * length + b] = costs[b * length + a] = costOf(rules, units[a]!, units[b]!));
        if (cost < Infinity) this.#pairs.push(a * length + b);
      }
    }
    this.#pairs.sort((a, b) => costs[a]! - costs[b]!);
  }

  /** Adds its matches to `formed`, and returns who is left. */
  form(formed: Formed[]): Unit[] {
    const units = this.#units;
    const seats = teamSeats(this.#rules);
    const take = (members: readonly number[] | undefined, freeSeats: readonly number[]): void => {
      for (const member of members ?? []) this.#free.delete(member);
      if (members) formed.push(seat(this.#unitsAt(members), freeSeats));
    };
    // Play that is under way is filled first. A party may be a match by itself.
    for (const [index, { vacancies, tickets }] of units.entries()) {
      if (vacancies) take(this.#fill(index, vacancies), vacancies);
      else if (tickets.length === this.#rules.players) take(this.#complete([index], seats, { left: 1 }), seats);
    }
    const seeds = new Uint8Array(units.length);
    for (const pair of this.#pairs) {
      const [a, b] = [Math.floor(pair / units.length), pair % units.length];
      if (!this.#free.has(a) || !this.#free.has(b) || units[a]!.vacancies || units[b]!.vacancies) continue;
      if (Math.min(seeds[a]!, seeds[b]!) >= SEEDS_PER_UNIT) continue;
      seeds[a]!++;
      seeds[b]!++;
      take(this.#complete([a, b], seats, { left: STEPS_PER_SEED }), seats);
    }
    return this.#unitsAt([...this.#free]);
  }

  #complete(members: number[], seats: readonly number[], steps: { left: number }): number[] | undefined {
    const missing = this.#rules.players - seatsOf(this.#unitsAt(members));
    if (!this.#isSound(members, seats)) return undefined;
    if (missing === 0) return members;
    const candidates = this.#candidates(members).filter((index) => this.#units[index]!.tickets.length <= missing);
    if (seatsOf(this.#unitsAt(candidates)) < missing) return undefined;
    for (const candidate of candidates) {
      const whole = steps.left-- > 0 ? this.#complete([...members, candidate], seats, steps) : undefined;
      if (whole) return whole;
    }
    return undefined;
  }

  /** An opening takes as many as it can get, and does not wait for more. */
  #fill(opening: number, vacancies: readonly number[]): number[] | undefined {
    const members = [opening];
    for (const candidate of this.#candidates(members)) {
      if (this.#costOf(candidate, members) < Infinity && this.#isSound([...members, candidate], vacancies))
        members.push(candidate);
    }
    return members.length > 1 ? members : undefined;
  }

  /** Those who suit all of `members`, best first. */
  #candidates(members: readonly number[]): number[] {
    return [...this.#free]
      .map((index) => ({ index, cost: this.#costOf(index, members) }))
      .filter(({ index, cost }) => cost < Infinity && !this.#units[index]!.vacancies)
      .sort((a, b) => a.cost - b.cost)
      .map(({ index }) => index);
  }

  #costOf(index: number, members: readonly number[]): number {
    return members.reduce(
      (worst, member) => Math.max(worst, this.#costs[index * this.#units.length + member]!),
      -Infinity,
    );
  }

  /** What pairs alone cannot show. */
  #isSound(members: readonly number[], seats: readonly number[]): boolean {
    const units = this.#unitsAt(members);
    const players = units.filter(({ vacancies }) => !vacancies);
    return sharedAttributes(units.flatMap(({ tickets }) => tickets)) !== undefined && fits(players, seats);
  }

  #unitsAt(indices: readonly number[]): Unit[] {
    return indices.map((index) => this.#units[index]!);
  }
}

/** An opening comes first in `units`, and is the host. */
function seat(units: readonly Unit[], seats: readonly number[]): Formed {
  const players = units.filter(({ vacancies }) => !vacancies);
  const teamOfPlayer = balance(players, seats)!;
  const tickets = units.flatMap((unit) => unit.tickets);
  const teams = units.flatMap((unit) => unit.tickets.map(() => teamOfPlayer[players.indexOf(unit)] ?? 0));
  return { tickets, teams, host: units[0]!.vacancies ? 0 : bestHost(tickets) };
}

/** By the sum of squares, which minds the farthest client more than a mean does. */
function bestHost(tickets: readonly Waiting[]): number {
  const rttMs = (a: Waiting, b: Waiting): number =>
    a === b ? 0 : (measuredRttMs(a, b) ?? predictedRttMs(a.coordinate, b.coordinate));
  const burdens = tickets.map((host) => tickets.reduce((sum, client) => sum + rttMs(host, client) ** 2, 0));
  return burdens.indexOf(Math.min(...burdens));
}
