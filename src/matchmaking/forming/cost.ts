// Who may play with whom, and how good a pair is. Costs are in milliseconds of round trip; Infinity rules a pair out.
import { chordMs, predictedRttMs, predictionErrorMs } from '../../latency/coordinate.js';
import type { Card, Rules } from '../protocol.js';
import type { Rulebook } from '../queue.js';
import type { Unit, Waiting } from './units.js';

/** What it costs for ratings to differ by the whole of the first window. */
const WINDOW_COST_MS = 30;
/** Those who have waited longer go first, or a steady stream of better pairs could starve them. */
const CREDIT_PER_WAITED_MS = 0.005;
/** A far opponent is taken only after a wait in which a nearer one could have come. */
const NEAR_MS = 50;
const REACH_PER_WAITED_MS = 0.05;
/** A prediction is worth less than an equal measurement, by this share of its error. */
const DOUBT = 0.5;

export function ratingWindowAt({ initialWindow, windowPerSecond, maxWindow }: Rules, waitedMs: number): number {
  return Math.min(maxWindow, initialWindow + (windowPerSecond * waitedMs) / 1000);
}

/** Both must have waited long enough to accept each other. Of two parties, the worst pair of members counts. */
export function costOf(rules: Rulebook, a: Unit, b: Unit): number {
  const waitedMs = Math.min(a.waitedMs, b.waitedMs);
  const gap = Math.abs(a.rating - b.rating);
  if (gap > ratingWindowAt(rules, waitedMs) || (a.vacancies && b.vacancies)) return Infinity;
  let worstMs = -Infinity;
  for (const one of a.tickets) {
    for (const other of b.tickets) {
      worstMs = Math.max(worstMs, distanceMs(rules, one, other, waitedMs) - affinity(rules, one, other));
    }
  }
  return worstMs + gapCostMs(rules, gap) - CREDIT_PER_WAITED_MS * Math.max(a.waitedMs, b.waitedMs);
}

/**
 * How good a pair might turn out to be, once it has been measured and has waited. Heights are left out, since a height
 * may stand for a whole region's poor way to the world, which neighbours do not take.
 */
export function promiseOf(rules: Rulebook, a: Waiting, b: Waiting): number {
  const gap = Math.abs(a.rating - b.rating);
  if (a.opening && b.opening) return Infinity;
  return chordMs(a.coordinate.position, b.coordinate.position) + gapCostMs(rules, gap) - affinity(rules, a, b);
}

export function measuredRttMs(a: Waiting, b: Waiting): number | undefined {
  const here = a.findings.get(b.peer)?.rttMs;
  const there = b.findings.get(a.peer)?.rttMs;
  return here === undefined || there === undefined ? (here ?? there) : Math.max(here, there);
}

/** For each name, the values that suit all. Undefined if some name has none. */
export function sharedAttributes(cards: readonly Card[]): Map<string, readonly string[]> | undefined {
  const shared = new Map<string, readonly string[]>();
  for (const { name, values } of cards.flatMap(({ attributes }) => attributes)) {
    const left = shared.get(name)?.filter((value) => values.includes(value)) ?? values;
    if (left.length === 0) return undefined;
    shared.set(name, left);
  }
  return shared;
}

function gapCostMs({ initialWindow, windowPerSecond }: Rules, gap: number): number {
  return (WINDOW_COST_MS * gap) / Math.min(100, initialWindow || windowPerSecond || 1);
}

function distanceMs({ maxRttMs }: Rules, a: Waiting, b: Waiting, waitedMs: number): number {
  const measuredMs = measuredRttMs(a, b);
  const rttMs = measuredMs ?? predictedRttMs(a.coordinate, b.coordinate);
  const errorMs = measuredMs === undefined ? predictionErrorMs(a.coordinate, b.coordinate) : 0;
  const reachMs = NEAR_MS + REACH_PER_WAITED_MS * waitedMs;
  // A prediction may be wrong, so it bars a pair less and less. The seekers measure before they accept.
  const benefitMs = measuredMs === undefined ? errorMs + (reachMs - NEAR_MS) / 10 : 0;
  return rttMs > reachMs || rttMs - benefitMs > maxRttMs ? Infinity : rttMs + DOUBT * errorMs;
}

/** The game's score, or -Infinity if either will not have the other. */
function affinity({ score }: Rulebook, a: Waiting, b: Waiting): number {
  const here = a.findings.get(b.peer);
  const there = b.findings.get(a.peer);
  if (here?.isBarred || there?.isBarred || avoids(a, b) || avoids(b, a) || !sharesAttributes(a, b)) return -Infinity;
  return score ? Math.min(score(a, b), score(b, a)) : ((here ?? there)?.score ?? 0);
}

function avoids({ avoid }: Waiting, { peer, player }: Card): boolean {
  return avoid.length > 0 && (avoid.includes(peer) || avoid.includes(player));
}

function sharesAttributes(a: Card, b: Card): boolean {
  for (const one of a.attributes) {
    for (const other of b.attributes) {
      if (one.name === other.name && !one.values.some((value) => other.values.includes(value))) return false;
    }
  }
  return true;
}
