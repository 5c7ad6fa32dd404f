// playmesh/world
export { joinWorld } from './join.js';
export { defineWorld } from './realm.js';
export type { Neighbor, Realm, World, WorldEvents, WorldInfo, WorldMessage, WorldOptions } from './types.js';
