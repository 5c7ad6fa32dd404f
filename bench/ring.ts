// A queue that its players run: under a rising and falling load, after its coordinator's crash, and under random faults.
import type { Peer } from 'playmesh';
import { defineQueue, inspectRing } from 'playmesh/matchmaking';
import { type Sim, simulate } from 'playmesh/sim';
import { Random } from '../src/base/random.js';
import type { QueueChaos } from '../test/support/queue-chaos.js';
import { connectMany, coordinatorsOf, doubleBookings, seek, type Seeking, until } from '../test/support/queues.js';
import { type Internet, internetOf } from './support/internet.js';
import { quantile, sum } from './support/measure.js';
import { inParallel } from './support/parallel.js';
import type { Figure, Report, Setting } from './support/report.js';

const queue = defineQueue({ name: 'duel', players: 2 });
/** Each peer searches this often in the calm, on average. The rush has ten times as many searches. */
const CALM_SEARCH_EVERY_S = 600;
const PHASES = [
  { name: 'calm', seconds: 30, factor: 1 },
  { name: 'rush', seconds: 50, factor: 10 },
  { name: 'calm again', seconds: 40, factor: 1 },
];
const ACCESS_MS = 10;
const OUTAGE_S = 20;

export async function ring({ data, seeds = 500, peers = 2000, progress }: Setting): Promise<Report> {
  const internet = internetOf(data);
  const figures = await simulate({ seed: 1, network: networkOf(internet) }, async (sim) => {
    const crowd = new Crowd(sim, await connectMany(sim, peers), progress);
    return [...(await underLoad(crowd)), ...(await afterCrash(sim, crowd))];
  });
  const job = { module: new URL('../test/support/queue-chaos.ts', import.meta.url).href, name: 'queueChaos' };
  const calls = Array.from({ length: seeds }, (_, seed) => [seed]);
  const runs = await inParallel<QueueChaos>(job, calls, (done) => progress('faults', done, seeds));
  const total = (key: keyof QueueChaos): number => sum(runs.map((run) => run[key]));
  const failed = runs.filter((run) => run.doubleBookings + run.lostTickets > 0).map(({ seed }) => seed);
  return {
    figures: [
      ...figures,
      { name: 'under faults: in two matches', value: total('doubleBookings'), unit: 'peers', atMost: 0 },
      { name: 'under faults: lost', value: total('lostTickets'), unit: 'tickets', atMost: 0 },
    ],
    notes: [
      `${peers} peers. ${internet.credit}`,
      `${seeds} seeds of faults, with ${total('matched')} seekers matched and ${total('crashes')} crashes.`,
      ...(failed.length > 0 ? [`These seeds failed: ${failed.join(', ')}.`] : []),
    ],
  };
}

function networkOf({
  rttsMs,
}: Internet): (from: number, to: number) => { rttMs: number; jitterMs: number; loss: number } {
  return (from, to) => {
    const rttMs = rttsMs[from % rttsMs.length]![to % rttsMs.length]! || 0;
    return { rttMs: rttMs + ACCESS_MS, jitterMs: 1, loss: 0.01 };
  };
}

async function underLoad(crowd: Crowd): Promise<Figure[]> {
  const phases = [];
  for (const { name, seconds, factor } of PHASES) {
    const searches = await crowd.search(name, seconds, factor, crowd.peers);
    const members = crowd.peers.map((peer) => inspectRing(peer, queue)).filter(({ role }) => role !== 'none');
    phases.push({ name, searches, size: members.length, proposals: members.map(({ proposals }) => proposals) });
  }
  await crowd.search('the last waits', 10, 1, crowd.peers);
  const [calm, rush, after] = phases;
  return [
    ...phases.flatMap(({ name, searches, size }) => [
      { name: `${name}: ring`, value: size, unit: 'members' },
      { name: `${name}: median wait`, value: crowd.waitSeconds(searches, 0.5), unit: 's', atMost: 5 },
      { name: `${name}: 90th percentile`, value: crowd.waitSeconds(searches, 0.9), unit: 's' },
    ]),
    { name: 'the ring grew by', value: rush!.size - calm!.size, unit: 'members', atLeast: 1 },
    { name: 'and shrank by', value: rush!.size - after!.size, unit: 'members', atLeast: 1 },
    {
      name: "the busiest member's share",
      value: (100 * Math.max(...rush!.proposals)) / sum(rush!.proposals),
      unit: '% of matches',
    },
  ];
}

/** Only those who have searched before are in the overlay, and can find anything without the hub. */
async function afterCrash(sim: Sim, crowd: Crowd): Promise<Figure[]> {
  const [coordinator] = coordinatorsOf(crowd.peers, queue);
  const veterans = [...new Set(crowd.searches.map(({ peer }) => peer))].filter((peer) => peer !== coordinator);
  const heir = inspectRing(coordinator!, queue).members[1];
  const crashMs = sim.nowMs;
  sim.stopHub();
  sim.crash(coordinator!);
  const succession = until(sim, 1000 * OUTAGE_S, () =>
    coordinatorsOf(veterans, queue).some(({ id }) => id === heir),
  ).then(() => sim.nowMs);
  const searches = await crowd.search('without the hub', OUTAGE_S, 1, veterans);
  await crowd.search('the last waits', 10, 1, veterans);
  const resumedMs = Math.min(...searches.map(({ endMs = Infinity }) => endMs));
  await until(sim, 10_000, () => doubleBookings(crowd.searches, (peer) => peer !== coordinator) === 0);
  return [
    { name: 'crash: the heir coordinates', value: ((await succession) - crashMs) / 1000, unit: 's', atMost: 10 },
    { name: 'crash: a new search is matched', value: (resumedMs - crashMs) / 1000, unit: 's', atMost: 10 },
    { name: 'without the hub: median wait', value: crowd.waitSeconds(searches, 0.5), unit: 's' },
    {
      name: 'in two matches',
      value: doubleBookings(crowd.searches, (peer) => peer !== coordinator),
      unit: 'peers',
      atMost: 0,
    },
  ];
}

class Crowd {
  readonly peers: Peer[];
  readonly searches: Seeking[] = [];
  readonly #sim: Sim;
  readonly #progress: Setting['progress'];
  readonly #random = new Random().seed(1);
  readonly #latest = new Map<Peer, Seeking>();

  constructor(sim: Sim, peers: Peer[], progress: Setting['progress']) {
    this.#sim = sim;
    this.peers = peers;
    this.#progress = progress;
  }

  /** Searches begin at random moments, each by the one of `seekers` that has gone longest without. */
  async search(what: string, seconds: number, factor: number, seekers: readonly Peer[]): Promise<Seeking[]> {
    const [sim, random, first, startMs] = [this.#sim, this.#random, this.searches.length, this.#sim.nowMs];
    // A small crowd searches more often, or its waits would be only for somebody to come.
    const perSecond = factor * Math.max(1, this.peers.length / CALM_SEARCH_EVERY_S);
    const lastMsOf = (peer: Peer): number => this.#latest.get(peer)?.startMs ?? -1;
    while (sim.nowMs - startMs < 1000 * seconds) {
      this.#progress(what, Math.floor((sim.nowMs - startMs) / 1000), seconds);
      await sim.sleep((-1000 * Math.log(1 - random.next())) / perSecond);
      const idle = seekers.filter((peer) => !this.#latest.has(peer) || this.#latest.get(peer)!.found);
      const [peer] = idle.sort((a, b) => lastMsOf(a) - lastMsOf(b));
      if (!peer) continue;
      const rating = 1500 + 400 * (random.next() + random.next() + random.next() - 1.5);
      this.#latest.set(peer, seek(sim, peer, queue, { rating }));
      this.searches.push(this.#latest.get(peer)!);
    }
    return this.searches.slice(first);
  }

  /** A search that has not ended counts as endless. */
  waitSeconds(searches: readonly Seeking[], share: number): number {
    return quantile(
      searches.map(({ startMs, endMs = Infinity }) => (endMs - startMs) / 1000),
      share,
    );
  }
}
