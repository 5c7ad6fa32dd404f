// How well the players of a world know those around them: walking, sprinting, after a mass crash, and as VON measured it.
import type { Sim } from 'playmesh/sim';
import type { Walkers } from '../test/support/walk.js';
import type { Figure, Report, Setting } from './support/report.js';
import { awarenessOf, ghostsOf, meanOf, measure, mostOf, newTally, sideFor, walking } from './support/walks.js';

const PEERS = 1000;
const GAITS = [
  { name: 'walking', speed: 5, tolerance: 5, atLeast: 99.9, ms: 15_000 },
  { name: 'sprinting', speed: 50, tolerance: 25, atLeast: 99, ms: 10_000 },
];
const CRASHED_SHARE = 0.3;
const RECOVERY_MS = 10_000;
/** The last of those ten seconds are judged, so all is well again before they are over. */
const JUDGED_MS = 2100;
const VON = [
  { name: 'VON’s setting (published: 99.999%)', options: {} },
  { name: 'the same with 20 links (99.984%)', options: { maxLinks: 20 }, realm: { crowds: 'shrink' as const } },
];
const VON_PEERS = 400;

async function judgeGait(gait: (typeof GAITS)[number], walkers: Walkers, sim: Sim): Promise<Figure[]> {
  const { name, tolerance, atLeast } = gait;
  const [steady, after] = [newTally(), newTally()];
  const costs = await measure(walkers, sim, gait.ms, () => walkers.judge(tolerance, steady));
  sim.stopHub();
  // Players were placed at random, so the first are as good as any.
  for (const walker of walkers.live.slice(0, CRASHED_SHARE * walkers.live.length)) walkers.crash(walker);
  const meanwhile = await measure(walkers, sim, RECOVERY_MS - JUDGED_MS, () => undefined);
  await measure(walkers, sim, JUDGED_MS, () => walkers.judge(tolerance, after));
  return [
    { name: `${name}: awareness`, value: awarenessOf(steady), unit: '%', atLeast },
    { name: `${name}: ghosts`, value: ghostsOf(steady), unit: '%', atMost: 1 },
    { name: `${name}: awareness 8 to 10 s after the crash`, value: awarenessOf(after), unit: '%', atLeast },
    { name: `${name}: ghosts then`, value: ghostsOf(after), unit: '%', atMost: 1 },
    {
      name: `${name}: most links`,
      value: mostOf([...costs, ...meanwhile], (cost) => cost.mostLinks),
      unit: 'links',
      atMost: 64,
    },
    {
      name: `${name}: new links`,
      value: meanOf(costs, (cost) => cost.linksMadePerSecond),
      unit: 'a second',
      atMost: 3,
    },
    { name: `${name}: upload`, value: meanOf(costs, (cost) => cost.bytesPerSecond), unit: 'bytes a second' },
  ];
}

/** VON's topology consistency: of all who are within a peer's present radius at a step, the share that it knows of. */
async function consistency(walkers: Walkers): Promise<number> {
  let [pairs, known] = [0, 0];
  await walkers.run(5000, () => {
    for (const { x, y, world, peer } of walkers.live) {
      const near = walkers.live.filter(
        (other) => other.peer !== peer && Math.hypot(other.x - x, other.y - y) <= world.nimbus,
      );
      const ids = new Set(world.inspect().contacts.map(({ id }) => id));
      pairs += near.length;
      known += near.filter((other) => ids.has(other.peer.id)).length;
    }
  });
  return (100 * known) / pairs;
}

export async function awareness(setting: Setting): Promise<Report> {
  const count = setting.peers ?? PEERS;
  const vonCount = Math.min(count, VON_PEERS);
  const figures: Figure[] = [];
  for (const gait of GAITS) {
    const walk = { ...gait, seed: 1, count, side: sideFor(count), warmUpMs: 8000 };
    figures.push(...(await walking(walk, setting, (walkers, sim) => judgeGait(gait, walkers, sim))));
  }
  for (const variant of VON) {
    const walk = { ...variant, seed: 1, count: vonCount, side: 1200, speed: 50, warmUpMs: 5000 };
    const value = await walking({ ...walk, network: { rttMs: 0, loss: 0 } }, setting, consistency);
    figures.push({ name: variant.name, value, unit: '%' });
  }
  return {
    figures,
    notes: [
      `${count} peers with a nimbus of 100, at 100 ms with 1% loss. Then the hub stops, and 30% crash at once.`,
      'A new link counts at both of its ends.',
      `VON's setting: ${vonCount} peers in a square of 1,200, 5 units a step of 100 ms, and no latency or loss.`,
    ],
  };
}
