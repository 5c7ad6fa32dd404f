// A dedicated server as its users see it.
import type { Emitter } from '../base/emitter.js';
import type { Scalars } from '../game/types.js';
import type { HostRoomOptions } from '../room/types.js';

/** Where saves are kept. A name is safe as a file's, and calls for one name never overlap. */
export interface SaveStore {
  names(): Promise<string[]>;
  /** Undefined only if there is none. */
  read(name: string): Promise<Uint8Array | undefined>;
  /** All of it or nothing, whenever the process ends. */
  write(name: string, bytes: Uint8Array): Promise<void>;
  remove(name: string): Promise<void>;
}

export type RoomOptions = Pick<
  HostRoomOptions<Scalars>,
  'settings' | 'sendRate' | 'bytesPerSecond' | 'maxRewindMs' | 'holdSeatMs'
>;

export interface ServeRoomsOptions extends RoomOptions {
  /** The hub's, if it has one. */
  serverKey?: string;
  /** Default 100. */
  maxRooms?: number;
  /** How long a room stays open with no seat taken or held. Default 10,000. */
  closeEmptyMs?: number;
  /** Without it, a room's state goes when the room closes. */
  saves?: SaveStore;
  /** Default 30,000. */
  saveEveryMs?: number;
  /** With so many saves, only rooms that have one are opened. Default 10,000. */
  maxSaves?: number;
  /** When all rooms under a code are full, another server opens one more. */
  shards?: boolean;
  /** How many servers compute each room, each for its own players. Default 1. It needs `serverKey`. */
  mirrors?: number;
}

export type Closing = 'empty' | 'ended' | 'failed' | 'stopped';

export interface ServerEvents {
  roomOpen: { code: string; restored: boolean };
  roomClose: { code: string; reason: Closing };
  /** The hub will not have this server back. Its rooms play on, but nobody new can find them. */
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- an event with no payload
  dismissed: void;
}

/** What goes wrong in a room is an `error` event of the peer. */
export interface RoomServer extends Emitter<ServerEvents> {
  /** `players` leaves out those who are away. */
  readonly rooms: { code: string; players: number; tickMs: number }[];
  /**
   * Takes no more rooms or players. Each room is saved and closed once nobody plays in it, and at the latest after
   * `withinMs`, by default 8,000. A later call can shorten the wait. Gives false if one of these saves failed.
   */
  drain(withinMs?: number): Promise<boolean>;
}
