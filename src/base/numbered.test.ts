import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Numbered } from './numbered.js';

test('it agrees with a Map, whatever is skipped or deleted', () => {
  const steps = fc.array(fc.record({ skipped: fc.nat(3), deleted: fc.array(fc.integer({ min: -2, max: 60 })) }), {
    size: 'large',
  });
  const agrees = fc.property(fc.constantFrom(0, 2 ** 40), steps, (number, steps) => {
    const [numbered, map] = [new Numbered(), new Map()];
    for (const { skipped, deleted } of steps) {
      number += 1 + skipped;
      numbered.add(number, `item ${number}`);
      map.set(number, `item ${number}`);
      for (const back of deleted) for (const each of [numbered, map]) each.delete(number - back);
      const recent = Array.from({ length: 64 }, (_, back) => number + 2 - back);
      expect(recent.map((each) => numbered.get(each))).toEqual(recent.map((each) => map.get(each)));
      expect(numbered.oldest).toBe(map.values().next().value);
    }
  });
  fc.assert(agrees, { seed: 1, numRuns: 30 });
});
