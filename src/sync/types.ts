// What every way of playing a game shares, so that drawing code serves them all.
import type { PlaymeshError } from '../base/errors.js';
import type { Fields, InputSource, Scalars, Values } from '../game/types.js';
import type { PeerId } from '../peer/types.js';

/** What `step` gave to `emit`. Its `id` is the same in each of its events. */
export interface Effect {
  id: string;
  name: string;
  data: unknown;
  tick: number;
}

export interface EffectEvents {
  /** Once, as early as possible, however often its tick is recomputed. One of the next two follows. */
  effect: Effect;
  effectConfirmed: Effect;
  effectCancelled: Effect;
}

export interface PlayEvents extends EffectEvents {
  join: { seat: number; tick: number };
  /** The seat is held, and reads as neutral, until 'back' or 'leave'. */
  away: { seat: number; tick: number };
  back: { seat: number; tick: number };
  leave: { seat: number; tick: number };
  end: { tick: number; result: unknown };
  /** Play has stopped, and 'close' follows. Goes to the peer if nobody listens. */
  error: PlaymeshError;
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- an event with no payload
  close: void;
}

/** What peers that compute the game from a log of inputs have to tell. */
export interface LogEvents<I extends Scalars> extends PlayEvents {
  /** Once per tick, in order, when every seat's input is in. */
  confirmed: { tick: number; inputs: readonly Values<I>[] };
  /** The first tick that differs, and where: paths such as `shots.x[3]`. The match repairs itself and goes on. */
  desync: { tick: number; paths: string[] };
  /** This peer took over the others' timeline. What it had confirmed alone is void; 'confirmed' goes on at `tick`. */
  resync: { tick: number };
  /** That seat cannot compute the game at full speed, and holds the others up. It leaves if this lasts. */
  slow: { seat: number; tick: number };
}

export interface Member {
  seat: number;
  peer: PeerId;
  /** What that player passed as `profile`, such as a name. Untrusted. */
  profile: unknown;
}

/** What a match, a room and a replay share, so that drawing code serves them all. */
export interface Play<S extends Fields> {
  /** -1 for a spectator. With several local players, the first of their seats. */
  readonly seat: number;
  /** The seats that are taken, held ones included. */
  readonly roster: readonly Member[];
  /** What to draw, predictions included. It and its tables keep their identity; plain and custom values may not. */
  readonly state: Values<S>;
  /** The state one tick before `state`. Draw `alpha` of the way from it to `state`, to be smooth at any frame rate. */
  readonly previous: Values<S>;
  /** How much of the current tick has passed, from 0 to 1. */
  readonly alpha: number;
  /** How many ticks have been computed. */
  readonly ticks: number;
  /** Plain data, for "play card 7". It reaches `step` exactly once and is never predicted for others. */
  command(name: string, data?: unknown): void;
  leave(): Promise<void>;
}

export interface JoinOptions<I extends Scalars> {
  /** Whoever gives the same code for the same game plays together. It is free again when play has ended. */
  code: string;
  input: InputSource<I>;
  /** Plain data for the others' `roster`, such as a name. */
  profile?: unknown;
  /** Aborts joining. */
  signal?: AbortSignal;
}
