import { describe, expect, it } from 'vitest';
import { Random } from '../base/random.js';
import { learnHabits } from './habits.js';

/** Wrong guesses at ticks from `from` on, by the predictor and by repeating. */
function misses(values: readonly number[], ahead: number, from = 0) {
  const predictor = learnHabits();
  const count = { learned: 0, repeated: 0 };
  for (let tick = 0; tick + ahead < values.length; tick++) {
    predictor.observe(values[tick]!);
    const guess = predictor.predict(ahead);
    if (tick < from) continue;
    if (guess !== values[tick + ahead]) count.learned++;
    if (values[tick] !== values[tick + ahead]) count.repeated++;
  }
  return count;
}

const runs = (count: number, run: (index: number) => [value: number, ticks: number]) =>
  Array.from({ length: count }, (_, index) => run(index)).flatMap(([value, ticks]) => Array<number>(ticks).fill(value));

describe.each([1, 3, 6])('%i ticks ahead', (ahead) => {
  it.each<[string, number[], number[]]>([
    ['a boolean', [0, 1], [9, 4]],
    ['a combo in a mask', [0, 1, 0, 0x1004, 4], [7, 3, 2, 5, 3]],
    ['a stick', [0, -40, -80, -40, 0, 40, 80, 40], [3, 1, 4, 1, 3, 1, 4, 1]],
    ['floats', [0.1, -1e300, 0.30000000000000004], [2, 5, 1]],
  ])('learns a rhythm in %s', (_, values, ticks) => {
    const trace = runs(400, (index) => [values[index % values.length]!, ticks[index % ticks.length]!]);
    expect(misses(trace, ahead, trace.length / 2).learned).toBe(0);
  });

  it('learns how long a tap lasts, although taps come at random', () => {
    const random = new Random().seed(1);
    const { learned, repeated } = misses(
      runs(600, (index) => (index % 2 ? [1, 7] : [0, 10 + random.below(100)])),
      ahead,
    );
    expect(learned).toBeLessThan(0.55 * repeated);
  });

  it.each([2, 5, 1e9])('is within 1%% of repeating where %i values have no pattern', (choices) => {
    for (const change of [0.05, 0.3]) {
      const random = new Random().seed(choices);
      let value = 0;
      const trace = Array.from({ length: 20_000 }, () =>
        random.next() < change ? (value = random.below(choices)) : value,
      );
      const { learned, repeated } = misses(trace, ahead);
      expect(learned).toBeLessThan(1.01 * repeated);
    }
  });
});

it('falls back to repeating soon after a habit ends', () => {
  const habit = runs(400, (index) => [index % 2, 4]);
  const random = new Random().seed(2);
  const after = runs(120, (index) => [index % 2, 30 + random.below(300)]);
  const { learned, repeated } = misses([...habit, ...after], 1, habit.length);
  expect(learned - repeated).toBeLessThan(20);
});

it('forgets what lies thousands of runs back, and learns on', () => {
  const predictor = learnHabits();
  const teach = (values: number[]) => values.forEach((value) => predictor.observe(value));
  const rhythm = runs(21, (index) => [index % 2, 1]);
  teach(rhythm);
  expect(predictor.predict(1)).toBe(1);
  teach([...runs(5000, (index) => [index + 2, 1]), 0]);
  expect(predictor.predict(1)).toBe(0);
  teach(rhythm.slice(1));
  expect(predictor.predict(1)).toBe(1);
});

it('gives 0 before it has seen anything, and repeats far ahead', () => {
  const predictor = learnHabits();
  expect(predictor.predict(1)).toBe(0);
  for (let tick = 0; tick < 1000; tick++) predictor.observe(tick % 2);
  expect([1, 1, 2, 1001].map((ahead) => predictor.predict(ahead))).toEqual([0, 0, 1, 1]);
});
