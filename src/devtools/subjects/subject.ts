// What the panel needs of whatever it watches. A part that is missing means a tab less.
import type { GameState } from '../../game/state.js';
import type { Game } from '../../game/types.js';
import type { PeerCore } from '../../peer/peer.js';
import type { PeerId } from '../../peer/types.js';
import type { DesyncRecord } from '../../sync/desync-report.js';
import type { Member } from '../../sync/types.js';
import type { Scale } from '../traffic/scale.js';
import type { Chronicle } from './chronicle.js';

export type NameOf = (seat: number) => string;

export interface Desync {
  readonly tick: number;
  readonly paths: readonly string[];
  /** Missing if the state was too large to keep. */
  readonly record: DesyncRecord | undefined;
  readonly otherName: string;
}

export interface Desyncs {
  /** Decodes the records' states. */
  readonly state: GameState;
  /** The first, which is often the cause of the others, and the latest few. */
  readonly kept: Desync[];
  count: number;
}

export interface Subject {
  readonly peer: PeerCore | undefined;
  readonly game?: Game;
  readonly chronicle?: Chronicle;
  readonly desyncs?: Desyncs;
  readonly state?: () => object;
  /** Gives the play so far as a replay file. */
  readonly record?: () => Promise<Uint8Array>;
  /** Undefined for a lane that carries no fields of this subject. */
  readonly scaleFor?: (lane: string) => Scale | undefined;
  /** Names a lane whose own name says nothing. */
  readonly channelOf?: (lane: string) => string | undefined;
  readonly nameOfPeer?: (peer: PeerId) => string | undefined;
  /** A few words for the button. */
  readonly headline?: () => string;
  close?(): void;
}

export function nameIn(roster: readonly Member[], peer: PeerId, nameOf: NameOf): string | undefined {
  const member = roster.find((each) => each.peer === peer);
  return member && nameOf(member.seat);
}
