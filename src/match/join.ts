// `joinMatch`: from a code to a running match.
import { onAbort } from '../base/abort.js';
import type { PlaymeshError } from '../base/errors.js';
import { defineGame } from '../game/define.js';
import type { Fields, Game, Scalars } from '../game/types.js';
import { coreOf } from '../peer/peer.js';
import type { Peer } from '../peer/types.js';
import { closedWhileJoining, gather } from './gather.js';
import { RunningMatch } from './match.js';
import type { Match, MatchOptions } from './types.js';

/** Resolves when this player is in play. The match then ticks by itself. */
export async function joinMatch<I extends Scalars, S extends Fields>(
  peer: Peer,
  game: Game<I, S>,
  options: MatchOptions<I>,
): Promise<Match<I, S>> {
  const core = coreOf(peer);
  core.assertOpen();
  const gathering = await gather(core, defineGame(game), options);
  const cleanUps: (() => void)[] = [];
  let match: RunningMatch | undefined;
  try {
    core.assertOpen();
    await new Promise<void>((resolve, reject: (error: PlaymeshError) => void) => {
      cleanUps.push(core.beforeClose(() => reject(closedWhileJoining())));
      match = new RunningMatch(core, game, gathering, options);
      cleanUps.push(onAbort(options.signal, 'Joining', reject));
      void match.started.then(resolve);
    });
    return match as unknown as Match<I, S>;
  } catch (error) {
    if (match) void match.leave();
    else gathering.release(false);
    throw error;
  } finally {
    for (const cleanUp of cleanUps) cleanUp();
  }
}
