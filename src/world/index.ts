// playmesh/world
export { joinWorld } from './join.js';
export { openObjects } from './objects/objects.js';
export type {
  Behaviour,
  NewObject,
  ObjectChange,
  Objects,
  ObjectsEvents,
  ObjectsOptions,
  WorldObject,
} from './objects/types.js';
export { defineWorld } from './realm.js';
export type { Neighbor, Realm, World, WorldEvents, WorldInfo, WorldMessage, WorldOptions } from './types.js';
