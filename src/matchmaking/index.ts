// playmesh/matchmaking
export { findMatch, findPlayers, inspectRing } from './find.js';
export { defineQueue } from './queue.js';
export type {
  FindMatchOptions,
  FindPlayersOptions,
  FoundMatch,
  Lineup,
  Progress,
  Queue,
  RingStatus,
  Seeker,
} from './types.js';
