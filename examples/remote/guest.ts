// The thin tab: a video element and three buttons. All that it knows of the game is the input schema.
import { connect } from 'playmesh';
import { openDevtools } from 'playmesh/devtools';
import { joinStream } from 'playmesh/remote';
import { input } from '../platformer/rules/schema.js';
import { element, link, setPlaying } from '../shared/dom.js';
import { soloControls } from '../shared/runner-controls.js';
import type { Screens } from '../shared/screens.js';

export async function playRemotely(code: string, screens: Screens): Promise<void> {
  screens.show(element('p', { role: 'status' }, 'Connecting…'));
  const peer = await connect();
  const play = await joinStream(peer, { input }, { code, input: soloControls() });
  Object.assign(window, { playmesh: { peer, play } });

  // Browsers allow sound only after a gesture.
  const video = element('video', { srcObject: play.media, autoplay: true, playsInline: true, muted: true });
  video.ariaLabel = 'The race course';
  for (const type of ['keydown', 'pointerup']) addEventListener(type, () => (video.muted = false));
  for (const type of ['keydown', 'keyup', 'pointerdown', 'pointerup']) addEventListener(type, () => play.sendInput());
  const tools = element('nav', { className: 'tools' }, link('Leave', '../'));
  document.body.prepend(video);
  document.body.append(tools);
  screens.hide();
  setPlaying(true);
  const devtools = openDevtools(peer);

  play.on('close', ({ error }) => {
    for (const part of [video, tools]) part.remove();
    devtools.close();
    setPlaying(false);
    screens.showError(error ?? 'The connection was closed.');
  });
}
