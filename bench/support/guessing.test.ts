import { expect, it } from 'vitest';
import { costOf, repeatLast } from './guessing.js';

const trace = Array.from({ length: 23 }, (_, tick) => [tick < 10 ? 0 : 1, 5]);

it('charges repeating one rollback for a change, and a wrong guess for each tick that it is late', () => {
  expect(costOf([trace, trace], repeatLast, 3)).toEqual({ guesses: 40, wrong: 6, rollbacks: 2, recomputedTicks: 6 });
});

it('charges nothing for a change that was foreseen, and a rollback for each tick that it was foreseen too early', () => {
  const changeAt = (changeTick: number) => () => {
    let ticks = 0;
    return { observe: () => void ticks++, predict: (ahead: number) => (ticks - 1 + ahead < changeTick ? 0 : 1) };
  };
  const oneField = [trace.map(([value]) => [value!])];
  expect(costOf(oneField, changeAt(10), 3)).toMatchObject({ wrong: 0, rollbacks: 0 });
  expect(costOf(oneField, changeAt(8), 3)).toMatchObject({ wrong: 2, rollbacks: 2 });
});
