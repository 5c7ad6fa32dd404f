// How near the opponents are that the queue's own functions choose, beside knowing the truth, the map, or nothing.
import { Random } from '../src/base/random.js';
import type { Locator } from '../src/latency/locator.js';
import { formMatches, shortlists } from '../src/matchmaking/forming/form.js';
import type { Finding } from '../src/matchmaking/protocol.js';
import { rulesOf } from '../src/matchmaking/queue.js';
import { type Internet, internetOf, kilometres, locatorsAfter, randomProbes, shuffled } from './support/internet.js';
import { quantile } from './support/measure.js';
import type { Report, Setting } from './support/report.js';
import { waitingTicket } from './support/tickets.js';

const POOLS = 300;
const POOL_SIZE = 50;
const EARLIER_PROBES = 16;
/** The earlier probes are drawn anew this often. */
const POOLS_PER_HISTORY = 30;

type Pair = readonly [number, number];

export function pairing({ data, seeds: pools = POOLS, progress }: Setting): Report {
  const internet = internetOf(data);
  const random = new Random().seed(1);
  const truth = (a: number, b: number): number => trueRttMs(internet, a, b);
  const rttsMs = { engine: [], truth: [], distance: [], random: [] } as Record<string, number[]>;
  let locators: Locator[] = [];
  for (let done = 0; done < pools; done++) {
    progress('pools', done, pools);
    if (done % POOLS_PER_HISTORY === 0) {
      locators = locatorsAfter(randomProbes(internet, EARLIER_PROBES, random), internet.locations, random);
    }
    const pool = shuffled([...internet.locations.keys()], random).slice(0, POOL_SIZE);
    const pairings = {
      engine: byEngine(pool, locators, truth, random),
      truth: bestFirst(pool, truth),
      distance: bestFirst(pool, (a, b) => kilometres(internet.locations[a]!, internet.locations[b]!)),
      random: bestFirst(pool, () => random.next()),
    };
    for (const [name, pairs] of Object.entries(pairings)) {
      if (pairs.length !== POOL_SIZE / 2) throw new Error(`Pairing by ${name} left somebody out.`);
      rttsMs[name]!.push(...pairs.map(([a, b]) => truth(a, b)));
    }
  }
  const median = (name: string): number => quantile(rttsMs[name]!, 0.5);
  return {
    figures: [
      { name: 'playmesh against the truth', value: median('engine') / median('truth'), unit: 'times', atMost: 1.15 },
      { name: 'playmesh', value: median('engine'), unit: 'ms' },
      { name: 'knowing the truth', value: median('truth'), unit: 'ms' },
      { name: 'by distance', value: median('distance'), unit: 'ms' },
      { name: 'at random', value: median('random'), unit: 'ms' },
    ],
    notes: [`The median round trip of a pair, over ${pools} pools of ${POOL_SIZE}.`, internet.credit],
  };
}

/** A pair that was measured in neither direction counts as unable to reach each other. */
function trueRttMs({ rttsMs }: Internet, a: number, b: number): number {
  const [there, back] = [rttsMs[a]![b]!, rttsMs[b]![a]!];
  return (there + back) / 2 || there || back || 10_000;
}

/** The whole pool comes to one desk at once. All have waited so long that nobody holds out for a nearer opponent. */
function byEngine(
  pool: number[],
  locators: Locator[],
  truth: (a: number, b: number) => number,
  random: Random,
): Pair[] {
  const rules = rulesOf({ name: 'duel', players: 2 });
  const tickets = pool.map((host) => {
    const { coordinate } = locators[host]!;
    return { ...waitingTicket(String(host), { coordinate, waitedMs: 600_000 }), findings: new Map<string, Finding>() };
  });
  const lists = shortlists(rules, tickets, new Set(tickets), random);
  for (const ticket of tickets) {
    for (const { peer } of lists.get(ticket)!) {
      ticket.findings.set(peer, { peer, rttMs: truth(Number(ticket.peer), Number(peer)), score: 0, isBarred: false });
    }
  }
  return formMatches(rules, tickets, random).map(({ tickets: [a, b] }) => [Number(a!.peer), Number(b!.peer)]);
}

function bestFirst(pool: readonly number[], costOf: (a: number, b: number) => number): Pair[] {
  const pairs = pool.flatMap((a, index) => pool.slice(index + 1).map((b) => ({ a, b, cost: costOf(a, b) })));
  const free = new Set(pool);
  return pairs
    .sort((one, other) => one.cost - other.cost)
    .filter(({ a, b }) => free.has(a) && free.has(b) && free.delete(a) && free.delete(b))
    .map(({ a, b }) => [a, b]);
}
