// playmesh/world
export { joinWorld } from './join.js';
export { openObjects } from './objects/objects.js';
export type {
  Behavior,
  NewObject,
  ObjectChange,
  Objects,
  ObjectsEvents,
  ObjectsOptions,
  WorldObject,
} from './objects/types.js';
export { defineWorld } from './realm.js';
export type { JoinWorldOptions, Neighbor, Realm, World, WorldEvents, WorldInfo, WorldMessage } from './types.js';
