// The button, the panel and its tabs, in a shadow root, and the rule for whose the keys are: the panel's while it has the
// focus, and otherwise the game's.
import { STYLE } from './style.js';
import type { View } from './views/view.js';
import { button, element, setText } from './widgets/dom.js';

const REFRESH_MS = { unfolded: 200, folded: 1000 };
/** Releases do get through, so that nothing that the game saw go down stays down. */
const KEPT_FROM_GAME = [
  'keydown',
  'keypress',
  'pointerdown',
  'mousedown',
  'touchstart',
  'click',
  'contextmenu',
  'wheel',
];

export interface Summary {
  readonly text: string;
  readonly warning: string;
}

export class Shell {
  readonly #host = document.createElement('playmesh-devtools');
  readonly #shadow = this.#host.attachShadow({ mode: 'open' });
  readonly #summary = element('span');
  readonly #warning = element('span', { className: 'warning' });
  readonly #launcher = element(
    'button',
    { className: 'launcher' },
    element('b', {}, 'Devtools'),
    this.#summary,
    this.#warning,
  );
  readonly #body = element('div', { id: 'body', role: 'tabpanel', tabIndex: 0 });
  readonly #panel: HTMLElement;
  readonly #tabs: HTMLButtonElement[];
  readonly #views: readonly View[];
  readonly #summarize: () => Summary;
  readonly #closing = new AbortController();
  #chosen = 0;
  #shown: View | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(views: readonly View[], key: string | false, summarize: () => Summary) {
    this.#views = views;
    this.#summarize = summarize;
    this.#tabs = views.map(({ title }, place) =>
      element('button', { id: `tab-${place}`, role: 'tab', onclick: () => this.#choose(place) }, title),
    );
    for (const tab of this.#tabs) tab.setAttribute('aria-controls', 'body');
    const tabList = element(
      'div',
      { role: 'tablist', onkeydown: (event) => this.#moveAmongTabs(event) },
      ...this.#tabs,
    );
    const fold = Object.assign(
      button('×', () => {
        this.#fold();
        this.#launcher.focus();
      }),
      { ariaLabel: 'Fold the devtools', className: 'fold' },
    );
    this.#panel = element(
      'section',
      { className: 'panel', ariaLabel: 'Devtools' },
      element('header', {}, tabList, fold),
      this.#body,
      element('footer', {}, 'The keys are here now. Esc gives them back to the game.'),
    );
    this.#panel.part.add('panel');
    this.#launcher.part.add('button');
    this.#launcher.onclick = () => this.#unfoldAndFocus();
    if (key) this.#launcher.title = `Key: ${key}`;

    // Unlike a style element, a constructed sheet is allowed by a strict content security policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    this.#shadow.adoptedStyleSheets = [sheet];
    this.#shadow.append(this.#launcher);
    this.#listen(key);
    document.body.append(this.#host);
    this.#refresh();
  }

  unfold(): void {
    this.#launcher.replaceWith(this.#panel);
    this.#choose(this.#chosen);
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#closing.abort();
    this.#show(undefined);
    for (const view of this.#views) view.close?.();
    this.#host.remove();
  }

  #unfoldAndFocus(): void {
    this.unfold();
    this.#tabs[this.#chosen]!.focus();
  }

  #fold(): void {
    this.#panel.replaceWith(this.#launcher);
    this.#show(undefined);
    this.#refresh();
  }

  #choose(chosen: number): void {
    this.#chosen = chosen;
    this.#tabs.forEach((tab, place) => {
      tab.ariaSelected = String(place === chosen);
      tab.tabIndex = place === chosen ? 0 : -1;
    });
    this.#body.setAttribute('aria-labelledby', `tab-${chosen}`);
    this.#show(this.#views[chosen]);
    this.#refresh();
  }

  #show(view: View | undefined): void {
    if (view === this.#shown) return;
    this.#shown?.setShown?.(false);
    this.#shown = view;
    this.#body.replaceChildren(view?.root ?? '');
    view?.setShown?.(true);
  }

  #refresh(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#refresh(), this.#shown ? REFRESH_MS.unfolded : REFRESH_MS.folded);
    if (this.#shown) return this.#shown.refresh();
    const { text, warning } = this.#summarize();
    setText(this.#summary, text);
    setText(this.#warning, warning);
  }

  #moveAmongTabs(event: KeyboardEvent): void {
    const { length } = this.#tabs;
    const moves: Record<string, number> = {
      ArrowLeft: this.#chosen - 1,
      ArrowRight: this.#chosen + 1,
      Home: 0,
      End: -1,
    };
    const place = moves[event.key];
    if (place === undefined) return;
    event.preventDefault();
    this.#choose((place + length) % length);
    this.#tabs[this.#chosen]!.focus();
  }

  #listen(key: string | false): void {
    const { signal } = this.#closing;
    let gameFocus: HTMLElement | undefined;
    const giveKeysBack = (): void => {
      (this.#shadow.activeElement as HTMLElement | null)?.blur();
      gameFocus?.focus({ preventScroll: true });
    };
    // A game may listen on its canvas. One of its buttons is not returned to, since the next jump would press it.
    this.#host.addEventListener('focusin', ({ relatedTarget: from }) => {
      if (from instanceof HTMLElement && !from.matches('a, button, input, select, summary, textarea')) gameFocus = from;
    });
    const toggleOn = (event: KeyboardEvent): void => {
      if (event.code !== key || event.repeat || event.ctrlKey || event.metaKey || event.altKey || isTyping(event))
        return;
      event.preventDefault();
      if (!this.#shown) return this.#unfoldAndFocus();
      if (this.#shadow.activeElement) giveKeysBack();
      this.#fold();
    };
    addEventListener('keydown', toggleOn, { signal, capture: true });
    this.#host.addEventListener('keydown', (event) => event.key === 'Escape' && giveKeysBack());
    // Whoever moves a slider with the mouse wants to play on and feel it. These two are worked further by key.
    this.#host.addEventListener('click', (event) => {
      if (event.detail > 0 && !this.#shadow.activeElement?.matches('select, .scrubber')) giveKeysBack();
    });
    for (const type of KEPT_FROM_GAME)
      this.#host.addEventListener(type, (event) => event.stopPropagation(), { passive: true });
  }
}

function isTyping(event: Event): boolean {
  const [target] = event.composedPath();
  return (
    target instanceof HTMLElement && (target.isContentEditable || target.matches('input:not([type=range]), textarea'))
  );
}
