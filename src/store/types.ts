// The store as its users see it.
import type { Emitter } from '../base/emitter.js';
import type { PlaymeshError } from '../base/errors.js';
import type { Point } from '../game/types.js';
import type { PeerId, PlayerId } from '../peer/types.js';

export interface Entry {
  readonly key: string;
  /** Still encrypted, if it was encrypted for another player. */
  readonly value: Uint8Array;
  /** Counts the key's writes from 1, deletes included. */
  readonly version: number;
  readonly owner: PlayerId;
  readonly writer: PlayerId;
  readonly writers: 'owner' | 'anyone';
  readonly at: Point;
  readonly encrypted: boolean;
  /** By the hub's clock, in milliseconds since 1970. */
  readonly expiresAtMs: number | undefined;
  /** Who wrote the twelve versions before this one, latest first. */
  readonly earlierWriters: readonly PlayerId[];
}

export interface PutOptions {
  /** Where the object lies in the world. Default: where it lay before, or where this peer is if it is new. */
  at?: Point;
  /** Default 'safe': a majority of the durable copies. 'fast': the first copy on another peer, if there is one. */
  ack?: 'fast' | 'safe';
  /** Set by the first write of a key. Default 'owner'. */
  writers?: 'owner' | 'anyone';
  /** This version reads as absent after so long. Default: never. */
  lifetimeMs?: number;
  /** Only the owner can read the value, and so only the owner may ask for this. Default: as before. */
  encrypt?: boolean;
}

/** A write, as a game's rule sees it. Encrypted values stay encrypted. */
export interface Change {
  readonly key: string;
  readonly writer: PlayerId;
  /** Undefined for a delete. */
  readonly entry: Entry | undefined;
  /** Undefined if there was none, or if it had been deleted or had expired. */
  readonly previous: Entry | undefined;
}

export interface StoreOptions {
  /** Peers that open the same name share one store. They must all give the same `copies`, `expect` and `validate`. */
  name: string;
  /** Where this peer is in the world. Default: the origin. */
  at?: Point;
  signal?: AbortSignal;
  /** Default: 6 in the group and 9 in the overlay, or what `expect` calls for. */
  copies?: { group?: number; overlay?: number };
  /** How long a peer stays on average, and the share of peers that lie. */
  expect?: { lifetimeMs?: number; liars?: number };
  /** The bytes that this peer offers to hold. Default 64 MiB. */
  capacity?: number;
  /** The bytes that a player may have written, beside as much again as it holds for others. Default 16 MiB. */
  quota?: number;
  /** Stays out of the overlay, and goes through its super peer. For a weak device. */
  light?: boolean;
  /** Holds a copy of everything. For an always-on peer. */
  keeper?: boolean;
  /** Run by the writer and by every holder, so it must depend on its argument alone. */
  validate?: (change: Change) => boolean;
  /** Default 'voronoi'. */
  grouping?: 'voronoi' | 'affinity';
  /** Whether the first peers back in an empty world take what they hold for all there is. Default 'doubt'. */
  whenEmpty?: 'doubt' | 'trust';
}

export interface StoreEvents {
  /** A split network had given a key two histories. Undefined stands for a delete. */
  fork: { key: string; kept: Entry | undefined; lost: Entry | undefined };
  /** This peer served a forged copy, or an old one after it was given the new. It is avoided from now on. */
  liar: { peer: PeerId; key: string };
  /** A disk failed, a fast write was refused later, or a listener threw. Goes to the peer if nobody listens. */
  error: PlaymeshError;
}

export interface GroupInfo {
  readonly superPeer: PeerId;
  /** In order of succession, beginning with the super peer. */
  readonly members: readonly PeerId[];
  /** The group holds the objects that are nearer to this point than to any other group's. */
  readonly center: Point;
}

/** A write that times out rejects with the code 'outcome-unknown': it may have happened. */
export interface Store extends Emitter<StoreEvents> {
  /** Undefined while this peer is between groups. */
  readonly group: GroupInfo | undefined;
  /** The copies on this peer. */
  readonly held: { readonly group: number; readonly overlay: number; readonly bytes: number };
  put(key: string, value: Uint8Array, options?: PutOptions): Promise<Entry>;
  /** Default 'safe'. Undefined means that the key is not there; when that is unknown, it rejects. */
  get(key: string, options?: { read?: 'fast' | 'parallel' | 'safe' }): Promise<Entry | undefined>;
  /** Compare and swap: `change` runs again if another writer came first, and declines by returning undefined. */
  update(
    key: string,
    change: (entry: Entry | undefined) => Uint8Array | undefined,
    options?: Omit<PutOptions, 'ack'>,
  ): Promise<{ entry: Entry | undefined; written: boolean }>;
  /** Resolves to whether there was something to delete. */
  delete(key: string): Promise<boolean>;
  /** Tells of the entry, and then of each change; of the last, if several come at once. Returns a function that ends it. */
  watch(key: string, listener: (entry: Entry | undefined) => void): () => void;
  /**
   * The objects within `radius`, nearest first, as fresh as a fast read. `limit` is 256 at most, and by default.
   * A store in doubt gives the copies at hand, and rejects with 'unknown' if there are none.
   */
  near(at: Point, radius: number, options?: { limit?: number; prefix?: string }): Promise<Entry[]>;
  /** Tells the store where this peer now is, which decides its group. */
  move(to: Point): void;
  /** The keys that this peer has copies of, deleted ones included. For debugging and for display. */
  inspect(): { group: string[]; overlay: string[] };
  /** Finishes fast writes, and hands this peer's copies over. */
  close(): Promise<void>;
}
