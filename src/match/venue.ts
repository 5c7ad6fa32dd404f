// What all the parts of one match share.
import type { PeerCore } from '../peer/peer.js';
import type { PeerId } from '../peer/types.js';
import type { DesyncRecord } from '../sync/desync-report.js';
import type { Stage } from '../sync/stage.js';
import type { Rules } from './rules.js';

export interface Venue {
  readonly peer: PeerCore;
  /** Names the match's lanes. */
  readonly id: string;
  readonly rules: Rules;
  readonly stage: Stage;
  readonly tickMs: number;
  /** Peers that this one will not let back in. */
  readonly expelled: Set<PeerId>;
  /** Runs the handler of a message. If that throws, this match stops, and the peer and its other matches do not. */
  guard(handle: () => boolean): boolean;
  /** `otherSeat` is the one whose state is `theirs`. */
  lastDesync: (DesyncRecord & { otherSeat: number | undefined }) | undefined;
}
