// The types in which a game is written.

/** `Column` is the typed array that holds this field in a table. */
export interface Scalar<Value, Column> {
  readonly kind: 'scalar';
  readonly types?: [Value, Column];
}
/** A field that is not a scalar: a table, or a plain or custom value. */
export interface Holder<Value> {
  readonly kind: 'holder';
  readonly types?: [Value];
}
export type Field = Scalar<unknown, unknown> | Holder<unknown>;
export type Scalars = Record<string, Scalar<unknown, unknown>>;
export type Fields = Record<string, Field>;
/** What a schema's fields hold, as in `Values<typeof game.state>`. */
export type Values<F extends Fields> = { -readonly [K in keyof F]: NonNullable<F[K]['types']>[0] };

/** Starts empty. `shots.row(id).x` is the comfortable way in; the column, `shots.x[id]`, is the fast one. */
export type Table<F extends Scalars> = { readonly [K in keyof F]: NonNullable<F[K]['types']>[1] } & Rows<F>;
export interface Rows<F extends Scalars> {
  /** How many rows are live. */
  readonly count: number;
  /** Makes a neutral row at `id`, or at the lowest free id; -1 when full. Throws if `id` is live. */
  spawn(id?: number): number;
  despawn(id: number): void;
  has(id: number): boolean;
  /** A live view of one row. */
  row(id: number): Values<F>;
  /** Grows each time the id is reused, so that a stale reference can be told. */
  generation(id: number): number;
  /** Live ids in ascending order. Safe to despawn while iterating. */
  ids(): Iterable<number>;
}

export interface CustomHooks<Value> {
  create(): Value;
  /** Equal states must give equal bytes, since the bytes are what peers compare. */
  save(value: Value): Uint8Array;
  load(bytes: Uint8Array): Value;
  /** Called for a value that a rollback has replaced, and for the last one on `leave()`. */
  dispose?(value: Value): void;
}

export interface Point {
  x: number;
  y: number;
}

/** All that `setup` and `step` may depend on, beside the state and the inputs. */
export interface StepContext {
  /** The tick being computed; the first is 0. */
  readonly tick: number;
  /** The seats taken, ascending; those of them that are away; and those that came or went at this tick. */
  readonly seats: readonly number[];
  readonly away: readonly number[];
  readonly joined: readonly number[];
  readonly left: readonly number[];
  /** One-off actions that take effect at this tick, by seat and then in the order sent. Untrusted. */
  readonly commands: readonly { seat: number; name: string; data: unknown }[];
  /** What the creator of the match passed, the same for everyone. Frozen, except in `setup`. */
  readonly settings: unknown;
  /** True on a room's client, which has only what it is shown and keeps only its own rows. Never true in a match. */
  readonly predicting: boolean;
  /** In [0, 1). Its generator is part of the state, so it rolls back. */
  readonly random: () => number;
  /** A sound or a visual effect, identified by its tick, name and data, and its place among equal ones. */
  readonly emit: (name: string, data?: unknown, options?: { to?: readonly number[] }) => void;
  /** Ends play once this tick is confirmed. */
  readonly end: (result?: unknown) => void;
  /**
   * A table of the state as that seat saw it when it gave this tick's input, to test a shot against. It is for reading,
   * and lists only rows that still exist. In a match, where everyone plays the same tick, it is the table itself.
   */
  readonly seenBy: <T extends Rows<Scalars>>(seat: number, table: T) => T;
}

/** One way of noticing rows, such as sight or radar. A seat senses a row that is within both distances. */
export interface Sense<S extends Fields = Fields> {
  /** How far a seat senses. */
  readonly nimbus: number | Method<[state: Values<S>, seat: number], number>;
  /** From how far a row can be sensed; 0 cloaks it. Default no limit. */
  readonly aura?: number | Method<[state: Values<S>, field: keyof S, id: number], number>;
  /** Default 'circle'. A square suits a screen. */
  readonly shape?: 'circle' | 'square';
}

/** In a room, a seat is sent only the rows that it senses, and its own. */
export interface Interest<S extends Fields = Fields> {
  /** These tables need the columns `x` and `y`. All other fields go to everyone. */
  readonly tables: readonly string[];
  readonly senses: Readonly<Record<string, Sense<S>>>;
  /** Where a seat senses from. Default: its first own row in `tables`. */
  eye?(state: Values<S>, seat: number): Point | undefined;
  /** Rows beyond this share of the nimbus are sent half as often. Default 0.5. */
  readonly near?: number;
}

/** A function that is compared as a method is, so that any game counts as a `Game`. */
type Method<Arguments extends unknown[], Result> = { call(...args: Arguments): Result }['call'];

export interface Game<I extends Scalars = Scalars, S extends Fields = Fields> {
  readonly name: string;
  /** Change it when `step` changes, so that old and new builds refuse each other rather than drift apart. */
  readonly version?: string | number;
  /** Default 60. */
  readonly tickRate?: number;
  /** The number of seats. A match uses at most 16. */
  readonly maxPlayers: number;
  /** What each seat gives at every tick: up to 64 scalars. */
  readonly input: I;
  /** Nothing outside these fields is rolled back or sent. */
  readonly state: S;
  /** Runs once, before tick 0. The clients of a room do not run it. */
  setup?(state: Values<S>, context: StepContext): void;
  /** `inputs[seat]` exists for every seat below `maxPlayers`; an empty or absent seat reads as neutral. */
  step(state: Values<S>, inputs: readonly Readonly<Values<I>>[], context: StepContext): void;
  /**
   * In a room, what a seat may not see never leaves the host; `id` is -1 for a field that is not a table. Matches ignore
   * this and the three below, since everyone in a match has the whole state.
   */
  visible?(state: Values<S>, seat: number, field: keyof S, id: number): boolean;
  /**
   * The seat whose client predicts this row; -1 for none. By default seat n owns row n of a table that has `maxPlayers`
   * rows, or that gains row n as seat n joins.
   */
  owner?(state: Values<S>, field: keyof S, id: number): number;
  readonly interest?: Interest<S>;
  /** When not everything fits, a row of importance 2 is sent twice as often as one of 1, which is the default. */
  importance?(state: Values<S>, seat: number, field: keyof S, id: number): number;
}

/** Called once for each tick that this player's input is needed for. Missing fields are neutral. */
export type InputSource<I extends Scalars> = (tick: number) => Partial<Values<I>>;
