// Codes and invitations, as people mistype them.
import { expect, test } from 'vitest';
import { invitationSearch, normalizeCode, randomCode, readInvitation } from './codes.js';

test('letter case and spaces do not matter', () => {
  expect(normalizeCode(' a b\tC\u00a0d\n')).toBe('ABCD');
  expect(readInvitation('?code=+ab%20cd', 4)).toEqual({ code: 'ABCD' });
  expect(readInvitation('?code=%20', 4)).toBeUndefined();
});

test('a code is bounded, and a wrong number of players is ignored', () => {
  expect(normalizeCode('x'.repeat(1000))).toHaveLength(24);
  for (const players of ['1', '5', '2.5', 'many']) {
    expect(readInvitation(`?code=A&players=${players}`, 4)).toEqual({ code: 'A' });
  }
});

test('an invitation survives its link', () => {
  for (const invitation of [
    { code: randomCode(), players: 3 },
    { code: 'A&B#Ü' },
    { code: 'A', watch: true } as const,
  ]) {
    expect(readInvitation(invitationSearch(invitation), 4)).toEqual(invitation);
  }
});
