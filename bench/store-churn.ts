// Whether objects can be read, and last, while peers stay for 100 s on average and leave without a word.
import type { Report, Setting } from './support/report.js';
import { creditOf, Tally, withCrowd } from './support/store-crowd.js';

const PEERS = 500;
const OBJECTS_PER_PEER = 20;
const LIFETIME_MS = 100_000;
const TURNOVERS = 3;
const DEADLINE_MS = 5000;
/** Exponential lifetimes would leave some peers for ever, so those who outstay a turnover go one by one at its end. */
const TURNOVER_MS = 150_000;
const STRAGGLERS_MS = 30_000;

export function storeChurn(setting: Setting): Promise<Report> {
  const { peers = PEERS, objects = OBJECTS_PER_PEER * peers } = setting;
  return withCrowd(setting, { peers }, async (crowd) => {
    await crowd.fill(objects);
    const reads = { fast: new Tally(), safe: new Tally() };
    let stopChurn = crowd.churn(LIFETIME_MS);
    const upkeep = await crowd.upkeep(20_000);
    const turnOver = async (): Promise<void> => {
      for (let turnover = 0; turnover < TURNOVERS; turnover++) {
        const present = new Set(crowd.residents.map(({ peer }) => peer.id));
        await crowd.sim.sleep(TURNOVER_MS - STRAGGLERS_MS);
        stopChurn();
        const stragglers = crowd.residents.filter(({ peer }) => present.has(peer.id));
        for (const straggler of stragglers) {
          await crowd.sim.sleep(STRAGGLERS_MS / stragglers.length);
          crowd.replace(straggler);
        }
        if (turnover + 1 < TURNOVERS) stopChurn = crowd.churn(LIFETIME_MS);
      }
    };
    const asked = crowd.ask(TURNOVERS * TURNOVER_MS, (asker) => {
      const [kind, thing] = [crowd.pick(['fast', 'safe'] as const), crowd.thingNear(asker) ?? crowd.pick(crowd.things)];
      return crowd.time(reads[kind], asker, () => crowd.read(asker, thing, kind), DEADLINE_MS);
    });
    await Promise.all([turnOver(), asked]);
    await crowd.wait('settling', 10_000);
    const census = new Tally();
    const counted = [];
    for (const thing of crowd.things) {
      const reader = crowd.pick(crowd.residents);
      counted.push(crowd.time(census, reader, () => crowd.read(reader, thing, 'safe')));
      await crowd.sim.sleep(200 / peers);
    }
    await Promise.all(counted);
    return {
      figures: [
        { name: 'fast reads within 5 s (thesis: 84.6)', value: reads.fast.percent, unit: '%', atLeast: 99.9 },
        { name: 'safe reads within 5 s', value: reads.safe.percent, unit: '%', atLeast: 99 },
        { name: 'fast read (thesis: 916)', value: reads.fast.meanMs, unit: 'ms' },
        { name: 'safe read', value: reads.safe.meanMs, unit: 'ms' },
        { name: `lost of ${crowd.things.length}`, value: census.failures, unit: 'objects', atMost: 0 },
        ...upkeep,
      ],
      notes: [
        `${peers} peers (thesis: 2,600), of whom ${crowd.departures} crashed; ${reads.fast.count + reads.safe.count} reads. ${creditOf(setting)}`,
        'In each of three turnovers, everyone who was there at its start crashes. Upkeep includes repair and joining.',
      ],
    };
  });
}
