// The types in which a game is written.

/** `Column` is the typed array that holds this field in a table. */
export interface Scalar<Value, Column> {
  readonly kind: 'scalar';
  readonly types?: [Value, Column];
}
export interface Holder<Value> {
  readonly kind: 'holder';
  readonly types?: [Value];
}
export type Field = Scalar<unknown, unknown> | Holder<unknown>;
export type Scalars = Record<string, Scalar<unknown, unknown>>;
export type Fields = Record<string, Field>;
export type Values<F extends Fields> = { -readonly [K in keyof F]: NonNullable<F[K]['types']>[0] };

/** Starts empty. `shots.row(id).x` is the comfortable way in; the column, `shots.x[id]`, is the fast one. */
export type Table<F extends Scalars> = { readonly [K in keyof F]: NonNullable<F[K]['types']>[1] } & Rows<F>;
export interface Rows<F extends Scalars> {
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
  /** In [0, 1). Its generator is part of the state, so it rolls back. */
  readonly random: () => number;
  /** A sound or a visual effect, identified by its tick, name and data, and its place among equal ones. */
  readonly emit: (name: string, data?: unknown, options?: { to?: readonly number[] }) => void;
  /** Ends play once this tick is confirmed. */
  readonly end: (result?: unknown) => void;
}

export interface Game<I extends Scalars = Scalars, S extends Fields = Fields> {
  readonly name: string;
  /** Change it when `step` changes, so that old and new builds refuse each other rather than drift apart. */
  readonly version?: string | number;
  /** Default 60. */
  readonly tickRate?: number;
  readonly maxPlayers: number;
  readonly input: I;
  readonly state: S;
  setup?(state: Values<S>, context: StepContext): void;
  /** `inputs[seat]` exists for every seat below `maxPlayers`; an empty or absent seat reads as neutral. */
  step(state: Values<S>, inputs: readonly Readonly<Values<I>>[], context: StepContext): void;
  /** Matches ignore it, since everyone in a match has the whole state. */
  visible?(state: Values<S>, seat: number, field: keyof S, id: number): boolean;
}

/** Called once for each tick that this player's input is needed for. Missing fields are neutral. */
export type InputSource<I extends Scalars> = (tick: number) => Partial<Values<I>>;
