import { expect, test } from 'vitest';
import { Random } from '../../base/random.js';
import { copiesFor } from '../options.js';
import { exemplarsOf } from './affinity.js';
import { GROUPINGS } from './super-peer.js';

const random = new Random().seed(1);
const flock = (x, y, count) => Array.from({ length: count }, () => ({ x: x + random.next(), y: y + random.next() }));
const range = (start, end) => Array.from({ length: end - start }, (_, index) => start + index);
const sorted = (parts) => parts.map((part) => part.toSorted((a, b) => a - b)).sort((a, b) => a[0] - b[0]);

test.each(Object.entries(GROUPINGS))('%s parts two flocks, and halves a crowd on one spot', (_, { split }) => {
  expect(sorted(split([...flock(0, 0, 19), ...flock(30, 40, 24)]))).toEqual([range(0, 19), range(19, 43)]);
  const parts = split(range(0, 43).map(() => ({ x: 5, y: 5 })));
  expect(parts.flat().sort((a, b) => a - b)).toEqual(range(0, 43));
  expect(Math.min(...parts.map(({ length }) => length))).toBeGreaterThan(15);
});

test('affinity propagation finds one exemplar in each flock', () => {
  const points = [0, 1, 2, 3].flatMap((index) => flock(20 * index, 10 * (index % 2), 10));
  expect(exemplarsOf(points, -50).map((index) => Math.floor(index / 10))).toEqual([0, 1, 2, 3]);
});

test('churn and liars each call for more copies', () => {
  expect(copiesFor({})).toEqual({ group: 2, overlay: 3 });
  expect(copiesFor({ lifetimeMs: 100_000 })).toEqual({ group: 2, overlay: 9 });
  expect(copiesFor({ liars: 0.5 })).toEqual({ group: 6, overlay: 9 });
});
