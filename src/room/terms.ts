// What a host and a client must agree on, and the errors for when they do not.
import { PlaymeshError, show } from '../base/errors.js';
import type { Excuse, Term } from '../wire/hub-protocol.js';
import type { Dismissal } from './protocol.js';

/** The first of `own` that `theirs` does not share. */
export function differingTerm(own: readonly Term[], theirs: readonly Term[]): Term | undefined {
  return own.find(({ name, value }) => !theirs.some((term) => term.name === name && term.value === value));
}

export type RoomFault = Dismissal | Excuse | 'not-found' | 'unreachable' | 'lost' | 'taken';

const FAULTS: Record<RoomFault, [code: string, what: string]> = {
  'not-found': ['room-not-found', 'does not exist. Check the code, or host it first.'],
  unreachable: ['room-unreachable', 'has a host that does not answer. Try again.'],
  taken: ['code-taken', 'has a host already. Join it, or use another code.'],
  full: ['room-full', 'is full. Try later, or use another code.'],
  differs: ['game-differs', 'runs another game or build. All players need the same.'],
  lost: ['room-lost', 'has lost its host, and nobody took over. Join or host another.'],
  'other-room': ['room-lost', 'is gone, and another has its code. Join that one anew.'],
  'seat-lost': ['seat-lost', 'went on without this peer, and no longer holds its seat. Join it anew.'],
  closed: ['room-closed', 'was closed by its host. Join or host another.'],
  failed: ['room-closed', "was closed because of an error on its host; see the host's log."],
  busy: ['server-busy', 'cannot be opened, since no server has room for it now. Try later.'],
  'bad-save': ['bad-save', "has a save that its server cannot use. Tell the server's operator, or use another code."],
  expelled: ['expelled', 'has put this peer out for sending too much.'],
};

export function roomError(fault: RoomFault, code: string, theirs?: Term): PlaymeshError {
  const [errorCode, what] = FAULTS[fault];
  // A schema is compared by its digest, which would tell a reader nothing.
  const detail =
    theirs && ` Its ${show(theirs.name)} ${theirs.name.endsWith('schema') ? 'differs' : `is ${show(theirs.value)}`}.`;
  return new PlaymeshError(errorCode, `The room with the code ${show(code)} ${what}${detail ?? ''}`);
}
