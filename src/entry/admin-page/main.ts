// The admin page: it asks for the token, and then shows the section that the address names.
import { PlaymeshError } from '../../base/errors.js';
import { HUB_SOCKET_PATH } from '../../wire/hub-protocol.js';
import { type Admin, openAdmin } from '../social.js';
import { Charts } from './charts.js';
import { button, complain, form, tell } from './controls.js';
import { field, make, section } from './dom.js';
import { showKeys } from './keys.js';
import { showLedger } from './ledger.js';
import { showBans, showPlayers, showReports } from './players.js';
import { showSeasons } from './seasons.js';
import { showTournaments } from './tournaments.js';

const hub = location.origin + location.pathname.replace(new RegExp(`(${HUB_SOCKET_PATH}/)?admin[^/]*/?$`), '');
const slot = `playmesh admin ${hub}`;
const [nav, main] = [document.querySelector('nav')!, document.querySelector('main')!];
let showSection: (() => void) | undefined;

/** Where storage is forbidden, the token lasts as long as the page. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

/** Out of the address, so that it is neither bookmarked nor read over a shoulder. */
function takeLinkedToken(): string | undefined {
  const token = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')).get('token');
  if (token !== null) history.replaceState(null, '', location.pathname);
  return token ?? undefined;
}

function askForToken(): void {
  const hint = make('p', {}, 'A hub makes its token when it first starts, unless it is given one.');
  const token = field('Admin token', 'token', { type: 'password' });
  main.replaceChildren(
    section(
      'Sign in',
      hint,
      form([token], 'Sign in', (answers) => signIn(answers('token'))),
    ),
  );
  main.querySelector('input')!.focus();
}

async function signIn(token: string): Promise<void> {
  const admin = openAdmin(hub, token);
  await admin.stats().catch((error: unknown) => {
    const isWrong = error instanceof PlaymeshError && error.code === 'bad-token';
    throw isWrong ? new Error("That is not this hub's admin token.") : error;
  });
  withStorage((storage) => storage.setItem(slot, token));
  if (showSection) location.reload();
  else openSections(admin);
}

function signOut(): void {
  withStorage((storage) => storage.removeItem(slot));
  location.reload();
}

function openSections(admin: Admin): void {
  const charts = new Charts(admin);
  const sections: Record<string, (admin: Admin) => Node[]> = {
    Live: () => [charts.root],
    Players: showPlayers,
    Reports: showReports,
    Bans: showBans,
    Tournaments: showTournaments,
    Ledger: showLedger,
    Keys: showKeys,
    Seasons: showSeasons,
  };
  const links = Object.keys(sections).map((title) => make('a', { href: `#${title.toLowerCase()}` }, title));
  nav.replaceChildren(...links, button('Sign out', signOut));
  showSection = () => {
    const current = links.find(({ hash }) => hash === location.hash) ?? links[0]!;
    for (const link of links) link.ariaCurrent = link === current ? 'page' : null;
    tell('');
    main.replaceChildren(...sections[current.text]!(admin));
  };
  showSection();
}

function start(token: string | null | undefined): void {
  if (!token) return askForToken();
  signIn(token).catch((error: unknown) => {
    askForToken();
    complain(error);
  });
}

addEventListener('hashchange', () => {
  const token = takeLinkedToken();
  if (token === undefined) showSection?.();
  else start(token);
});
start(takeLinkedToken() ?? withStorage((storage) => storage.getItem(slot)));
