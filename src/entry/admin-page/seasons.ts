// A ladder's seasons, its leaders, and the start of the next season.
import type { Admin } from '../social.js';
import { ask, button, form, Panel } from './controls.js';
import { dateOf, field, make, row, section, table } from './dom.js';

const LEADERS = 10;

export function showSeasons(admin: Admin): Node[] {
  let game = '';
  const panel: Panel = new Panel(async () => (game ? ladderOf(admin, game, panel) : []));
  const choose = form(
    [field("The game's name", 'game', { maxLength: 64, autocapitalize: 'none' })],
    'Show',
    (answers) => {
      game = answers('game');
      return panel.refresh();
    },
  );
  return [section('Seasons', choose, panel.root)];
}

async function ladderOf(admin: Admin, game: string, panel: Panel): Promise<Node[]> {
  const [seasons, leaders] = await Promise.all([
    admin.ladders.seasons({ game }),
    admin.ladders.page({ game, limit: LEADERS }),
  ]);
  const confirm = (): void =>
    ask(`End the season of ${game}, and start the next?`, [], 'Start', async () => {
      const { number } = await admin.startSeason({ game });
      return panel.refresh(`Season ${number} has begun.`);
    });
  return [
    table(seasons, 'This game has had no ranked match.', {
      Season: ({ number }) => number,
      Began: ({ startedAtMs }) => dateOf(startedAtMs),
      Ended: ({ endedAtMs }) => (endedAtMs === null ? 'Under way' : dateOf(endedAtMs)),
    }),
    row(button('Start a new season', confirm)),
    make('h3', {}, "This season's leaders"),
    table(leaders, 'Nobody has played yet.', {
      Rank: ({ rank }) => rank,
      Player: ({ name }) => name,
      Rating: ({ rating }) => rating,
      Record: ({ wins, losses, draws }) => `${wins} won, ${losses} lost, ${draws} drawn`,
    }),
  ];
}
