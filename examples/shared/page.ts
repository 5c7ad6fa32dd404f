// A game's page: it draws frames, and shows one match at a time with its words, sounds and tools.
import type { Fields, Scalars } from 'playmesh';
import { button, element, setPlaying } from './dom.js';
import type { Presentation, Presenter } from './example.js';
import { Hud } from './hud.js';
import type { Session } from './session.js';
import { Sound } from './sound.js';

/** After a pause, animations go on from where they were. */
const MAX_FRAME_SECONDS = 0.1;

/** For the console and for tests: `playmesh.peer.links()`, `playmesh.match.stats`. */
export const exposed: { peer?: unknown; match?: unknown; room?: unknown; world?: unknown } = {};

export class Page<I extends Scalars, S extends Fields> {
  readonly #presentation: Presentation<I, S>;
  readonly #sound = new Sound();
  #shown:
    { session: Session<I, S>; presenter: Presenter; hud: Hud; parts: HTMLElement[]; stops: (() => void)[] } | undefined;

  constructor(presentation: Presentation<I, S>) {
    this.#presentation = presentation;
    everyFrame((nowSeconds, elapsedSeconds) => {
      if (this.#shown === undefined) return presentation.drawIdle(nowSeconds, elapsedSeconds);
      const { session, presenter, hud } = this.#shown;
      hud.root.hidden = session.shown !== session.match;
      presenter.draw(elapsedSeconds);
      hud.update(presenter.describe());
    });
  }

  /** `tools` go in the corner, after the sound's button. */
  show(session: Session<I, S>, tools: readonly HTMLElement[]): void {
    this.clear();
    const { match } = session;
    const presenter = this.#presentation.present(session);
    const hud = new Hud(() => session.ownSeats.forEach((seat) => match.command('rematch', undefined, { seat })));
    const tell = (news: string) => (event: { seat: number; tick: number }) => {
      if (event.tick > 0 && !match.seats.includes(event.seat)) hud.notify(`${session.nameOf(event.seat)} ${news}`);
    };
    const stops = [
      match.on('effect', (effect) => session.shown === match && presenter.showEffect(effect, this.#sound)),
      match.on('join', tell('has joined.')),
      match.on('away', tell('is away. The seat is held.')),
      match.on('back', tell('is back.')),
      match.on('leave', tell('has left.')),
      match.on('resync', () => hud.notify('Back in step with the others.')),
      match.on('desync', ({ tick, paths }) => hud.notify(`The games differed at tick ${tick}: ${paths.join(', ')}`)),
    ];
    const parts = [hud.root, element('nav', { className: 'tools' }, soundButton(this.#sound), ...tools)];
    document.body.append(...parts);
    document.body.classList.toggle('watching', session.ownSeats.length === 0);
    setPlaying(true);
    hud.update(presenter.describe());
    exposed.match = match;
    this.#shown = { session, presenter, hud, parts, stops };
  }

  clear(): void {
    if (this.#shown === undefined) return;
    const { presenter, parts, stops } = this.#shown;
    this.#shown = undefined;
    for (const stop of stops) stop();
    for (const part of parts) part.remove();
    presenter.close?.();
    setPlaying(false);
  }
}

/** Takes the page over from its "Loading" card, and calls `draw` for every frame from then on. */
export function everyFrame(draw: (nowSeconds: number, elapsedSeconds: number) => void): void {
  Object.assign(window, { playmesh: exposed });
  document.querySelector('.loading')?.remove();
  // A page that comes back from the browser's cache has lost its connections.
  addEventListener('pageshow', ({ persisted }) => {
    if (persisted) location.reload();
  });
  const drawFrom = (lastMs: number): void => {
    requestAnimationFrame((nowMs) => {
      drawFrom(nowMs);
      draw(nowMs / 1000, Math.min((nowMs - lastMs) / 1000, MAX_FRAME_SECONDS));
    });
  };
  drawFrom(0);
}

export function soundButton(sound: Sound): HTMLElement {
  const toggle = button('Sound', () => {
    sound.isMuted = !sound.isMuted;
    toggle.ariaPressed = String(!sound.isMuted);
  });
  toggle.ariaPressed = String(!sound.isMuted);
  return toggle;
}
