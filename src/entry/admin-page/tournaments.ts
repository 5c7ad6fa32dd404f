// Tournaments: opening and starting them, their brackets, and deciding a bout.
import { MINUTE_MS } from '../../base/time.js';
import type { Admin, Bout, Tournament } from '../social.js';
import { ask, button, form, PAGE_LENGTH, Panel } from './controls.js';
import { choice, field, make, noted, row, section, table } from './dom.js';

const FORMATS: Record<Tournament['format'], string> = {
  'single-elimination': 'Single elimination',
  'double-elimination': 'Double elimination',
  'round-robin': 'Round robin',
};
const BRACKETS: Record<Bout['bracket'], string> = {
  winners: 'Main bracket',
  losers: "Losers' bracket",
  final: 'Final',
  group: 'Rounds',
};

export function showTournaments(admin: Admin): Node[] {
  let shown: string | undefined;
  const show = (tournament: string | undefined): Promise<unknown> => {
    shown = tournament;
    return panel.refresh();
  };
  const panel: Panel = new Panel(async () => {
    if (shown === undefined) return [await listOf(admin, show)];
    const tournament = await admin.tournaments.get({ tournament: shown }).catch((error: unknown) => {
      // Its organizer may have removed it. The next press then shows the list.
      shown = undefined;
      throw error;
    });
    return detailsOf(admin, tournament, show);
  });
  const fields = [
    field('Name', 'name', { maxLength: 48 }),
    field("The game's name", 'game', { maxLength: 64, autocapitalize: 'none' }),
    choice('Format', 'format', FORMATS),
    field('Places', 'capacity', { type: 'number', min: '2', max: '128', value: '16' }),
    field('Minutes to show up', 'minutes', { type: 'number', min: '1', value: '5' }),
  ];
  const create = form(fields, 'Create', async (answers) => {
    const { id } = await admin.createTournament({
      name: answers('name'),
      game: answers('game'),
      format: answers('format') as Tournament['format'],
      capacity: Number(answers('capacity')),
      noShowMs: Number(answers('minutes')) * MINUTE_MS,
    });
    await show(id);
    return 'The tournament is open.';
  });
  return [section('Tournaments', panel.root), section('Open a tournament', create)];
}

/** Shows that tournament afresh, or else the list. */
type Show = (tournament: string | undefined) => Promise<unknown>;

async function listOf(admin: Admin, show: Show): Promise<Node> {
  return table(await admin.tournaments.list({ limit: PAGE_LENGTH }), 'There are none yet.', {
    Name: ({ name, game }) => noted(name, game),
    Format: ({ format }) => FORMATS[format],
    State: ({ state }) => state,
    Players: ({ size, capacity }) => `${size} of ${capacity}`,
    '': ({ id, name }) => button('Open', () => show(id), name),
  });
}

function detailsOf(admin: Admin, tournament: Tournament, show: Show): Node[] {
  const { id, name, game, format, state, entrants, bouts } = tournament;
  const remove = (): void =>
    ask(`Remove ${name}?`, [], 'Remove', () => admin.cancelTournament({ tournament: id }).then(() => show(undefined)));
  const start = button('Start', () => admin.startTournament({ tournament: id }).then(() => show(id)));
  const brackets = Object.entries(BRACKETS).flatMap(([bracket, title]) => {
    const own = bouts.filter((bout) => bout.bracket === bracket);
    const rounds = [...new Set(own.map(({ round }) => round))].map((number) =>
      make(
        'div',
        {},
        ...own.filter(({ round }) => round === number).map((bout) => boutOf(admin, tournament, bout, show)),
      ),
    );
    const columns = make('div', { className: 'rounds', role: 'group', ariaLabel: title, tabIndex: 0 }, ...rounds);
    return own.length > 0 ? [make('h3', {}, title), columns] : [];
  });
  return [
    noted(make('b', {}, name), `${game} · ${FORMATS[format]} · ${state}`),
    row(
      button('All tournaments', () => show(undefined)),
      button('Refresh', () => show(id)),
      ...(state === 'open' ? [start] : []),
      button('Remove', remove),
    ),
    ...brackets,
    table(
      entrants.toSorted((a, b) => (a.rank ?? 0) - (b.rank ?? 0)),
      'Nobody has entered.',
      { Entrant: (entrant) => entrant.name, ...(state === 'finished' && { Rank: ({ rank }) => rank ?? '' }) },
    ),
  ];
}

function boutOf(admin: Admin, { id: tournament, entrants }: Tournament, bout: Bout, show: Show): Node {
  const { number, round, state, players, winner } = bout;
  const nameOf = (player: string | null): string => entrants.find(({ id }) => id === player)?.name ?? '—';
  const lines = players.map((player) =>
    player !== null && player === winner ? make('b', {}, `${nameOf(player)} ✓`) : make('span', {}, nameOf(player)),
  );
  const card = make('div', { className: 'bout' }, make('small', {}, `Round ${round} · ${state}`), ...lines);
  const title = players.map(nameOf).join(' against ');
  const decide = (): void => {
    const names = Object.fromEntries(players.map((player) => [player!, nameOf(player)]));
    ask(title, [choice('Winner', 'winner', names)], 'Decide', async (answers) => {
      await admin.decideBout({ tournament, bout: number, winner: answers('winner') });
      await show(tournament);
    });
  };
  if (state === 'ready') card.append(button('Decide', decide, title));
  return card;
}
