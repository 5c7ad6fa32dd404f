// From a refusal by the hub or by a match's players to an error that says what to do.
import { PlaymeshError, show } from '../base/errors.js';
import { MAX_STATE_BYTES } from '../sync/limits.js';
import type { Refusal, Term } from '../wire/hub-protocol.js';
import { RULE_NAMES } from './rules.js';

/** These are compared by their digests, which would tell a reader nothing. */
const DIGESTED = ['input schema', 'state schema', 'peers', 'settings'];
const ELSEWHERE = 'Use another code, or wait until it ends.';

const theMatch = (code: string): string => `The match with the code ${show(code)}`;

export function hubError(
  reason: Exclude<Refusal, 'silent' | 'over'>,
  theirs: Term | undefined,
  code: string,
  terms: readonly Term[],
): PlaymeshError {
  const match = theMatch(code);
  switch (reason) {
    case 'full':
      return doorError('full', code, false);
    case 'uninvited':
      return new PlaymeshError('not-invited', `${match} is for other peers. Use another code, or have this one added.`);
    case 'duplicate':
      return new PlaymeshError('already-joined', `${match} already has this peer. Leave it first, or connect another.`);
    case 'busy':
      return new PlaymeshError(
        'hub-busy',
        `${match} has too many joining at once, or this peer is in too many. Try later.`,
      );
    case 'differs': {
      const { name = 'rules', value = '' } = theirs ?? {};
      const own = terms.find((term) => term.name === name)?.value;
      const how = DIGESTED.includes(name) ? `different ${name}` : `${name} ${show(value)}, not ${show(own)}`;
      if (name === 'name')
        return new PlaymeshError('game-differs', `${match} is another game, with ${how}. Use another code.`);
      if (RULE_NAMES.some((rule) => rule === name)) {
        return new PlaymeshError(
          'rules-differ',
          `${match} has ${how}. Pass the same, or leave it out to accept theirs.`,
        );
      }
      return new PlaymeshError('game-differs', `${match} runs a build with ${how}. All players need the same build.`);
    }
  }
}

export function doorError(
  reason: 'started' | 'full' | 'expelled' | 'too-large',
  code: string,
  hadSeat: boolean,
): PlaymeshError {
  const match = theMatch(code);
  if (reason === 'too-large') {
    return new PlaymeshError(
      'too-large',
      `${match} has a state of over ${MAX_STATE_BYTES} bytes, too much to send. Keep less in it.`,
    );
  }
  if (reason === 'expelled') return new PlaymeshError('expelled', `${match} has put this peer out. ${ELSEWHERE}`);
  if (hadSeat) {
    return new PlaymeshError(
      'seat-lost',
      `${match} went on without this peer, and no longer holds its seat. Raise holdSeatMs to wait longer.`,
    );
  }
  if (reason === 'full') return new PlaymeshError('match-full', `${match} is full. ${ELSEWHERE}`);
  return new PlaymeshError('match-started', `${match} has already started, without lateJoin. ${ELSEWHERE}`);
}
