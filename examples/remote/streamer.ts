// The running tab: an ordinary local match of Jelly Dash, in which one seat's input comes from the stream.
import { connect, type InputSource } from 'playmesh';
import { openDevtools } from 'playmesh/devtools';
import { localMatch } from 'playmesh/match';
import { hostStream } from 'playmesh/remote';
import { platformer } from '../platformer/game.js';
import { createPresentation } from '../platformer/presentation.js';
import { type input, TICK_RATE } from '../platformer/rules/schema.js';
import { randomCode } from '../shared/codes.js';
import { element, link, setPlaying } from '../shared/dom.js';
import { soloControls } from '../shared/runner-controls.js';
import type { Screens } from '../shared/screens.js';
import { Session } from '../shared/session.js';
import { shareBox } from '../shared/share.js';
import { Sound } from '../shared/sound.js';
import { drawCaptions } from './captions.js';

/** After a pause, animations go on from where they were. */
const MAX_FRAME_SECONDS = 0.1;

export async function runAndStream(screens: Screens): Promise<void> {
  const canvas = element('canvas', { role: 'img', ariaLabel: 'The race course' });
  document.body.prepend(canvas);
  const presentation = createPresentation(canvas);
  const sound = new Sound();
  let draw = (elapsedSeconds: number): void => presentation.drawIdle(performance.now() / 1000, elapsedSeconds);
  everyFrame((elapsedSeconds) => draw(elapsedSeconds));

  const code = randomCode();
  const peer = await connect();
  const stream = await hostStream(peer, platformer, { code, canvas, sound: sound.share() });
  const exposed = { peer, stream };
  Object.assign(window, { playmesh: exposed });

  const startRace = (guestInput: InputSource<typeof input>): void => {
    const match = localMatch(platformer, { input: [guestInput, soloControls()] });
    const presenter = presentation.present(new Session(match, match.seats, ['Guest', 'Streamer']));
    draw = (elapsedSeconds) => {
      presenter.draw(elapsedSeconds);
      drawCaptions(canvas, presenter.describe());
    };
    match.on('effect', (effect) => presenter.showEffect(effect, sound));
    match.on('error', (error) => screens.showError(error));
    // A hidden tab gets no animation frames, but its match ticks on.
    match.on('confirmed', () => document.hidden && draw(1 / TICK_RATE));
    Object.assign(exposed, { match });
    document.body.append(element('nav', { className: 'tools' }, link('Leave', '../')));
    openDevtools(peer);
  };
  const invite = (): void => {
    setPlaying(false);
    screens.show(
      element(
        'p',
        { role: 'status' },
        'This tab runs Jelly Dash. Open the link elsewhere to race it through a stream.',
      ),
      shareBox({ code }),
      element('p', { className: 'hint' }, 'At either end, run with ← → and jump with ↑ or Space.'),
      element('a', { className: 'more', href: '../' }, 'More games'),
    );
  };

  invite();
  stream.on('leave', invite);
  stream.on('join', ({ slot }) => {
    if (!('match' in exposed)) startRace(stream.inputs[slot]!);
    screens.hide();
    setPlaying(true);
  });
}

function everyFrame(draw: (elapsedSeconds: number) => void, lastMs = 0): void {
  requestAnimationFrame((nowMs) => {
    everyFrame(draw, nowMs);
    draw(Math.min((nowMs - lastMs) / 1000, MAX_FRAME_SECONDS));
  });
}
