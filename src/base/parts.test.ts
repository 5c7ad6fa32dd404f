// The small parts: the queue, the rate limit, listeners and random numbers.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Listeners } from './emitter.js';
import { Queue } from './queue.js';
import { Random } from './random.js';
import { TokenBucket } from './token-bucket.js';

test('a queue behaves like an array', () => {
  const property = fc.property(fc.array(fc.integer({ min: -60, max: 60 })), (runs) => {
    const [queue, array] = [new Queue(), []];
    let next = 0;
    for (const run of runs) {
      for (let step = 0; step < run; step++) queue.push((array[array.length] = next++));
      const taken = Array.from({ length: Math.max(0, -run) }, () => [queue.shift(), array.shift()]);
      expect(taken.filter(([got, wanted]) => got !== wanted)).toEqual([]);
      expect([queue.length, queue.at(0), queue.at(3)]).toEqual([array.length, array[0], array[3]]);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('a token bucket allows its burst, then its rate, and saves up no more than the burst', () => {
  const bucket = new TokenBucket(1000, 50);
  const takeAll = (nowMs) => Array.from({ length: 100 }, () => bucket.take(1, nowMs)).filter(Boolean).length;
  expect([takeAll(0), takeAll(10), takeAll(10), takeAll(60_000)]).toEqual([50, 10, 0, 50]);
});

test('a listener that throws, removes another or adds one does not disturb the event', () => {
  const [heard, errors] = [[], []];
  const listeners = new Listeners((error) => errors.push(error));
  listeners.on('x', () => {
    removeSecond();
    listeners.on('x', () => heard.push('added'));
    throw new Error('oops');
  });
  const removeSecond = listeners.on('x', () => heard.push('second'));
  listeners.on('x', () => heard.push('third'));
  listeners.emit('x', undefined);
  expect(heard).toEqual(['third']);
  expect(errors).toMatchObject([{ code: 'listener-threw', cause: { message: 'oops' } }]);
});

test('seeds and streams that differ in any bit give different numbers', () => {
  const seeds = [0, 1, -1, 2 ** 32 - 1, 2 ** 32, -(2 ** 32), Number.MAX_SAFE_INTEGER];
  const firsts = seeds.flatMap((seed) => [0, 1].map((stream) => new Random().seed(seed, stream).uint32()));
  expect(new Set(firsts).size).toBe(2 * seeds.length);
});
