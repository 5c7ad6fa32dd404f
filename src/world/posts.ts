// Where leaders are needed. Aggregators and the managers of zones do the same work, and differ only in these answers.
import type { Point } from '../game/types.js';
import { type Circle, distance } from '../space/geometry.js';
import type { Tiling } from '../space/tilings.js';
import type { Known } from './contacts.js';
import { rounded } from './protocol.js';
import type { Self } from './self.js';
import type { View } from './view.js';

/** A nimbus that has had to shrink below this share is in a crowd. */
const CROWDED_REACH = 0.85;
/** So that a player on a border does not change leaders at every step, as a share of a post's radius. */
const STICKINESS = 0.08;

export interface Posts {
  /** Whether each post has exactly one leader, so that a full one is no reason to elect another. */
  readonly areExclusive: boolean;
  /** The post that this peer should hold if no leader serves it. Undefined if none is needed here. */
  vacancy(): Circle | undefined;
  /** The post that this peer should go on with, as it moves. Undefined if it should step down. */
  keep(post: Circle): Circle | undefined;
  /** Whether a player at this point belongs to the post. One that is a member already gets some leeway. */
  covers(post: Circle, point: Point, isMember: boolean): boolean;
  /** Whether a contact stands for the same vacancy. */
  competes(contact: Known, vacancy: Circle): boolean;
}

/** An aggregator serves up to a nimbus around itself, wherever more players are in range than each can follow. */
export function crowdPosts(self: Self, view: View, maxLinks: number): Posts {
  const here = (): Circle => ({ ...rounded(self), radius: self.nimbus });
  return {
    areExclusive: false,
    vacancy: () => (view.reach < CROWDED_REACH * self.nimbus && view.sensedCount > maxLinks ? here() : undefined),
    keep(post) {
      if (view.sensedCount < maxLinks) return undefined;
      return distance(self, post) > post.radius / 4 || post.radius !== self.nimbus ? here() : post;
    },
    covers: (post, point, isMember) => distance(post, point) <= post.radius * (isMember ? 1 + STICKINESS : 1),
    competes: (contact) => contact.distance <= view.reach,
  };
}

export function zonePosts(self: Self, tiling: Tiling): Posts {
  const zoneAt = (point: Point): Circle => ({ ...rounded(tiling.centreOf(point)), radius: Math.fround(tiling.radius) });
  const covers = (post: Circle, point: Point, isMember: boolean): boolean => {
    const inwards = isMember ? Math.min(1, (STICKINESS * post.radius) / distance(post, point)) : 0;
    const nudged = { x: point.x + inwards * (post.x - point.x), y: point.y + inwards * (post.y - point.y) };
    return distance(zoneAt(nudged), post) === 0 && post.radius === Math.fround(tiling.radius);
  };
  return {
    areExclusive: true,
    vacancy: () => zoneAt(self),
    keep: (post) => (covers(post, self, true) ? post : undefined),
    covers,
    competes: (contact, vacancy) => covers(vacancy, contact, false),
  };
}
