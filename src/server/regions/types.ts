// A partitioned world as its users see it.
import type { Fields, Scalars, Values } from '../../game/types.js';
import type { HostRoomOptions } from '../../room/types.js';

/** Which server computes which row. All other fields, and every spawn, are each region's own. */
export interface Partition<S extends Fields = Fields> {
  /** A player goes wherever their first own row in these tables goes. */
  readonly tables: readonly string[];
  /** Regions count from 0. `current` is the one that has the row now, so that a border can be made sticky. */
  regionOf(state: Values<S>, field: keyof S, id: number, current: number): number;
  /** Whether the players of another region are shown this row. By default they are not. */
  visibleIn?(state: Values<S>, field: keyof S, id: number, region: number): boolean;
  /** With true, `step` has those rows in its tables too. What it does to them is undone. */
  readonly stepsGhosts?: boolean;
}

export interface HostRegionOptions<S extends Fields> extends Omit<
  HostRoomOptions<Scalars>,
  'input' | 'profile' | 'standby'
> {
  /** This server's, from 0. The rules are those that region 0 was given. */
  region: number;
  regions: number;
  partition: Partition<S>;
  /** A secret that the world's servers share, so that no other peer can pose as one. The hub's, if it has one. */
  serverKey: string;
}

export interface GridOptions {
  /** They need the columns `x` and `y`. */
  tables: readonly string[];
  width: number;
  height: number;
  /** Regions are numbered along each row, from the top left. */
  columns: number;
  rows: number;
  /** How far across a border players see. */
  margin: number;
}
