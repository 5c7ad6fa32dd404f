// playmesh/match
export { joinMatch } from './join.js';
export type { Match, MatchEvents, MatchOptions, MatchStats } from './types.js';
