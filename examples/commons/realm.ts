// The commons as a world: its size, what players see of each other, their senses, and how their movement is predicted.
import { t } from 'playmesh';
import { loadModel } from 'playmesh/motion';
import { defineWorld, type Neighbor, type World } from 'playmesh/world';
import { FLAVORS } from '../shared/flavors.js';
import motion from './motion.json' with { type: 'json' };
import { SIZE } from './rules/map.js';

/** In metres. A cloak hides a player from sight, but not from hearing. */
export const NIMBUS = { sight: 30, hearing: 7 };

const avatar = {
  flavor: t.int(0, FLAVORS.length - 1),
  heading: t.angle(8),
  kart: t.int(0, 1),
  /** Whether it has the store open. Bots have not. */
  builder: t.int(0, 1),
};

export const commons = defineWorld({
  name: 'commons',
  width: SIZE,
  height: SIZE,
  avatar,
  senses: Object.keys(NIMBUS),
  motion: { model: loadModel(motion), tolerance: 0.4 },
});

/** In a park, building on is better than waiting for those who were here last. */
export const STORE = { name: 'commons', whenEmpty: 'trust' } as const;

export type Commons = World<typeof avatar>;
export type Passerby = Neighbor<typeof avatar>;
