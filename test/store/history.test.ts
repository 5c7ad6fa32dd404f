// A few of the histories that the store-history benchmark runs by the thousand.
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { isLinearizable } from '../support/linearizable.js';
import { playHistory } from '../support/store-history.js';
import { bytesOf, players, textOf } from '../support/stores.js';

test.each([2, 47, 93, 185])('history %i is linearizable', async (seed) => {
  const run = await playHistory(seed);
  expect(run.isLinearizable).toBe(true);
  expect(run.unfinished).toBeLessThan(run.operations / 10);
});

test.each([1, 8])('a peer that wakes to find its links closed takes no key for absent (seed %i)', (seed) =>
  simulate({ seed, network: { rttMs: 120, jitterMs: 20 } }, async (sim) => {
    const [sleeper, writer] = await players(sim, 7, { copies: { overlay: 3 } });
    const keys = 'a b c d e f g h'.split(' ');
    await sim.sleep(4000);
    for (const key of keys) await writer.store.put(key, bytesOf(key));
    sim.suspend(sleeper.peer, 6400);
    await sim.sleep(6400);
    expect(await Promise.all(keys.map(async (key) => textOf(await sleeper.store.get(key))))).toEqual(keys);
  }),
);

test('the checker catches updates that do not compare', async () => {
  const runs = [];
  for (let seed = 1; seed <= 10 && !runs.includes(false); seed++) {
    runs.push((await playHistory(seed, 'updates that do not compare')).isLinearizable);
  }
  expect(runs).toContain(false);
});

test('the checker allows overlap and unknown outcomes, but no going back', () => {
  const put = (value, startMs, endMs) => ({ startMs, endMs, wrote: { value } });
  const get = (value, startMs, endMs) => ({ startMs, endMs, saw: { value } });
  expect(isLinearizable([put('a', 0, 9), get(undefined, 1, 2), get('a', 3, 4)])).toBe(true);
  expect(isLinearizable([put('a', 0, 9), get('a', 1, 2), get(undefined, 3, 4)])).toBe(false);
  expect(isLinearizable([put('a', 0, Infinity), put('b', 1, 2), get('b', 3, 4), get('a', 5, 6)])).toBe(true);
  expect(isLinearizable([put('a', 0, 1), put('b', 2, 3), get('a', 4, 5)])).toBe(false);
});
