// The page of remote play. Without a code it runs Jelly Dash; with one it only shows the stream and sends input.
import { normalizeCode } from '../shared/codes.js';
import { Screens } from '../shared/screens.js';

const code = normalizeCode(new URLSearchParams(location.search).get('code') ?? '');
const screens = new Screens('Remote play');
document.querySelector('.loading')?.remove();

// Loaded apart, so that a guest never fetches the game.
const started = code
  ? import('./guest.js').then(({ playRemotely }) => playRemotely(code, screens))
  : import('./streamer.js').then(({ runAndStream }) => runAndStream(screens));
started.catch((error: unknown) => screens.showError(error));
