// What the parts of one peer's overlay share.
import type { PeerCore } from '../peer/peer.js';
import type { Contacts } from './contacts.js';
import type { Linker } from './linker.js';
import type { Rules } from './realm.js';
import type { Scout } from './scout.js';
import type { Self } from './self.js';
import type { Ties } from './ties.js';
import type { View } from './view.js';

export interface Parts {
  readonly peer: PeerCore;
  readonly rules: Rules;
  readonly self: Self;
  readonly view: View;
  readonly ties: Ties;
  readonly contacts: Contacts;
  readonly scout: Scout;
  readonly linker: Linker;
}
