import { expect, test } from 'vitest';
import { outcomeOf } from '../../../social/outcome.js';
import { agreementIn, ruleOnReplays, ruleOnWords } from './rulings.js';

const [FIRST, SECOND] = [
  { places: [0, 1], teams: [0, 1] },
  { places: [1, 0], teams: [0, 1] },
];
const says = (outcome, wasCutOff = false) => ({ report: JSON.stringify(outcome), wasCutOff });
const SILENT = { report: null };
const sawDrop = (outcome) => ({ outcome, isSignedByAll: false, hasGone: outcome.places.map(Boolean) });
const honest = (bySeat) => ({ bySeat, hasCheated: [false, false] });

test('there is no agreement while anyone is silent or differs', () => {
  expect(agreementIn([says(FIRST), SILENT])).toBeUndefined();
  expect(agreementIn([says(FIRST), says(SECOND)])).toBeUndefined();
  expect(agreementIn([says(null), says(null)])).toMatchObject({ state: 'void' });
});

test('after a split the side that the hub could reach wins, and if it reached both, nobody does', () => {
  const findings = honest([sawDrop(FIRST), sawDrop(SECOND)]);
  expect(ruleOnReplays([says(FIRST, true), says(SECOND)], findings)).toEqual({
    state: 'judged',
    outcome: SECOND,
    faults: ['abandoned', undefined],
  });
  expect(ruleOnReplays([says(FIRST), says(SECOND)], findings)).toEqual({
    state: 'void',
    outcome: undefined,
    faults: ['split', 'split'],
  });
  expect(ruleOnWords([says(FIRST, true), says(SECOND)])).toMatchObject({ outcome: SECOND });
  expect(ruleOnWords([says(FIRST), says(SECOND)])).toMatchObject({ state: 'void' });
});

test('a replay that all have signed beats one that was cut short to show a drop', () => {
  const findings = honest([sawDrop(FIRST), { outcome: SECOND, isSignedByAll: true, hasGone: [false, false] }]);
  expect(ruleOnReplays([says(FIRST), says(SECOND, true)], findings)).toEqual({
    state: 'judged',
    outcome: SECOND,
    faults: ['lied', undefined],
  });
});

test('a claim without a replay that holds counts for nothing, and a proven cheat loses', () => {
  expect(ruleOnReplays([says(FIRST), SILENT], honest([undefined, undefined]))).toMatchObject({ state: 'void' });
  expect(ruleOnReplays([says(FIRST), says(SECOND)], { bySeat: [], hasCheated: [true, false] })).toMatchObject({
    outcome: SECOND,
    faults: ['cheated', undefined],
  });
});

test.each([
  [2, [1, 1, 0]],
  [{ winner: 0 }, [0, 1, 1]],
  [{ winners: [0, 2] }, [0, 1, 0]],
  [{ places: [30, 10, 20] }, [2, 0, 1]],
  [{ places: [NaN, 1] }, [1, 0, 1]],
  [undefined, [0, 0, 0]],
  ['anything', [0, 0, 0]],
])('the result %j gives the places %j', (result, places) =>
  expect(
    outcomeOf(
      result,
      [0, 1, 2].map((seat) => ({ seat, untilTick: Infinity })),
    ).places,
  ).toEqual(places),
);

test("those who went early come last, the earliest of all, and do not share their team's win", () => {
  const stays = [Infinity, 90, Infinity, 30].map((untilTick, seat) => ({ seat, untilTick }));
  expect(outcomeOf({ winners: [0, 1], teams: [0, 0, 1, 1] }, stays)).toEqual({
    places: [0, 2, 1, 3],
    teams: [0, 2, 1, 3],
  });
});
