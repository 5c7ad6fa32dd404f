// The words over the game: scores, the round and its clock, the countdown, results and the podium.
import { element, setText } from '../shared/dom.js';
import { FLAVORS } from './branding.js';
import type { PlatformerMatch } from './game.js';
import { CHASE_TICKS } from './rules/race.js';
import { RACE_TICKS, standings } from './rules/rounds.js';
import { levelOf, Phase, TICK_RATE } from './rules/schema.js';

const GO_TICKS = 40;
const NOTICE_MS = 6000;

export class Hud {
  readonly root: HTMLElement;
  readonly #match: PlatformerMatch;
  readonly #nameOf: (seat: number) => string;
  readonly #scores = element('ul', { className: 'scores', ariaLabel: 'Scores' });
  readonly #round = element('p', { className: 'round' });
  readonly #callout = element('p', { className: 'callout' });
  readonly #notice = element('p', { className: 'notice', role: 'status' });
  readonly #heading = element('h2', { ariaLive: 'polite' });
  readonly #table = element('ul', { className: 'seats' });
  readonly #rematch = element('button', { className: 'primary' });
  readonly #results = element('section', { className: 'card results' }, this.#heading, this.#table, this.#rematch);
  /** What the lists were last built from. */
  #shown = '';
  #noticeTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(match: PlatformerMatch, nameOf: (seat: number) => string) {
    this.#match = match;
    this.#nameOf = nameOf;
    this.#rematch.onclick = () => match.command('rematch');
    const corner = element('header', {}, this.#scores, this.#round);
    this.root = element('div', { className: 'hud' }, corner, this.#callout, this.#notice, this.#results);
    this.update();
  }

  notify(text: string): void {
    this.#notice.textContent = text;
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => this.#notice.replaceChildren(), NOTICE_MS);
  }

  update(): void {
    const { state } = this.#match;
    const { phase, round, levels, ticksLeft, jellies } = state;
    const seconds = Math.ceil(ticksLeft / TICK_RATE);
    const title = round < levels.length ? `${round + 1}/${levels.length}` : 'Tie-break';
    setText(this.#round, `${title} · ${levelOf(state).name}${phase === Phase.race ? ` · ${seconds} s` : ''}`);
    this.#round.classList.toggle('urgent', phase === Phase.race && ticksLeft <= CHASE_TICKS);
    const isGo = phase === Phase.race && ticksLeft > RACE_TICKS - GO_TICKS;
    setText(this.#callout, phase === Phase.countdown ? String(seconds) : isGo ? 'Go!' : '');

    const seats = [...jellies.ids()];
    const facts = [phase, seats, jellies.score, jellies.place, jellies.wantsRematch].join(' ');
    if (facts === this.#shown) return;
    this.#shown = facts;
    this.#scores.replaceChildren(...seats.map((seat) => this.#line(seat, '')));
    this.#results.hidden = phase !== Phase.results && phase !== Phase.podium;
    this.#rematch.hidden = phase !== Phase.podium;
    if (phase === Phase.results) this.#showResults(standings(state, seats));
    if (phase === Phase.podium) this.#showPodium(standings(state, seats));
  }

  #showResults(ranked: readonly number[]): void {
    const { place, roundScore } = this.#match.state.jellies;
    const first = ranked.find((seat) => place[seat] === 1);
    setText(this.#heading, first === undefined ? 'Time is up' : `${this.#nameOf(first)} got there first`);
    this.#table.replaceChildren(...ranked.map((seat) => this.#line(seat, `+${roundScore[seat]!}`)));
  }

  #showPodium(ranked: readonly number[]): void {
    const { state, seat: ownSeat } = this.#match;
    setText(this.#heading, state.winner === ownSeat ? 'You win!' : `${this.#nameOf(state.winner)} wins!`);
    const lines = ranked.map((seat) => {
      const { wins, wantsRematch } = state.jellies.row(seat);
      const remarks = [wins > 0 && `won ${wins}`, wantsRematch && 'ready'];
      return this.#line(seat, remarks.filter(Boolean).join(' · '));
    });
    this.#table.replaceChildren(...lines);
    this.#rematch.disabled = state.jellies.row(ownSeat).wantsRematch;
    setText(this.#rematch, this.#rematch.disabled ? 'Waiting for the others…' : 'Rematch (or jump)');
  }

  #line(seat: number, remark: string): HTMLElement {
    const score = String(this.#match.state.jellies.score[seat]);
    const parts = [element('span', {}, this.#nameOf(seat)), element('small', {}, remark), element('b', {}, score)];
    const line = element('li', { className: seat === this.#match.seat ? 'own' : '' }, ...parts);
    line.style.setProperty('--seat', FLAVORS[seat]!.color);
    return line;
  }
}
