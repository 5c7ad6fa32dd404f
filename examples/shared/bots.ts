// Seats a bot, which is an input source like any other: beside the player on one device, or on a peer of its own.
import type { Fields, Game, InputSource, Peer, Scalars } from 'playmesh';
import { joinMatch, localMatch, type Match, type MatchOptions } from 'playmesh/match';
import type { BotInput } from './example.js';

/** The player has seat 0 and the bot seat 1. */
export function playAgainstBot<I extends Scalars, S extends Fields>(
  game: Game<I, S>,
  input: InputSource<I>,
  bot: BotInput<I, S>,
): Match<I, S> {
  let match: Match<I, S> | undefined = undefined;
  const botInput: InputSource<I> = (tick) =>
    match ? bot({ state: match.state, ticks: match.ticks, seat: 1 }, tick) : {};
  match = localMatch(game, { input: [input, botInput] });
  return match;
}

export async function joinAsBot<I extends Scalars, S extends Fields>(
  peer: Peer,
  game: Game<I, S>,
  options: Omit<MatchOptions<I>, 'input'>,
  bot: BotInput<I, S>,
): Promise<Match<I, S>> {
  let match: Match<I, S> | undefined = undefined;
  const input: InputSource<I> = (tick) => (match ? bot(match, tick) : {});
  match = await joinMatch(peer, game, { ...options, input, profile: { name: 'Bot' } });
  return match;
}
