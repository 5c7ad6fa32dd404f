// playmesh/match
import type { Fields, Game, Scalars } from '../game/types.js';
import { type LocalMatchOptions, startLocalMatch } from '../match/local.js';
import type { Match } from '../match/types.js';
import { portableEnv } from '../platform/browser/portable.js';

export { joinMatch, watchMatch } from '../match/join.js';
export type { JoinMatchOptions, Match, MatchEvents, MatchOptions, MatchStats } from '../match/types.js';
export { reproduceDesync } from '../sync/desync-report.js';
export { learnHabits } from '../sync/habits.js';
export type { CreatePredictor, Predictor } from '../sync/predictor.js';
export type { LocalMatchOptions };

/** A match with no hub and no other peer. It is running when this returns, and ticks by itself. */
export function localMatch<I extends Scalars, S extends Fields>(
  game: Game<I, S>,
  options: LocalMatchOptions<I>,
): Match<I, S> {
  return startLocalMatch(portableEnv, game, options);
}
