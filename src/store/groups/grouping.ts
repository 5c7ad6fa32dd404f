// How players are divided into groups, and which group an object belongs to.
import { hashText, mix } from '../../base/hash.js';
import type { Point } from '../../game/types.js';
import { squaredDistance } from '../../overlay/boards.js';
import type { Site } from './protocol.js';

export interface Grouping {
  /** The point that stands for a group. Players and objects go to the group with the nearest. */
  centreOf(points: readonly Point[]): Point;
  /** The indices of each of two parts, neither of them empty. */
  split(points: readonly Point[]): number[][];
}

/** A player changes group only for a centre whose squared distance is below this share of its own group's. */
export const WORTH_MOVING = 0.8;
/** Objects move when a centre does, so it stays until it is off by this share of the squared spread. */
export const WORTH_RECENTRING = 0.1;

/** Groups that stand on one point share its objects by key. */
export function nearestSite(sites: readonly Site[], { key, at }: { key: string; at: Point }): Site | undefined {
  const lotOf = ({ group }: Site): number => mix(mix(hashText(0, key), group), group);
  let nearest: Site | undefined;
  for (const site of sites) {
    const gain = nearest ? squaredDistance(nearest.centre, at) - squaredDistance(site.centre, at) : 1;
    if (gain > 0 || (gain === 0 && lotOf(site) < lotOf(nearest!))) nearest = site;
  }
  return nearest;
}
