// Worlds as their users see them.
import type { Emitter } from '../base/emitter.js';
import type { PlaymeshError } from '../base/errors.js';
import type { Point, Scalars, Values } from '../game/types.js';
import type { MotionModel } from '../motion/types.js';
import type { PeerId } from '../peer/types.js';
import type { Shape } from '../space/tilings.js';

/** The definition of a world, which all of its players share. */
export interface Realm<A extends Scalars = Scalars> {
  readonly name: string;
  /** Each version is a world of its own. */
  readonly version?: string | number;
  readonly width: number;
  readonly height: number;
  /** What others see of a player besides the position. */
  readonly avatar: A;
  /** The names of up to eight senses. Default: only 'sight'. */
  readonly senses?: readonly string[];
  /** In units a second. A neighbour that is faster is reported as a `suspect`. */
  readonly maxSpeed?: number;
  /** What happens when more players are in range than a peer can follow. Default 'aggregate'. */
  readonly crowds?: 'aggregate' | 'shrink';
  /** Divides the map into static zones, each with the area of a square whose side is `size`. */
  readonly zones?: { readonly shape: Shape; readonly size: number };
  readonly motion?: {
    /** Default: `firstOrder`. */
    readonly model?: MotionModel;
    /** How wrong a near neighbour's prediction may get; a far one's, three times that. Default: 1/250 of the nimbus. */
    readonly tolerance?: number;
    /** A course is sent again after this long, even if it is still right. Default 8,000. */
    readonly maxSilenceMs?: number;
    /** How long a correction takes to show in full. Default 150. */
    readonly blendMs?: number;
  };
}

/** One distance for all senses, or one for each by name. */
export type Ranges = number | Readonly<Record<string, number>>;

export interface JoinWorldOptions<A extends Scalars> {
  at: Point;
  /** How far this player senses. It lacks a sense that is not named. */
  nimbus: Ranges;
  /** From how far it can be sensed. Default, also for a sense that is not named: no limit. */
  aura?: Ranges;
  avatar?: Partial<Values<A>>;
  /** Default 64. */
  maxLinks?: number;
  /** The limit while this peer is an aggregator or manages a zone; 0 declines. Default 100, if it can upload 256 KiB/s. */
  maxLinksAsLeader?: number;
  signal?: AbortSignal;
}

/** For a learned motion model. */
export interface MoveOptions {
  /** The way that a surface faces, if the player has just hit one. */
  impact?: Point;
  /** The model's inputs by name. One that has never been given is read from the avatar, or is 0. */
  inputs?: Readonly<Record<string, number>>;
}

export interface Neighbor<A extends Scalars> extends Readonly<Point> {
  readonly id: PeerId;
  /** In units a second. */
  readonly vx: number;
  readonly vy: number;
  readonly avatar: Readonly<Values<A>>;
  /** The senses by which this player senses it. */
  readonly senses: readonly string[];
}

export interface Suspicion {
  peer: PeerId;
  /** It broke `maxSpeed` by moving or by a teleport; or, as a leader, it passed on positions that their owners deny. */
  reason: 'speed' | 'teleport' | 'forgery';
}

export interface WorldMessage {
  from: PeerId;
  name: string;
  /** Untrusted. */
  data: unknown;
  /** Set if another peer passed it on. That it is from `from` is then only that peer's word. */
  via?: PeerId;
}

export interface WorldEvents<A extends Scalars> {
  enter: Neighbor<A>;
  exit: { id: PeerId };
  message: WorldMessage;
  /** The link to this peer ended before all that `send` gave it was acknowledged. */
  lost: { to: PeerId };
  suspect: Suspicion;
  error: PlaymeshError;
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- an event with no payload
  close: void;
}

/** One player that a peer keeps track of, whether or not it senses it. */
export interface ContactInfo extends Point {
  id: PeerId;
  /** How many peers pass its reports on; 0 over a link of its own. */
  hops: number;
  /** Whether its Voronoi cell touches this player's. */
  enclosing: boolean;
  /** Whether its cell reaches beyond the range that this peer follows. */
  boundary: boolean;
  leads: boolean;
  /** As far as this peer can tell. */
  cell: Point[];
}

/** The overlay as one peer sees it, for drawing and for tests. */
export interface WorldInfo {
  cell: Point[];
  /** The corners of this player's zone, in a world that has zones. */
  zone: Point[] | undefined;
  contacts: ContactInfo[];
  links: number;
  /** How many links it has had, whichever end dialled. */
  linksMade: number;
}

export interface World<A extends Scalars> extends Emitter<WorldEvents<A>> {
  /** How far this player senses now. In a crowd it may be less than was asked for. */
  readonly nimbus: number;
  /** The aggregator or manager that serves this peer, which may be itself. */
  readonly leader: PeerId | undefined;
  /** Call it as often as you like; the engine decides what is worth sending. */
  move(to: Point, avatar?: Partial<Values<A>>, options?: MoveOptions): void;
  /** Like `move`, but nobody takes the leap for speed. */
  teleport(to: Point, avatar?: Partial<Values<A>>): void;
  /** What is left out stays as it is. */
  setSenses(senses: { nimbus?: Ranges; aura?: Ranges }): void;
  /** The players that this one senses, at their dead-reckoned positions now. */
  neighbors(): Neighbor<A>[];
  /** Plain data for one peer, from end to end. By default it is reliable: it arrives once, and in order. */
  send(to: PeerId, name: string, data?: unknown, options?: { reliable?: boolean }): void;
  /** Plain data for all others in a circle, by default the nimbus. By default it is not reliable. */
  broadcast(name: string, data?: unknown, options?: { at?: Point; radius?: number; reliable?: boolean }): void;
  inspect(): WorldInfo;
  leave(): Promise<void>;
}
