// Watches a world, whose state is this player and those that it senses.
import type { Scalars } from '../../game/types.js';
import type { LiveWorld } from '../../world/world.js';
import { shortId } from '../format.js';
import { worldScales } from '../traffic/world.js';
import type { Subject } from './subject.js';

export function watchWorld(world: LiveWorld<Scalars>): Subject {
  const { peer, rules, self, ties } = world.overlay;
  return {
    peer,
    state: () => ({
      you: { x: self.x, y: self.y, avatar: self.avatar.values },
      nimbus: world.nimbus,
      leader: world.leader && shortId(world.leader),
      neighbors: Object.fromEntries(world.neighbors().map(({ id, ...neighbor }) => [shortId(id), neighbor])),
    }),
    scaleFor: worldScales(rules, ties.lane),
    channelOf: (lane) => (lane === ties.lane ? 'world' : lane.startsWith(ties.lane) ? 'world events' : undefined),
  };
}
