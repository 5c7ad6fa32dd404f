// A match as its users see it.
import type { Emitter } from '../base/emitter.js';
import type { Fields, Scalars, Values } from '../game/types.js';
import type { PeerId } from '../peer/types.js';
import type { JoinOptions, Member, Play, PlayEvents } from '../sync/types.js';

/** The first to arrive decides the rules; a joiner who states different ones is refused. */
export interface MatchOptions<I extends Scalars> extends JoinOptions<I> {
  /** The match starts when this many have come. Default 2, or all of `peers`. */
  minPlayers?: number;
  /** Only these may play, in this order of seats. */
  peers?: readonly PeerId[];
  settings?: unknown;
  sync?: 'rollback';
  /** In ticks. Default 'auto'. It is no rule: each player has their own. */
  inputDelay?: number | 'auto';
  onWaiting?(roster: readonly Member[]): void;
}

export interface MatchEvents<I extends Scalars> extends PlayEvents {
  /** Once per tick, in order, when every seat's input is in. */
  confirmed: { tick: number; inputs: readonly Values<I>[] };
  /** The first tick after which another peer's state differs from this one's. */
  desync: { tick: number; paths: string[] };
}

export interface MatchStats {
  /** Ticks from reading an input to playing it. */
  readonly inputDelay: number;
  /** Ticks that are computed and not yet confirmed. */
  readonly predictedTicks: number;
  /** Ticks by which this player is ahead of the others, on average. Pacing keeps it near 0. */
  readonly advantage: number;
  readonly rollbacks: number;
  /** Ticks that the latest rollback undid. */
  readonly rollbackDepth: number;
  readonly recomputedTicks: number;
  /** Ticks spent waiting at the end of the prediction window. */
  readonly stalledTicks: number;
  /** Covers the state after every confirmed tick. Peers that agree have the same at the same `confirmedTicks`. */
  readonly confirmedHash: number;
}

export interface Match<I extends Scalars, S extends Fields> extends Play<S>, Emitter<MatchEvents<I>> {
  readonly confirmedTicks: number;
  readonly stats: MatchStats;
}
