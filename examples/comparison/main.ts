// The page of the blind comparison. It has no devtools, whose figures would give the setting away.
import { connect } from 'playmesh';
import type { PlatformerSession } from '../platformer/game.js';
import { createPresentation } from '../platformer/presentation.js';
import { Phase, TICK_RATE } from '../platformer/rules/schema.js';
import { element, link } from '../shared/dom.js';
import { Page } from '../shared/page.js';
import { soloControls } from '../shared/runner-controls.js';
import { Screens } from '../shared/screens.js';
import { Session } from '../shared/session.js';
import { askForChoices, askForRating, reveal } from './cards.js';
import { planRounds } from './plan.js';
import type { Result } from './results.js';
import { playRound } from './round.js';

const race = createPresentation(document.querySelector('canvas')!);
const screens = new Screens('Blind comparison');
const input = soloControls();
let roundName = '';

const page = new Page({
  ...race,
  present(session: PlatformerSession) {
    const presenter = race.present(session);
    const { state } = session.match;
    const clock = (): string => (state.phase === Phase.race ? ` · ${Math.ceil(state.ticksLeft / TICK_RATE)} s` : '');
    return {
      ...presenter,
      describe: () => ({ ...presenter.describe(), status: roundName + clock(), results: undefined }),
    };
  },
});

async function compare(): Promise<Result[]> {
  const { blocks, seconds, addedRttMs } = await askForChoices(screens);
  screens.show(element('p', { role: 'status' }, 'Connecting…'));
  const [player, bot] = await Promise.all([connect(), connect()]);
  try {
    player.impair({ rttMs: addedRttMs });
    const rounds = planRounds(blocks, Math.random);
    const results: Result[] = [];
    for (const [index, round] of rounds.entries()) {
      roundName = `Round ${index + 1}/${rounds.length}`;
      screens.show(element('p', { role: 'status' }, `${roundName}…`));
      const measures = await playRound(round, {
        player,
        bot,
        input,
        seconds,
        onStart(match) {
          screens.hide();
          page.show(new Session(match), [link('Leave', location.pathname)]);
        },
      });
      page.clear();
      results.push({
        ...round,
        ...measures,
        addedRttMs,
        rating: await askForRating(screens, index + 1, rounds.length),
      });
    }
    return results;
  } finally {
    page.clear();
    await Promise.all([player.close(), bot.close()]);
  }
}

compare().then(
  (results) => reveal(screens, results),
  (error: unknown) => screens.showError(error),
);
