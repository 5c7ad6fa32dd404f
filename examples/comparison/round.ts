// Plays one round against a bot on a second peer, and measures what the netcode did.
import type { InputSource, Peer } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import { createBot } from '../platformer/bot/bot.js';
import type { PlatformerMatch } from '../platformer/game.js';
import type { input } from '../platformer/rules/schema.js';
import { joinAsBot } from '../shared/bots.js';
import { randomCode } from '../shared/codes.js';
import { sprint, type SprintSettings } from './game.js';
import { type Round, SETTINGS } from './plan.js';

export interface Measures {
  readonly ticks: number;
  /** In ticks, averaged over the round. */
  readonly inputDelay: number;
  readonly rollbacks: number;
  readonly recomputedTicks: number;
  readonly stalledTicks: number;
}

export interface Contest {
  readonly player: Peer;
  readonly bot: Peer;
  readonly input: InputSource<typeof input>;
  readonly seconds: number;
  readonly onStart: (match: PlatformerMatch) => void;
}

export async function playRound({ setting, level }: Round, contest: Contest): Promise<Measures> {
  const { player, bot, input, seconds, onStart } = contest;
  const settings: SprintSettings = { level, seconds };
  const options = { ...SETTINGS[setting].options, code: randomCode(16), peers: [player.id, bot.id], settings };
  const [match, botMatch] = await Promise.all([
    joinMatch(player, sprint, { ...options, input }),
    joinAsBot(bot, sprint, options, createBot()),
  ]);
  try {
    onStart(match);
    return await measure(match);
  } finally {
    await Promise.all([match.leave(), botMatch.leave()]);
  }
}

function measure(match: PlatformerMatch): Promise<Measures> {
  let [ticks, delaySum] = [0, 0];
  match.on('confirmed', () => {
    ticks++;
    delaySum += match.stats.inputDelay;
  });
  return new Promise((resolve, reject) => {
    match.on('error', reject);
    match.on('end', () => {
      const { rollbacks, recomputedTicks, stalledTicks } = match.stats;
      resolve({ ticks, inputDelay: delaySum / ticks, rollbacks, recomputedTicks, stalledTicks });
    });
  });
}
