// A match as its users see it.
import type { Emitter } from '../base/emitter.js';
import type { Fields, InputSource, Scalars, Values } from '../game/types.js';
import type { PeerId } from '../peer/types.js';
import type { Pending } from '../sync/local-seats.js';
import type { CreatePredictor } from '../sync/predictor.js';
import type { JoinOptions, LogEvents, Member, Play } from '../sync/types.js';

export type Sync = 'rollback' | 'lockstep' | 'bucket';

/** The first to arrive decides the rules; a joiner who states different ones is refused. */
export interface MatchRules {
  /** The match starts when this many seats are taken. Default 2, or one for each of `peers`. */
  minPlayers?: number;
  /** Only these may play, in this order of seats. */
  peers?: readonly PeerId[];
  /** Whether a newcomer may take a free seat after the start. Default false. */
  lateJoin?: boolean;
  /** How long the seat of a player who went silent is held for them. Default 60,000. */
  holdSeatMs?: number;
  /** Plain data for `setup` and `step`. */
  settings?: unknown;
  /** Default 'rollback'. */
  sync?: Sync;
  /** Lockstep only: players commit to a hash of each input before any is revealed. It doubles the delay. */
  commitReveal?: boolean;
  /** Whether players sign their inputs, and every peer keeps the log for `saveReplay`. Default false. */
  record?: boolean;
  /** The hub's ladder counts it. It is recorded, nobody joins late or comes back, and no state is ever taken from another. */
  ranked?: boolean;
}

/** Each player has their own. */
export interface MatchPreferences<I extends Scalars> {
  /** In ticks. Default 'auto'. With buckets it is two of them, and the lowest seat's counts. */
  inputDelay?: number | 'auto';
  /** Rollback only: how many ticks may be guessed before the match waits. Default 200 ms' worth. */
  predictionWindow?: number;
  /** Rollback only: how to guess others' inputs, for all fields or by field. Default: the last input goes on. */
  predict?: CreatePredictor | { readonly [Field in keyof I]?: CreatePredictor };
  /** Tells who has come so far, until the match starts. */
  onWaiting?(roster: readonly Member[], rules: { minPlayers: number }): void;
}

/** The usual `JoinMatchOptions`: those of a peer with one player. */
export interface MatchOptions<I extends Scalars> extends JoinOptions<I>, MatchRules, MatchPreferences<I> {
  /** Tells who has come so far, until the match starts. */
  onWaiting?(roster: readonly Member[], rules?: { minPlayers: number }): void;
}

/** What `joinMatch` takes. With several input functions, this peer takes a seat for each. */
export interface JoinMatchOptions<I extends Scalars>
  extends Omit<JoinOptions<I>, 'input'>, MatchRules, MatchPreferences<I> {
  input: InputSource<I> | readonly InputSource<I>[];
}

export type MatchEvents<I extends Scalars> = LogEvents<I>;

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
  /** Ticks spent waiting for inputs. */
  readonly stalledTicks: number;
  /** Covers every confirmed tick's inputs and state. Peers that agree have the same at the same `confirmedTicks`. */
  readonly confirmedHash: number;
}

/** Every peer computes the whole game, and only inputs travel. */
export interface Match<I extends Scalars, S extends Fields> extends Play<S>, Emitter<MatchEvents<I>> {
  /** One for each local player. */
  readonly seats: readonly number[];
  /** How many ticks are final. */
  readonly confirmedTicks: number;
  /** What was read and issued here and is not played yet, for showing a player's own moves before the delay is over. */
  readonly pending: Pending<Readonly<Values<I>>>;
  readonly stats: MatchStats;
  /** `seat` chooses among local players. Default: the first. */
  command(name: string, data?: unknown, options?: { seat?: number }): void;
  /** The latest desync as a file, for `reproduceDesync`. */
  desyncReport(): Uint8Array | undefined;
}
