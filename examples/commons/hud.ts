// What lies over the map: the counts, the news, the chat, the switches, and the key to the mesh view.
import type { Peer } from 'playmesh';
import { isForGame } from '../shared/controls.js';
import { button, element, link, setText } from '../shared/dom.js';
import type { Resident } from './resident.js';
import { PLAZA } from './rules/map.js';
import { placeWithin } from './rules/wanderer.js';
import { type Line, MAX_LINE_LENGTH } from './talk.js';
import type { Things } from './things.js';

const SHOWN_LINES = 5;
const LINE_LASTS_MS = 15_000;
const NEWS_LASTS_MS = 3000;
const LEGEND = {
  cell: 'Voronoi cells',
  enclosing: 'Link to an enclosing neighbour',
  linked: 'Other link',
  forwarded: 'Heard through another peer',
  predicted: 'Predicted path',
  actual: 'True positions, as they arrive',
};

interface Switch {
  readonly label: string;
  readonly key: string;
  isOn(): boolean;
  set(isOn: boolean): void;
}

export class Hud {
  showsMesh = false;
  /** Undefined until the store is open. */
  things: Things | undefined;
  readonly #peer: Peer;
  readonly #resident: Resident;
  readonly #closing = new AbortController();
  readonly #counts = element('p', { className: 'counts' });
  readonly #news = element('p', { className: 'tidings', role: 'status' });
  readonly #build = this.#keyButton('Block', 'B', () => void this.things?.build());
  readonly #log = element('ul', { role: 'log', ariaLabel: 'Nearby chat' });
  readonly #items = new Map<Line, HTMLElement>();
  readonly #legend = element('ul', { className: 'legend', hidden: true });
  readonly #root: HTMLElement;
  #newsEndsMs = 0;

  constructor(peer: Peer, resident: Resident) {
    this.#peer = peer;
    this.#resident = resident;
    const { body } = resident;
    const switches: Switch[] = [
      { label: 'Kart', key: 'K', isOn: () => body.isDriving, set: (isOn) => (body.isDriving = isOn) },
      { label: 'Cloak', key: 'C', isOn: () => resident.isCloaked, set: (isOn) => (resident.isCloaked = isOn) },
      { label: 'Mesh', key: 'M', isOn: () => this.showsMesh, set: (isOn) => (this.showsMesh = isOn) },
    ];
    const home = button('To the plaza', () => resident.teleport(placeWithin(PLAZA.radius, Math.random)));
    this.#legend.append(...Object.entries(LEGEND).map(([className, text]) => element('li', { className }, text)));
    this.#root = element(
      'div',
      {},
      this.#counts,
      this.#legend,
      this.#news,
      element('nav', { className: 'tools' }, home, link('Leave', location.pathname)),
      element('div', { className: 'chat' }, this.#log, this.#chatForm()),
      element('div', { className: 'switches' }, this.#build, ...switches.map((each) => this.#switchButton(each))),
    );
    document.body.append(this.#root);
  }

  tell(news: string): void {
    setText(this.#news, news);
    this.#newsEndsMs = performance.now() + NEWS_LASTS_MS;
  }

  update(sensed: number): void {
    const links = this.#peer.links().length;
    setText(
      this.#counts,
      `${sensed} nearby · ${links} link${links === 1 ? '' : 's'} · ${this.things?.gold ?? 0}\u00a0gold`,
    );
    if (performance.now() > this.#newsEndsMs) setText(this.#news, '');
    this.#build.disabled = !this.things;
    this.#legend.hidden = !this.showsMesh;

    const isRecent = ({ atMs }: Line): boolean => performance.now() - atMs < LINE_LASTS_MS;
    const lines = this.#resident.talk.lines.slice(-SHOWN_LINES).filter(isRecent);
    for (const [line, item] of this.#items) if (!lines.includes(line) && this.#items.delete(line)) item.remove();
    for (const line of lines.filter((each) => !this.#items.has(each))) {
      const item = element('li', {}, element('b', {}, line.name), ' ', line.text);
      this.#items.set(line, this.#log.appendChild(item));
    }
  }

  close(): void {
    this.#closing.abort();
    this.#root.remove();
  }

  #switchButton(toggle: Switch): HTMLElement {
    const control = this.#keyButton(toggle.label, toggle.key, () => {
      toggle.set(!toggle.isOn());
      control.ariaPressed = String(toggle.isOn());
    });
    control.ariaPressed = 'false';
    return control;
  }

  #keyButton(label: string, key: string, act: () => void): HTMLButtonElement {
    const control = button(label, act);
    control.append(element('kbd', { ariaHidden: 'true' }, key));
    this.#onKey(`Key${key}`, () => control.click());
    return control;
  }

  #chatForm(): HTMLElement {
    const label = 'Say something nearby';
    const field = element('input', { placeholder: label, ariaLabel: label, maxLength: MAX_LINE_LENGTH });
    Object.assign(field, { autocomplete: 'off', enterKeyHint: 'send' });
    const form = element('form', {}, field);
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#resident.talk.say(field.value);
      field.value = '';
      field.blur();
    };
    this.#onKey('Enter', (event) => {
      // A focused button or link has its own use for the key.
      if (event.target !== document.body) return;
      event.preventDefault();
      field.focus();
    });
    return form;
  }

  #onKey(code: string, act: (event: KeyboardEvent) => void): void {
    const listener = (event: KeyboardEvent): void => {
      if (event.code === code && !event.repeat && isForGame(event)) act(event);
    };
    addEventListener('keydown', listener, { signal: this.#closing.signal });
  }
}
