// No tap is lost between two ticks.
import { expect, test } from 'vitest';
import { Button } from './button.js';

const reads = (button: Button, count: number) => Array.from({ length: count }, () => Number(button.read())).join('');

function tap(button: Button) {
  button.set('key', true);
  button.set('key', false);
}

test('a tap between ticks lasts one tick, and two taps stay two', () => {
  const button = new Button();
  tap(button);
  expect(reads(button, 3)).toBe('100');
  tap(button);
  tap(button);
  expect(reads(button, 5)).toBe('10100');
});

test('letting go and pressing again between ticks is a new press', () => {
  const button = new Button();
  button.set('key', true);
  expect(reads(button, 2)).toBe('11');
  button.set('key', false);
  button.set('key', true);
  expect(reads(button, 3)).toBe('011');
});

test('key repeat and a second holder are not new presses', () => {
  const button = new Button();
  for (const holder of ['key', 'key', 'finger']) button.set(holder, true);
  button.set('key', false);
  expect(reads(button, 3)).toBe('111');
  button.reset();
  expect(reads(button, 1)).toBe('0');
});
