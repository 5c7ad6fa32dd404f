// Whether a player's cost depends on the population.
import type { Sim } from 'playmesh/sim';
import { SimWorld } from '../src/sim/world.js';
import type { Walkers } from '../test/support/walk.js';
import type { Figure, Report, Setting } from './support/report.js';
import { awarenessOf, meanOf, measure, newTally, sideFor, walking } from './support/walks.js';

const POPULATION = { least: 500, most: 5000 };
/** Until then, players live on the links that they made while the crowd gathered. */
const WARM_UP_MS = 20_000;
/** Those who joined together also dial together, every 6.7 s, so this is two such rounds. */
const MEASURED_MS = 13_300;

async function figuresOf(walkers: Walkers, sim: Sim): Promise<{ upload: number; figures: Figure[] }> {
  const name = `${walkers.all.length} peers`;
  const relayed = (): number => (sim instanceof SimWorld ? sim.hub!.stats.relayedBytes : NaN);
  const relayedBefore = relayed();
  const tally = newTally();
  const costs = await measure(walkers, sim, MEASURED_MS, () => undefined);
  const hubBytes = (1000 * (relayed() - relayedBefore)) / MEASURED_MS / costs.length;
  const onHub = walkers.live.flatMap(({ peer, world }) => {
    const relays = new Set(peer.links().flatMap((link) => (link.path === 'hub-relay' ? link.peer : [])));
    return relays.size > 0 ? world.inspect().contacts.filter(({ id, hops }) => hops === 0 && relays.has(id)) : [];
  });
  const upload = meanOf(costs, (cost) => cost.bytesPerSecond);
  globalThis.gc?.();
  const figures = [
    { name: `${name}: mean upload`, value: upload, unit: 'bytes a second', atMost: 4000 },
    { name: `${name}: links that carry play by the hub`, value: onHub.length, unit: 'links', atMost: 0 },
    { name: `${name}: signalling by the hub`, value: hubBytes, unit: 'bytes a second for each' },
    { name: `${name}: links`, value: meanOf(costs, (cost) => cost.meanLinks), unit: 'for each' },
    { name: `${name}: new links`, value: meanOf(costs, (cost) => cost.linksMadePerSecond), unit: 'a second' },
    { name: `${name}: awareness at the end`, value: awarenessOf(walkers.judge(5, tally)), unit: '%' },
    { name: `${name}: the simulator's heap`, value: process.memoryUsage().heapUsed / 2 ** 20, unit: 'MiB' },
  ];
  return { upload, figures };
}

export async function worldScale(setting: Setting): Promise<Report> {
  const figures: Figure[] = [];
  const uploads: number[] = [];
  const most = setting.peers ?? POPULATION.most;
  for (const count of [Math.min(POPULATION.least, Math.ceil(most / 2)), most]) {
    const before = process.cpuUsage();
    const walk = { name: `${count} peers`, seed: 1, count, side: sideFor(count), speed: 5, warmUpMs: WARM_UP_MS };
    const result = await walking(walk, setting, figuresOf);
    uploads.push(result.upload);
    figures.push(...result.figures);
    figures.push({
      name: `${count} peers: the simulator's time`,
      value: process.cpuUsage(before).user / 1e6,
      unit: 's',
    });
  }
  const change = 100 * Math.abs(uploads[1]! / uploads[0]! - 1);
  return {
    figures: [...figures, { name: 'change in upload', value: change, unit: '%', atMost: 10 }],
    notes: [
      'Walking at equal density, at 100 ms with 1% loss. Upload includes signalling, forwarding and the socket to the hub.',
      "The simulator's time is processor time, for joining and for 33 s of walking.",
    ],
  };
}
