// Replays as their users see them.
import type { ClockSource } from '../../base/clock-source.js';
import type { Emitter } from '../../base/emitter.js';
import type { Fields, Scalars } from '../../game/types.js';
import type { PlayerId } from '../../peer/types.js';
import type { LogEvents, Member, Play, PlayEvents } from '../types.js';

export interface ReplayOptions {
  /** Default false. */
  paused?: boolean;
  /** Default 1. */
  speed?: number;
  /** Plays on this clock, such as a `Sim`, and not on the real one. */
  clock?: ClockSource;
}

export interface ReplayEvents<I extends Scalars> extends PlayEvents, Pick<LogEvents<I>, 'confirmed'> {
  /** The state and the roster have jumped. The ticks in between raised no events. */
  seek: { ticks: number };
  /** Play has reached the last tick of the file. The replay stays open, so that it can go back. */
  finish: { cutShort: boolean };
}

export interface Replay<I extends Scalars, S extends Fields> extends Play<S>, Emitter<ReplayEvents<I>> {
  /** `ticks` runs from `firstTick`, which is 0 unless the recorder came late or was resynchronized, to `length`. */
  readonly firstTick: number;
  readonly length: number;
  /** Whether the file lacks its end. It plays as far as it is whole. */
  readonly cutShort: boolean;
  /** What the match had as `stats.confirmedHash` after as many ticks. */
  readonly hash: number;
  paused: boolean;
  /** From 1/64 to 64. */
  speed: number;
  /** Makes `ticks` this, or the nearest that the file has. From a listener, it happens after that tick's events. */
  seek(ticks: number): void;
  /** Plays all that is left now, with its events. */
  runToEnd(): void;
}

/** From the tick `from` up to, but not including, `to`. */
export interface TickRange {
  readonly from: number;
  readonly to: number;
}

/** One unbroken stay of one player in one seat. */
export interface VerifiedSeat extends Readonly<Member>, TickRange {
  /** Whose key signed it. Undefined if none of it is signed. */
  readonly player: PlayerId | undefined;
  /** Where a seat 'dropped' out is the word of whoever made the file, since nobody signs a crash. */
  readonly ending: 'stayed' | 'left' | 'dropped';
  readonly unsigned: readonly TickRange[];
  /** Whether this player, at the end, signed everyone's inputs for the ticks of this stay. */
  readonly endorsed: boolean;
}

/** What a seat did at a tick. The input holds until that seat's next action. */
export interface Action {
  readonly tick: number;
  readonly seat: number;
  readonly input: Readonly<Record<string, number | boolean>>;
  readonly commands: readonly { readonly name: string; readonly data: unknown }[];
}

export interface Verification {
  readonly game: { readonly name: string; readonly version: string; readonly tickRate: number };
  readonly match: string;
  readonly settings: unknown;
  readonly firstTick: number;
  readonly length: number;
  /** Why the file stops: play ended, or had not yet, or the recording was full, or the file is cut short. */
  readonly stops: 'ended' | 'unfinished' | 'full' | 'cut-short';
  readonly seats: readonly VerifiedSeat[];
  /** It runs from tick 0 to an end, no tick is unsigned, and everyone either left or endorsed it. */
  readonly fullySigned: boolean;
  /** Whether the game was given, and `result` and `hash` are its own. Otherwise they are what the file claims. */
  readonly recomputed: boolean;
  readonly result: unknown;
  readonly hash: number | undefined;
  /** Who pressed what, in order of tick and seat. */
  actions(): Iterable<Action>;
}

export interface Cheating {
  /** This key signed both `inputs`, or two different sets of commands, for one tick of one seat. */
  readonly player: PlayerId;
  readonly match: string;
  readonly seat: number;
  readonly tick: number;
  readonly differs: 'input' | 'commands';
  readonly inputs: readonly [Action['input'], Action['input']];
  /** All that `verifyCheating` needs. */
  readonly proof: Uint8Array;
}
