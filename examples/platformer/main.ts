// The page of Jelly Dash.
import { openLobby } from '../shared/lobby.js';
import { couchControls, soloControls } from '../shared/runner-controls.js';
import { createBot } from './bot/bot.js';
import { platformer } from './game.js';
import { createPresentation } from './presentation.js';
import { quickMatch } from './quick-match.js';
import { startVoice } from './voice.js';

openLobby({
  game: platformer,
  sync: 'rollback',
  branding: {
    title: 'Jelly Dash',
    tagline: 'Race to the flag over five levels. Grab gems, shove your friends, bounce off their heads.',
    help: 'Run with ← → or A D, and hold ↑, W or Space to jump higher. A gamepad or a touch screen works too.',
  },
  input: soloControls(),
  couchInputs: couchControls,
  createBot,
  quickMatch,
  openClub: async (host) => (await import('./club/main.js')).openClub(host),
  whileOnline: startVoice,
  ...createPresentation(document.querySelector('canvas')!),
});
