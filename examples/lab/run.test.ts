import { expect, test } from 'vitest';
import { readAddress, writeAddress } from './run.js';

test('an address holds the whole run', () => {
  const search = '?scene=world&seed=7&peers=12&nimbus=90&rtt=0&loss=30&crash=12@0,3@8.15,1@8.15&focus=4&at=16.05';
  const address = readAddress(search);
  expect(address.problems).toEqual([]);
  expect(address.run.crashes[1]).toEqual({ peer: 2, atMs: 8150 });
  expect(writeAddress(address)).toBe(search);
});

test('crashes are put in order and on steps, and a peer crashes once', () => {
  expect(writeAddress(readAddress('?crash=1@9,2@3.004,1@5'))).toMatch(/&crash=2@3,1@5$/);
});

test.each([
  ['scene=constructor', 'no scene “constructor”'],
  ['seed=1e3', 'seed in the link must be a whole number'],
  ['seed=', 'not “”. Using 1.'],
  ['seed=1&seed=2', 'seed more than once'],
  ['rtt=401', 'from 0 to 400, not “401”. Using 160.'],
  [`loss=${'9'.repeat(400)}`, '9…”'],
  ['crash=4@1,0@1,1@-1,1@,x', 'a peer from 1 to 3'],
  ['focus=2', 'focus in the link'],
  ['at=3601', 'from 0 to 3600 seconds'],
  ['peers=5', 'no setting “peers”'],
])('%s gets a message and the default', (search, message) => {
  expect(readAddress(search)).toEqual({ ...readAddress(''), problems: [expect.stringContaining(message)] });
});
