// Another player's profile can be anything.
import { expect, test } from 'vitest';
import { readName } from './profiles.js';

test.each([undefined, null, 7, 'text', [], { name: {} }])('%j has no name', (profile) => {
  expect(readName(profile)).toBe('');
});

test('a name is one short line with no control characters', () => {
  expect(readName({ name: ' a\u202e\n\nb\u0000 ' })).toBe('a b');
  expect(readName({ name: '🍒'.repeat(500) })).toBe('🍒'.repeat(12));
});
