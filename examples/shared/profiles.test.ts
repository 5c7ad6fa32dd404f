// Another player's profile can be anything.
import { expect, test } from 'vitest';
import { readProfile } from './profiles.js';

test.each([undefined, null, 7, 'text', [], { name: {}, players: 1e9 }])('%j reads as empty', (profile) => {
  expect(readProfile(profile)).toEqual({ name: '', players: undefined });
});

test('a name is one short line with no control characters', () => {
  expect(readProfile({ name: ' a\u202e\n\nb\u0000 ' }).name).toBe('a b');
  expect(readProfile({ name: '🍒'.repeat(500) }).name).toBe('🍒'.repeat(12));
});
