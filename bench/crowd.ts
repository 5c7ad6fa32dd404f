// A crowd in which everyone is in range of most others, under each way of coping with it.
import type { Sim } from 'playmesh/sim';
import type { Realm } from 'playmesh/world';
import type { Walkers } from '../test/support/walk.js';
import type { Figure, Report, Setting } from './support/report.js';
import { meanOf, measure, mostOf, walking } from './support/walks.js';

const PEERS = 500;
const RADIUS = 100;
const MAX_LINKS = 40;
/** About thirty players in the middle of the crowd. */
const ZONE_SIZE = 32;
const WAYS: Record<string, Pick<Realm, 'crowds' | 'zones'>> = {
  aggregators: {},
  shrinking: { crowds: 'shrink' },
  squares: { zones: { shape: 'square', size: ZONE_SIZE } },
  hexagons: { zones: { shape: 'hexagon', size: ZONE_SIZE } },
  triangles: { zones: { shape: 'triangle', size: ZONE_SIZE } },
};

async function figuresOf(name: string, walkers: Walkers, sim: Sim, hasTargets: boolean): Promise<Figure[]> {
  const found: number[] = [];
  const leading: number[] = [];
  const costs = await measure(walkers, sim, hasTargets ? 8400 : 4200, () => {
    const others = walkers.live.filter(({ peer, world }) => world.leader !== peer.id);
    found.push(walkers.judgeNearest(others, 20, 2));
    leading.push(1 - others.length / walkers.live.length);
  });
  const [leaders, others] = [costs.filter(({ hasLed }) => hasLed), costs.filter(({ hasLed }) => !hasLed)];
  const figures: Figure[] = [
    { name: 'leaders, at most', value: 100 * Math.max(...leading), unit: '%', atMost: 5 },
    { name: "a leader's most links", value: mostOf(leaders, (cost) => cost.mostLinks), unit: 'links', atMost: 100 },
    {
      name: "a leader's most upload",
      value: mostOf(leaders, (cost) => cost.bytesPerSecond) / 1000,
      unit: 'KB/s',
      atMost: 256,
    },
    { name: "another's most links", value: mostOf(others, (cost) => cost.mostLinks), unit: 'links', atMost: MAX_LINKS },
    {
      name: "another's most upload",
      value: mostOf(others, (cost) => cost.bytesPerSecond) / 1000,
      unit: 'KB/s',
      atMost: 16,
    },
    { name: '20 nearest within 2 units', value: 100 * meanOf(found, (share) => share), unit: '%', atLeast: 99 },
    { name: 'players listed', value: meanOf(walkers.live, ({ world }) => world.neighbors().length), unit: 'for each' },
  ];
  return figures.map((figure) => {
    const { value, unit } = figure;
    return { ...(hasTargets ? figure : { value, unit }), name: `${name}: ${figure.name}` };
  });
}

export async function crowd(setting: Setting): Promise<Report> {
  const count = setting.peers ?? PEERS;
  const radius = RADIUS * Math.sqrt(count / PEERS);
  const figures: Figure[] = [];
  for (const [name, realm] of Object.entries(WAYS)) {
    const walk = {
      name,
      seed: 1,
      count,
      side: 1200,
      radius,
      speed: 5,
      realm,
      options: { maxLinks: MAX_LINKS },
      warmUpMs: 10_000,
    };
    figures.push(
      ...(await walking(walk, setting, (walkers, sim) => figuresOf(name, walkers, sim, name === 'aggregators'))),
    );
  }
  return {
    figures,
    notes: [
      `${count} peers walk within ${Math.round(radius)} units, with a nimbus of 100 and ${MAX_LINKS} links, at 100 ms with 1% loss.`,
      `Aggregators are the default, and the targets are theirs. Each zone has the area of a square of ${ZONE_SIZE}.`,
    ],
  };
}
