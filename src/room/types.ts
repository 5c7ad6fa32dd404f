// A room as its users see it.
import type { Emitter } from '../base/emitter.js';
import type { Fields, InputSource, Scalars, Values } from '../game/types.js';
import type { PeerId } from '../peer/types.js';
import type { JoinOptions, Play, PlayEvents } from '../sync/types.js';

export interface RowEvent<S extends Fields> {
  field: keyof S;
  /** -1 for a field that is not a table. */
  id: number;
}

/** The first three follow `state`, so a row that comes into view spawns and one that leaves it despawns. */
export interface RoomEvents<S extends Fields> extends PlayEvents {
  spawn: RowEvent<S>;
  despawn: RowEvent<S>;
  /** `columns` is empty for a field that is not a table. */
  change: RowEvent<S> & { columns: string[] };
  /** Another peer hosts from now on, or this one does. What happened from `tick` on under the old host is void. */
  host: { peer: PeerId; tick: number };
  /** The host has not been heard for about a second; or it, or another, is heard again. */
  silence: { silent: boolean };
  /** This peer is ready to take over from the host; undefined when none is. */
  standby: { peer: PeerId | undefined };
  /** On the standby, with `standby: 'verify'`: by this tick the host's state did not follow from the inputs. */
  suspect: { peer: PeerId; tick: number };
}

export interface RoomStats {
  /** How long the host's last tick took, with its snapshots. 0 on a client. */
  readonly tickMs: number;
  /** How far the interpolated rows are behind the tick that this client gives input for. 0 on the host. */
  readonly lagMs: number;
  /** How often this client's own rows were not as it had predicted. */
  readonly corrections: number;
}

/** The host's state is the truth. A client's has its own rows predicted and the rest interpolated. */
// eslint-disable-next-line @typescript-eslint/no-unused-vars -- a room is typed by its game, as a match is
export interface Room<I extends Scalars, S extends Fields> extends Play<S>, Emitter<RoomEvents<S>> {
  readonly host: PeerId;
  /** The host has not been heard for about a second, so the picture stands still. */
  readonly hostSilent: boolean;
  /** The peer that is ready to take over from the host. */
  readonly standby: PeerId | undefined;
  /** All of the state as this client's `step` has computed it, for drawing what moves with its own rows. */
  readonly predicted: Values<S>;
  readonly stats: RoomStats;
}

export interface HostRoomOptions<I extends Scalars> {
  code: string;
  /** With it, the host plays too. */
  input?: InputSource<I>;
  profile?: unknown;
  settings?: unknown;
  /** Snapshots a second, to the nearest whole number of ticks between two. Default 20. */
  sendRate?: number;
  /** The most that each client is sent of rows. Default 256 KiB; a slow link gets less. */
  bytesPerSecond?: number;
  /** How far back `seenBy` looks at most. Default 1,000. */
  maxRewindMs?: number;
  /** How long the seat of a player who is away is held. Default 60,000. */
  holdSeatMs?: number;
  /**
   * Whether a client keeps the whole state, to take over when the host goes. With 'verify' it also raises 'suspect'.
   * Default true, unless the game has `visible`.
   */
  standby?: boolean | 'verify';
  signal?: AbortSignal;
}

export interface JoinRoomOptions<I extends Scalars> extends JoinOptions<I> {
  /** With false the client is a thin one, and never calls `step`. */
  predict?: boolean;
  /** With false this client is never the standby, and so never hosts. Nor is a thin one. */
  standby?: boolean;
}
