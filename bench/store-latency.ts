// How long the store's reads and writes take, in the set-up of the Pithos thesis.
import { sum } from './support/measure.js';
import type { Report, Setting } from './support/report.js';
import { creditOf, type Resident, Tally, withCrowd } from './support/store-crowd.js';

const PEERS = 2600;
const LIFETIME_MS = 1_800_000;
const OBJECTS_PER_PEER = 3;
const ASKING_MS = 60_000;

export function storeLatency(setting: Setting): Promise<Report> {
  const { peers = PEERS } = setting;
  return withCrowd(setting, { peers }, async (crowd) => {
    await crowd.fill(OBJECTS_PER_PEER * peers);
    crowd.churn(LIFETIME_MS);
    await crowd.wait('settling', 3000);
    const upkeep = await crowd.upkeep(15_000);
    const reads = { fast: new Tally(), parallel: new Tally(), safe: new Tally() };
    const stores = { fast: new Tally(), safe: new Tally() };
    const read = (asker: Resident, kind: keyof typeof reads): Promise<void> | undefined => {
      const thing = crowd.thingNear(asker);
      return thing && crowd.time(reads[kind], asker, () => crowd.read(asker, thing, kind));
    };
    await crowd.ask(ASKING_MS, (asker) => {
      const lot = crowd.random.next();
      if (lot < 0.7) return read(asker, lot < 0.5 ? 'fast' : lot < 0.6 ? 'parallel' : 'safe');
      const ack = lot < 0.85 ? 'fast' : 'safe';
      return crowd.time(stores[ack], asker, () => crowd.write(asker, ack));
    });
    const percentOf = (tallies: Tally[]): number =>
      (100 * sum(tallies.map(({ timesMs }) => timesMs.length))) / sum(tallies.map(({ count }) => count));
    return {
      figures: [
        { name: 'fast read (thesis: 192)', value: reads.fast.meanMs, unit: 'ms', atMost: 60 },
        { name: 'parallel read (thesis: 85, or 785 comparing six)', value: reads.parallel.meanMs, unit: 'ms' },
        { name: 'safe read (thesis, from the overlay: 1,582)', value: reads.safe.meanMs, unit: 'ms' },
        { name: 'fast store (thesis: 67)', value: stores.fast.meanMs, unit: 'ms', atMost: 40 },
        { name: 'safe store (thesis: 1,554)', value: stores.safe.meanMs, unit: 'ms', atMost: 500 },
        {
          name: 'reads that succeed (thesis: 99.70)',
          value: percentOf(Object.values(reads)),
          unit: '%',
          atLeast: 99.99,
        },
        { name: 'stores that succeed (thesis: 97.05)', value: percentOf(Object.values(stores)), unit: '%' },
        ...upkeep,
      ],
      notes: [
        `${peers} peers in ${crowd.groups} groups, ${sum(Object.values(reads).map(({ count }) => count))} reads. ${creditOf(setting)}`,
        "Times are the caller's, with dials. Stores are of new objects. Unlike in the thesis, there are nine overlay copies.",
      ],
    };
  });
}
