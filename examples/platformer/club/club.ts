// The club's card: its tabs and notices, the parts that follow the hub's news, and the way into a match and back.
import { joinMatch, type MatchOptions } from 'playmesh/match';
import type { Account, Social, SocialEvents } from 'playmesh/social';
import { button, element } from '../../shared/dom.js';
import type { ClubHost } from '../../shared/example.js';
import { platformer, type PlatformerMatch } from '../game.js';
import type { input, state } from '../rules/schema.js';
import { wearsHat } from './hat.js';
import { replaceKeepingFocus, type Content } from './widgets.js';

/** Nothing announces a stranger's new lobby or tournament. */
const POLL_MS = 3000;

export type PlatformerHost = ClubHost<typeof input, typeof state>;
export type Terms = Omit<MatchOptions<typeof input>, 'input'>;
type Tabs = Readonly<Record<string, (club: Club) => Content[]>>;

export class Club {
  readonly social: Social;
  readonly host: PlatformerHost;
  me: Account;
  readonly #tabs: Tabs;
  readonly #status = element('p', { role: 'status' });
  readonly #alert = element('p', { role: 'alert' });
  #tab = '';
  /** Stops the live parts of the tab that is shown. */
  #showing = new AbortController();
  readonly #refreshes = new Set<() => void>();
  /** From the search for a match until the return from it. */
  #isAway = false;

  constructor(host: PlatformerHost, social: Social, me: Account, tabs: Tabs) {
    this.host = host;
    this.social = social;
    this.me = me;
    this.#tabs = tabs;
  }

  open(tab = this.#tab): void {
    this.#tab = tab;
    if (this.#isAway) return;
    this.#closeTab();
    const tabs = Object.keys(this.#tabs).map((title) => {
      const choose = (): void => {
        this.tell('');
        this.open(title);
      };
      return Object.assign(button(title, choose), { ariaCurrent: title === tab ? 'page' : null });
    });
    const nav = element('nav', { ariaLabel: 'Club' }, ...tabs);
    const page = element('section', { ariaLabel: tab }, ...this.#tabs[tab]!(this));
    const menu = element('a', { className: 'more', href: location.pathname }, 'Menu');
    this.host.show(element('div', { className: 'club' }, nav, this.#status, this.#alert, page, menu));
    nav.querySelector<HTMLElement>('[aria-current]')!.focus();
  }

  tell(text: string): void {
    this.#status.textContent = text;
    this.#alert.textContent = '';
  }

  complain(error: unknown): void {
    this.tell('');
    this.#alert.textContent = error instanceof Error ? error.message : String(error);
  }

  /** Shows what went wrong, or else brings the tab up to date. */
  attempt(task: () => Promise<unknown>): void {
    this.#alert.textContent = '';
    task().then(
      () => this.#refreshes.forEach((refresh) => refresh()),
      (error: unknown) => this.complain(error),
    );
  }

  async reloadAccount(): Promise<void> {
    const me = await this.social.accounts.me();
    // Only now, since signing up reloads twice at once, and drawing the tab again would lose what is typed there.
    const isAnother = me.id !== this.me.id || me.guest !== this.me.guest;
    this.me = me;
    if (isAnother) this.open();
  }

  /** A part of the tab that is drawn again after those events, and after every `attempt`. */
  live(causes: readonly (keyof SocialEvents | 'time')[], draw: () => Promise<Content[]>): HTMLElement {
    const root = element('div', { className: 'part', tabIndex: -1 });
    const { signal } = this.#showing;
    let latest = 0;
    const refresh = (): void => {
      const number = ++latest;
      draw().then(
        (contents) => number === latest && replaceKeepingFocus(root, contents),
        (error: unknown) => signal.aborted || this.complain(error),
      );
    };
    for (const cause of [...causes, 'reconnect' as const]) {
      const timer = cause === 'time' ? setInterval(refresh, POLL_MS) : undefined;
      signal.addEventListener('abort', cause === 'time' ? () => clearInterval(timer) : this.social.on(cause, refresh));
    }
    this.#refreshes.add(refresh);
    refresh();
    return root;
  }

  /** Waits for a match behind a "Cancel" button, plays it, and comes back. */
  async play(
    title: string,
    find: (show: (state: string) => void, signal: AbortSignal) => Terms | Promise<Terms>,
    until?: (match: PlatformerMatch) => Promise<unknown>,
  ): Promise<void> {
    if (this.#isAway) return;
    this.#isAway = true;
    this.#closeTab();
    this.tell('');
    const waiting = new AbortController();
    const { signal } = waiting;
    const state = element('p', { role: 'status' }, 'Connecting…');
    const cancel = button('Cancel', () => waiting.abort());
    this.host.show(element('h2', {}, title), state, cancel);
    cancel.focus();
    try {
      const { peer, input } = this.host;
      const profile = { name: this.me.name, hasHat: await wearsHat(this.social) };
      const terms = await find((text) => (state.textContent = text), signal);
      state.textContent = 'Waiting for everyone to arrive…';
      const match = await joinMatch(peer, platformer, { ...terms, input, profile, signal });
      await this.host.play(match, until?.(match));
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.#isAway = false;
      this.open();
    }
  }

  #closeTab(): void {
    this.#showing.abort();
    this.#showing = new AbortController();
    this.#refreshes.clear();
  }
}
