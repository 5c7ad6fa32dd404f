// The experiment of the Pithos paper at its full size, with its figures 2 to 5 drawn from what is measured.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LOCATE } from '../src/overlay/protocol.js';
import { RING } from '../src/overlay/ring.js';
import { histogram, type Panel, type Series, svgOf } from '../src/cli/chart.js';
import { deviationOf, mean, quantile } from './support/measure.js';
import type { Report, Setting } from './support/report.js';
import { type Crowd, creditOf, type Resident, Tally, withCrowd } from './support/store-crowd.js';

const PEERS = 15_000;
const COPIES_PER_PEER = 100;
const COPIES_PER_OBJECT = 6 + 9;
const ASKING_MS = 60_000;
const LIGHT_PEERS = 20;
const PROBES = 2000;
const FOLDER = fileURLToPath(new URL('../figures', import.meta.url));

/** Bare Pastry requests for random keys, there and back. */
async function probe(crowd: Crowd, askers: readonly Resident[]): Promise<{ hops: number; timesMs: number[] }> {
  const tally = new Tally();
  const hops: number[] = [];
  const probes = [];
  for (let count = 0; count < PROBES; count++) {
    const asker = crowd.pick(askers);
    const key = Math.floor(crowd.random.next() * RING);
    const arrived = (route: { hops: number }): unknown => hops.push(route.hops);
    probes.push(
      crowd.time(
        tally,
        asker,
        async () => !!(await asker.store.assembly.parts.router.route(key, LOCATE, {}, { arrived })),
      ),
    );
    await crowd.sim.sleep(1);
  }
  await Promise.all(probes);
  return { hops: mean(hops), timesMs: tally.timesMs };
}

function loadPanel(title: string, counts: readonly number[]): Panel {
  const name = `${mean(counts).toFixed(1)} ± ${deviationOf(counts).toFixed(1)}`;
  return {
    title,
    xLabel: 'Objects on a peer',
    yLabel: 'Peers',
    series: [histogram(name, counts, quantile(counts, 1) + 1)],
  };
}

function timePanel(title: string, times: Record<string, readonly number[]>): Panel {
  const max = quantile(Object.values(times).flat(), 0.995);
  const series = Object.entries(times).map(([name, timesMs]) =>
    histogram(`${name}: ${mean(timesMs).toFixed(0)} ms`, timesMs, max),
  );
  return { title, xLabel: 'Milliseconds until the caller has its answer', yLabel: 'Requests', series };
}

/** A request within the group takes one hop, so the mean is a line between the two that are measured. */
function hopsPanel(direct: number, light: number): Panel {
  const line = (name: string, outside: number, inside: number): Series => ({
    name,
    points: [
      [0, outside],
      [1, inside],
    ],
  });
  const series = [
    line("Through the super peer (the paper's route)", light, 1),
    line('Every peer in the overlay', direct, 1),
    line('Overlay alone', direct, direct),
  ];
  return {
    title: 'Figure 3: hops of a request',
    xLabel: 'Share of requests within the group',
    yLabel: 'Mean hops',
    series,
  };
}

export function pithos(setting: Setting): Promise<Report> {
  const { peers = PEERS } = setting;
  const startMs = performance.now();
  return withCrowd(setting, { peers, isMixed: true }, async (crowd) => {
    const [fast, safe, reads] = [new Tally(), new Tally(), new Tally()];
    await crowd.fill(Math.ceil((COPIES_PER_PEER * peers) / COPIES_PER_OBJECT), safe);
    await crowd.wait('settling', 3000);
    const { groups } = crowd;
    const group = crowd.residents.map(({ store }) => store.held.group);
    const overlay = crowd.residents.map(({ store }) => store.held.overlay);
    const both = group.map((count, index) => count + overlay[index]!);
    await crowd.ask(ASKING_MS, (asker) => {
      const thing = crowd.random.next() < 0.9 ? crowd.thingNear(asker) : undefined;
      return thing
        ? crowd.time(reads, asker, () => crowd.read(asker, thing, 'fast'))
        : crowd.time(fast, asker, () => crowd.write(asker, 'fast'));
    });
    const direct = await probe(crowd, [...crowd.residents]);
    const light = await probe(
      crowd,
      await Promise.all(Array.from({ length: LIGHT_PEERS }, () => crowd.add({ light: true }))),
    );
    const figures = {
      2: [
        timePanel('Figure 2: storing an object', { 'In the group': fast.timesMs, 'In the overlay': safe.timesMs }),
        timePanel('Pastry alone', { 'There and back': direct.timesMs }),
      ],
      3: [hopsPanel(direct.hops, light.hops)],
      4: [loadPanel('Figure 4: group copies', group), loadPanel('Overlay copies', overlay)],
      5: [loadPanel('Figure 5: all copies', both)],
    };
    mkdirSync(FOLDER, { recursive: true });
    for (const [number, panels] of Object.entries(figures))
      writeFileSync(join(FOLDER, `pithos-${number}.svg`), svgOf(panels));
    const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
    return {
      figures: [
        { name: 'groups (paper: 500)', value: groups, unit: 'groups' },
        { name: 'copies on a peer (paper: 453)', value: mean(both), unit: 'copies', atLeast: 0.99 * COPIES_PER_PEER },
        {
          name: 'their deviation (paper: 0.44)',
          value: deviationOf(both) / mean(both),
          unit: 'of the mean',
          atMost: 0.25,
        },
        { name: 'store in the group (paper: 88, one way)', value: fast.meanMs, unit: 'ms' },
        { name: 'store in the overlay (paper: 328, one way)', value: safe.meanMs, unit: 'ms' },
        { name: 'fast read', value: reads.meanMs, unit: 'ms' },
        { name: 'requests that fail', value: fast.failures + safe.failures + reads.failures, unit: 'requests' },
        { name: 'Pastry, there and back (paper: 120, one way)', value: mean(direct.timesMs), unit: 'ms' },
        { name: 'hops to a root', value: direct.hops, unit: 'hops' },
        { name: 'hops from a light peer', value: light.hops, unit: 'hops' },
        { name: 'real time', value: (performance.now() - startMs) / 60_000, unit: 'minutes', atMost: 30 },
        { name: 'processor time', value: (userCPUTime + systemCPUTime) / 60e6, unit: 'minutes' },
        { name: 'peak memory', value: (1024 * maxRSS) / 1e9, unit: 'GB', atMost: 12 },
      ],
      notes: [
        `${peers} peers. ${creditOf(setting)} The figures are in figures/.`,
        "Unlike in the paper, the ring has base 4 and holds every peer, and times are the caller's. One request in ten is a store.",
      ],
    };
  });
}
