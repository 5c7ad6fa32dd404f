// Players, the reports about them, and their bans.
import { DAY_MS } from '../../base/time.js';
import type { Admin, Person } from '../social.js';
import { ask, button, form, PAGE_LENGTH, Panel } from './controls.js';
import { choice, dateOf, field, make, noted, row, section, table } from './dom.js';
import { askToGrant } from './ledger.js';

const LENGTHS = { 1: 'A day', 7: 'A week', 30: '30 days', never: 'For good' };
/** A ban that ends later than this is for good. */
const CENTURY_MS = 36_500 * DAY_MS;

type Player = Awaited<ReturnType<Admin['players']>>[number];

export function showPlayers(admin: Admin): Node[] {
  return [section('Players', ...searchable(admin, false))];
}

export function showBans(admin: Admin): Node[] {
  return [section('Bans', ...searchable(admin, true))];
}

export function showReports(admin: Admin): Node[] {
  const review = async (report: string, upheld: boolean): Promise<unknown> => {
    await admin.review({ report, upheld });
    return panel.refresh(upheld ? 'The report is upheld.' : 'The report is dismissed.');
  };
  const panel: Panel = new Panel(async () => [
    table(await admin.reports({ limit: PAGE_LENGTH }), 'No report is waiting.', {
      About: ({ about }) => noted(about.name, about.id),
      From: ({ from }) => from?.name ?? 'The hub',
      What: ({ kind, note }) => noted(note || kind, note && kind),
      When: ({ atMs }) => dateOf(atMs),
      '': ({ id, about }) =>
        row(
          button('Uphold', () => review(id, true), `the report about ${about.name}`),
          button('Dismiss', () => review(id, false), `the report about ${about.name}`),
          banButton(admin, about, panel),
        ),
    }),
  ]);
  return [section('Reports', panel.root)];
}

function searchable(admin: Admin, banned: boolean): Node[] {
  let search = '';
  const panel: Panel = new Panel(async () => {
    const players = await admin.players({ search, banned, limit: PAGE_LENGTH });
    const list = table(players, search ? 'Nobody matches.' : banned ? 'Nobody is banned.' : 'Nobody has come yet.', {
      Player: ({ name, id }) => noted(name, id),
      Reputation: ({ reputation }) => reputation,
      Devices: ({ devices }) => devices.length,
      Joined: ({ createdAtMs }) => dateOf(createdAtMs),
      Standing: standingOf,
      '': (player) =>
        row(
          (banLeftMs(player) > 0 ? unbanButton : banButton)(admin, player, panel),
          button('Grant', () => askToGrant(admin, player), `goods to ${player.name}`),
        ),
    });
    const more = make('small', {}, `These are the newest ${PAGE_LENGTH}. Search for others.`);
    return players.length < PAGE_LENGTH ? [list] : [list, more];
  });
  const words = field('Name or id', 'search', { type: 'search', required: false, maxLength: 64 });
  const searching = form([words], 'Search', (answers) => {
    search = answers('search');
    return panel.refresh();
  });
  return [searching, panel.root];
}

function banLeftMs({ bannedUntilMs }: Player): number {
  return (bannedUntilMs ?? 0) - Date.now();
}

function standingOf(player: Player): Node | string {
  const leftMs = banLeftMs(player);
  if (leftMs <= 0) return player.guest ? 'Guest' : 'Member';
  const until = leftMs > CENTURY_MS ? 'for good' : `until ${dateOf(player.bannedUntilMs!)}`;
  return noted(`Banned ${until}`, player.banReason);
}

function banButton(admin: Admin, { id: account, name }: Person, panel: Panel): Node {
  const fields = (): Node[] => [
    field('Reason', 'reason', { required: false, maxLength: 200 }),
    choice('Length', 'days', LENGTHS),
  ];
  const confirm = (): void =>
    ask(`Ban ${name}?`, fields(), 'Ban', async (answers) => {
      const forMs = answers('days') === 'never' ? undefined : Number(answers('days')) * DAY_MS;
      await admin.ban({ account, reason: answers('reason'), forMs });
      return panel.refresh(`${name} is banned.`);
    });
  return button('Ban', confirm, name);
}

function unbanButton(admin: Admin, { id: account, name }: Person, panel: Panel): Node {
  return button('Unban', () => admin.unban({ account }).then(() => panel.refresh(`${name} may play again.`)), name);
}
