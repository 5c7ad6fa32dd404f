// Pithos beside overlay, super-peer, hybrid and distance-based storage: the same crowd, requests, churn and liars for each.
import { deviationOf, mean } from './support/measure.js';
import type { Figure, Report, Setting } from './support/report.js';
import { type Crowd, creditOf, Tally, withCrowd } from './support/store-crowd.js';
import { LIES, makeLiar, overwrite } from './support/store-liar.js';
import { POLICIES } from './support/store-policies.js';

const PEERS = 120;
const OBJECTS_PER_PEER = 4;
/** Objects lie up to a neighbour's distance from their writers, so that no model is handed an even load. */
const SCATTER = 100;
const ASKING_MS = 20_000;
const LIFETIME_MS = 100_000;
const CHURNING_MS = 60_000;
const DEADLINE_MS = 5000;

async function readNear(
  crowd: Crowd,
  read: 'fast' | 'parallel',
  durationMs: number,
  askers?: Set<unknown>,
): Promise<Tally> {
  const tally = new Tally();
  await crowd.ask(durationMs, (asker) => {
    const thing = askers?.has(asker) === false ? undefined : crowd.thingNear(asker);
    return thing && crowd.time(tally, asker, () => crowd.read(asker, thing, read), DEADLINE_MS);
  });
  return tally;
}

async function measure(crowd: Crowd): Promise<Figure[]> {
  const stores = new Tally();
  await crowd.fill(OBJECTS_PER_PEER * crowd.residents.length, stores);
  await crowd.wait('settling', 3000);
  const loads = crowd.residents.map(({ store: { held } }) => held.group + held.overlay);
  const calm = await readNear(crowd, 'fast', ASKING_MS);

  const stopChurn = crowd.churn(LIFETIME_MS);
  const churning = await readNear(crowd, 'fast', CHURNING_MS);
  stopChurn();
  await crowd.wait('settling', 10_000);
  const vaults = crowd.residents.map(({ store }) => store.assembly.parts.vault);
  const lost = crowd.things.filter(
    ({ key }) => !vaults.some(({ records, copies }) => records.has(key) || copies.has(key)),
  );
  const lostPercent = (100 * lost.length) / crowd.things.length;

  // New objects, so that what the churn has lost is not laid to the liars.
  crowd.things.length = 0;
  await crowd.fill(crowd.residents.length);
  const entries = await overwrite(crowd);
  await crowd.wait('settling', 3000);
  const honest = new Set(crowd.residents.filter((_, index) => index % 2 === 0));
  for (const resident of crowd.residents)
    if (!honest.has(resident)) makeLiar(resident, crowd.pick(LIES), entries, crowd.random);
  const lying = await readNear(crowd, 'parallel', ASKING_MS, honest);

  return [
    { name: 'fast read', value: calm.meanMs, unit: 'ms' },
    { name: 'store, until its copies are made', value: stores.meanMs, unit: 'ms' },
    { name: 'deviation of the load', value: deviationOf(loads) / mean(loads), unit: 'of the mean' },
    { name: 'fast reads under churn', value: churning.percent, unit: '%' },
    { name: 'objects lost to churn', value: lostPercent, unit: '%' },
    { name: 'latest value among liars', value: lying.percent, unit: '%' },
  ];
}

export async function storeModels(setting: Setting): Promise<Report> {
  const { peers = PEERS } = setting;
  const figures: Figure[] = [];
  for (const [model, policy] of Object.entries(POLICIES)) {
    const measured = await withCrowd(setting, { peers, policy, scatter: SCATTER }, measure);
    figures.push(...measured.map((figure) => ({ ...figure, name: `${model}: ${figure.name}` })));
  }
  return {
    figures,
    notes: [
      `${peers} peers, who read objects of their own group. ${creditOf(setting)}`,
      'The churn is a minute with lifetimes of 100 s. Then half the peers corrupt, withhold or serve stale values.',
    ],
  };
}
