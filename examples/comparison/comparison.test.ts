// The comparison's design, and that its settings differ in the way that it says.
import { checkDeterminism, simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { sprint } from './game.js';
import { planRounds, SETTING_NAMES } from './plan.js';
import { summarize, toCsv } from './results.js';
import { type Measures, playRound } from './round.js';

const ALL = SETTING_NAMES.toSorted();

test('each setting comes once on each level and once in each place, in any of twelve orders', () => {
  const plans = new Set<string>();
  const draws = [0.1, 0.45, 0.9];
  for (const first of draws)
    for (const second of draws)
      for (const last of draws) {
        const numbers = [first, second, 0, last];
        const rounds = planRounds(3, () => numbers.shift()!);
        plans.add(JSON.stringify(rounds));
        for (const n of [0, 1, 2]) {
          const onLevel = rounds.filter(({ level }) => level === n);
          const inPlace = rounds.filter((_, index) => index % 3 === n);
          for (const some of [onLevel, inPlace]) expect(some.map(({ setting }) => setting).sort()).toEqual(ALL);
        }
      }
  expect(plans.size).toBe(12);
});

test('the delay setting waits and never rolls back, and the other two do the opposite', () =>
  simulate({ seed: 1, network: { rttMs: 2 } }, async (sim) => {
    const [player, bot] = [await sim.connect(), await sim.connect()];
    player.impair({ rttMs: 120 });
    const contest = { player, bot, input: () => ({}), seconds: 5, onStart() {} };
    const measures: Record<string, Measures> = {};
    for (const setting of SETTING_NAMES) measures[setting] = await playRound({ setting, level: 1 }, contest);
    const { delay, repeat, learned } = measures;
    expect(delay.rollbacks).toBe(0);
    for (const guessing of [repeat, learned]) {
      expect(guessing.rollbacks).toBeGreaterThan(0);
      expect(guessing.inputDelay).toBeLessThan(delay.inputDelay - 1);
      expect(guessing.ticks).toBe(delay.ticks);
    }
  }));

test('results are averaged by setting, and written one round to a line', () => {
  const base = { level: 0, addedRttMs: 120, ticks: 480, inputDelay: 1.5, recomputedTicks: 9, stalledTicks: 0 };
  const results = [
    { ...base, setting: 'repeat', rating: 5, rollbacks: 2 },
    { ...base, setting: 'delay', rating: 1, rollbacks: 0 },
    { ...base, setting: 'learned', rating: 3, rollbacks: 3 },
    { ...base, setting: 'repeat', rating: 4, rollbacks: 4 },
  ] as const;
  expect(summarize(results)[0]).toEqual({ setting: 'repeat', rating: 4.5, inputDelay: 1.5, rollbacks: 3 });
  expect(toCsv(results).split('\r\n').slice(1, 3)).toEqual([
    '1,repeat,5,1,120,480,1.50,2,9,0',
    '2,delay,1,1,120,480,1.50,0,9,0',
  ]);
});

test('a sprint is deterministic, and ends on time', () => {
  expect(checkDeterminism(sprint, { players: 2, settings: { level: 2, seconds: 5 } }).ticks).toBe(1 + (3 + 5) * 60);
});
