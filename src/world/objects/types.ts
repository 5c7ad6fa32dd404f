// A world's objects as their users see them.
import type { Emitter } from '../../base/emitter.js';
import type { PlaymeshError } from '../../base/errors.js';
import type { Point, Scalars, Values } from '../../game/types.js';
import type { PeerId, PlayerId } from '../../peer/types.js';

/** It is immutable; a change gives a new one. Other players wrote it, so its data is untrusted. */
export interface WorldObject extends Readonly<Point> {
  readonly id: string;
  readonly kind: string;
  /** The coarse part: small, and there as soon as the object is. */
  readonly data: unknown;
  /** The fine part. Undefined until it has come, which is only when the object is near. */
  readonly detail: unknown;
  readonly version: number;
  readonly owner: PlayerId;
  readonly writer: PlayerId;
}

export interface NewObject {
  kind: string;
  at: Point;
  data?: unknown;
  detail?: unknown;
  /** Default 'anyone', which a behavior needs. */
  writers?: 'owner' | 'anyone';
  lifetimeMs?: number;
}

/** What is left out stays as it is. */
export interface ObjectChange {
  at?: Point;
  data?: unknown;
}

export interface Behavior {
  /** How long after each change, or each step without one, the next step is. At least 100. */
  readonly everyMs: number;
  /** Runs on the one peer whose Voronoi cell holds the object. `players` are those near it, nearest first. */
  step(
    object: WorldObject,
    context: { readonly players: readonly (Point & { id: PeerId })[]; readonly random: () => number },
  ): ObjectChange | 'remove' | undefined;
}

export interface ObjectsOptions<A extends Scalars = Scalars> {
  /** How far this player sees objects. All players should give the same. Default: its nimbus. */
  range?: number;
  /** Within this distance details are fetched. Default: half the range. */
  detailRange?: number;
  /** By kind. All players need the same. */
  behaviors?: Readonly<Record<string, Behavior>>;
  /** Whether another player has the objects open, if not all do. Nothing is left to one who has not. */
  hasObjects?: (avatar: Readonly<Values<A>>) => boolean;
}

export interface ObjectsEvents {
  /** These three are about the objects in range. */
  appear: WorldObject;
  change: WorldObject;
  vanish: { id: string };
  error: PlaymeshError;
}

export interface Objects extends Emitter<ObjectsEvents> {
  /** Those in range, nearest first. */
  list(): WorldObject[];
  /** Whether the object is in this player's cell, so that its behavior runs here. */
  runsHere(id: string): boolean;
  /** Resolves to false if the id is taken. */
  place(id: string, object: NewObject): Promise<boolean>;
  /** Compare and swap: `change` runs again if another came first, and declines with undefined. Resolves to whether it wrote. */
  update(id: string, change: (object: WorldObject) => ObjectChange | undefined): Promise<boolean>;
  /** These two resolve to whether the object was there. */
  setDetail(id: string, detail: unknown): Promise<boolean>;
  remove(id: string): Promise<boolean>;
  /** Leaves the world and the store open. */
  close(): void;
}
