// The words over a game: scores, its clock, the countdown, notices and results. The game says what they are.
import { button, element, setText } from './dom.js';
import { FLAVORS } from './flavors.js';

const NOTICE_MS = 5000;

export interface Line {
  /** Gives the line its colour. */
  readonly seat: number;
  readonly name: string;
  readonly score: number;
  readonly remark?: string;
  readonly isOwn: boolean;
  readonly isAway: boolean;
}

export interface Results {
  readonly heading: string;
  readonly lines: readonly Line[];
  /** Without it there is no button. */
  readonly rematch?: { readonly label: string; readonly hasAsked: boolean } | undefined;
}

export interface HudView {
  readonly scores: readonly Line[];
  readonly status: string;
  readonly isUrgent: boolean;
  readonly callout: string;
  readonly results: Results | undefined;
}

/** For a line of the results. */
export function recordOf({ wins, wantsRematch }: { wins: number; wantsRematch: boolean }): string {
  return [wins > 0 && `won ${wins}`, wantsRematch && 'ready'].filter(Boolean).join(' · ');
}

export function clockOf(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

export class Hud {
  readonly root: HTMLElement;
  readonly #scores = element('ul', { className: 'scores', ariaLabel: 'Scores' });
  readonly #status = element('p', { className: 'round' });
  readonly #callout = element('p', { className: 'callout' });
  readonly #notice = element('p', { className: 'notice', role: 'status' });
  readonly #heading = element('h2', { ariaLive: 'polite' });
  readonly #table = element('ul', { className: 'seats' });
  readonly #rematch: HTMLButtonElement;
  readonly #results: HTMLElement;
  /** What the lists were last built from. */
  #shown = '';
  #noticeTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(askForRematch = (): void => undefined) {
    this.#rematch = button('', askForRematch, 'primary');
    const results = [this.#heading, this.#table, this.#rematch];
    this.#results = element('section', { className: 'card results', hidden: true }, ...results);
    const corner = element('header', {}, this.#scores, this.#status);
    this.root = element('div', { className: 'hud' }, corner, this.#callout, this.#notice, this.#results);
  }

  notify(text: string): void {
    this.#notice.textContent = text;
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => this.#notice.replaceChildren(), NOTICE_MS);
  }

  /** Call it on every frame. */
  update({ scores, status, isUrgent, callout, results }: HudView): void {
    setText(this.#status, status);
    this.#status.classList.toggle('urgent', isUrgent);
    setText(this.#callout, callout);

    const facts = JSON.stringify([scores, results]);
    if (facts === this.#shown) return;
    this.#shown = facts;
    this.#scores.replaceChildren(...scores.map(listItem));
    this.#results.hidden = results === undefined;
    if (results === undefined) return;
    const { heading, lines, rematch } = results;
    setText(this.#heading, heading);
    this.#table.replaceChildren(...lines.map(listItem));
    this.#rematch.hidden = rematch === undefined;
    this.#rematch.disabled = rematch?.hasAsked ?? false;
    if (rematch) setText(this.#rematch, rematch.hasAsked ? 'Waiting for the others…' : rematch.label);
  }
}

function listItem({ seat, name, score, remark = '', isOwn, isAway }: Line): HTMLElement {
  const parts = [element('span', {}, name), element('small', {}, isAway ? 'away' : remark)];
  const item = element('li', {}, ...parts, element('b', {}, String(score)));
  item.classList.toggle('own', isOwn);
  item.classList.toggle('away', isAway);
  item.style.setProperty('--seat', FLAVORS[seat]!.color);
  return item;
}
