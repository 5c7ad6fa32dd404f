// Knockout tournaments: opening and entering one, its bracket, and playing a bout.
import type { Bout, Tournament } from 'playmesh/social';
import { button } from '../../shared/dom.js';
import { platformer } from '../game.js';
import type { Club } from './club.js';
import { playRanked } from './ladder.js';
import { field, heading, hint, identified, item, list, prompt, row } from './widgets.js';

const STATES: Record<Tournament['state'], string> = { open: 'Open', running: 'Under way', finished: 'Finished' };
const ROUNDS: Record<Bout['bracket'], string> = {
  winners: 'Round',
  losers: "Losers' round",
  final: 'Final',
  group: 'Round',
};

/** It outlasts the tab, so that a bout leads back to its bracket. */
let shown: string | undefined;

export function showTournaments(club: Club): Node[] {
  const { tournaments } = club.social;
  const create = prompt(club, field("A new tournament's name", { maxLength: 48 }), 'Create', async (name) => {
    shown = (await tournaments.create({ name, game: platformer.name, format: 'single-elimination' })).id;
    await tournaments.join({ tournament: shown });
  });
  create.hidden = true;
  const place = club.live(['tournament', 'bout', 'time'], async () => {
    const all = await tournaments.list({ game: platformer.name });
    const chosen = all.find(({ id }) => id === shown);
    create.hidden = chosen !== undefined || club.me.guest;
    if (chosen) return bracketOf(club, await tournaments.get({ tournament: chosen.id }));
    const items = all.map(({ id, name, state, size, capacity }) => {
      const view = button('View', () => show(club, id));
      return identified(item(name, `${STATES[state]} · ${size} of ${capacity}`, view), id);
    });
    return [list(items, 'There is no tournament. Any member can open one.')];
  });
  return [create, place];
}

function show(club: Club, tournament: string | undefined): void {
  shown = tournament;
  club.open();
}

function bracketOf(club: Club, { id: tournament, name, state, organizer, entrants, bouts }: Tournament): Node[] {
  const { tournaments } = club.social;
  const me = club.me.id;
  const action = (label: string, task: () => Promise<unknown>): HTMLElement =>
    button(label, () => club.attempt(task), 'primary');
  const nameOf = (player: string | null): string => entrants.find(({ id }) => id === player)?.name ?? '?';
  const actions: HTMLElement[] = [button('Back', () => show(club, undefined))];

  if (state === 'open') {
    const hasEntered = entrants.some(({ id }) => id === me);
    actions.push(
      action(hasEntered ? 'Withdraw' : 'Enter', () => tournaments[hasEntered ? 'leave' : 'join']({ tournament })),
    );
    if (organizer === me) actions.push(action('Start', () => tournaments.start({ tournament })));
    const items = entrants.map((entrant) => item(entrant.name, entrant.id === organizer ? 'Organizer' : ''));
    return [heading(name), row(...actions), list(items, 'Nobody has entered yet.')];
  }

  const dueAtMs = bouts.find((bout) => bout.dueAtMs !== null && bout.players.includes(me))?.dueAtMs;
  const play = (): Promise<void> => playRanked(club, name, () => tournaments.checkIn({ tournament }));
  if (dueAtMs) actions.push(action('Play your bout', play));
  const champion = entrants.find(({ rank }) => rank === 1);
  const news = dueAtMs ? `Show up by ${new Date(dueAtMs).toLocaleTimeString()}, or forfeit.` : STATES[state];
  const lineOf = ({ bracket, round, players, winner, state: stage }: Bout): HTMLElement =>
    item(players.map(nameOf).join(' v '), `${ROUNDS[bracket]} ${round} · ${winner ? `${nameOf(winner)} won` : stage}`);
  const lines = bouts.filter((bout) => bout.state !== 'bye').map(lineOf);
  return [heading(name), hint(champion ? `${champion.name} is the champion.` : news), row(...actions), list(lines)];
}
