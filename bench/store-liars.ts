// Whether parallel reads find the latest value when half of all peers lie, as holders and as routers.
import type { Figure, Report, Setting } from './support/report.js';
import { creditOf, isSame, Tally, withCrowd } from './support/store-crowd.js';
import { type Lie, LIES, makeLiar, overwrite } from './support/store-liar.js';

const PEERS = 1000;
const OBJECTS_PER_PEER = 2;
const ASKING_MS = 40_000;
const CASES: Record<string, readonly Lie[]> = { 'all three lies': LIES, 'all stale': ['stale'] };

export function storeLiars(setting: Setting): Promise<Report> {
  const { peers = PEERS } = setting;
  return withCrowd(setting, { peers }, async (crowd) => {
    await crowd.fill(OBJECTS_PER_PEER * peers);
    const entries = await overwrite(crowd);
    await crowd.wait('settling', 3000);
    const liars = new Set(crowd.residents.filter((_, index) => index % 2 === 1));
    const liarIds = new Set([...liars].map(({ peer }) => peer.id));
    const figures: Figure[] = [];
    let [forged, slandered, caught] = [0, 0, 0];
    for (const { store } of crowd.residents)
      store.on('liar', ({ peer }) => (liarIds.has(peer) ? caught++ : slandered++));
    // The quiet lie comes first, since peers that have caught a liar are more careful afterwards.
    for (const [name, lies] of Object.entries(CASES).reverse()) {
      for (const liar of liars) makeLiar(liar, crowd.pick(lies), entries, crowd.random);
      const [near, far] = [new Tally(), new Tally()];
      await crowd.ask(ASKING_MS, (asker) => {
        if (liars.has(asker)) return undefined;
        const own = crowd.random.next() < 0.75 ? crowd.thingNear(asker) : undefined;
        const { key, value } = own ?? crowd.pick(crowd.things);
        return crowd.time(own ? near : far, asker, async () => {
          const found = (await asker.store.get(key, { read: 'parallel' }))?.value;
          if (found && !isSame(found, value) && !isSame(found, entries.get(key)!.first.value)) forged++;
          return isSame(found, value);
        });
      });
      figures.push(
        { name: `${name}: latest value (thesis: 90.4)`, value: near.percent, unit: '%', atLeast: 99 },
        { name: `${name}: time (thesis: 785)`, value: near.meanMs, unit: 'ms' },
        { name: `${name}: latest value of any group's object`, value: far.percent, unit: '%' },
      );
    }
    return {
      figures: [
        ...figures,
        { name: 'forged values accepted', value: forged, unit: 'reads', atMost: 0 },
        { name: 'liars reported', value: caught, unit: 'times' },
        { name: 'honest peers reported', value: slandered, unit: 'times', atMost: 0 },
      ],
      notes: [
        `${peers} peers (thesis: 2,600). ${creditOf(setting)}`,
        "As in the thesis, the target is for objects of the reader's own group. A rejection counts as wrong.",
      ],
    };
  });
}
