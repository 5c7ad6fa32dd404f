// The page of Jelly Kick. It is the only one that loads Rapier.
import { Smoother } from 'playmesh';
import { openLobby } from '../shared/lobby.js';
import { couchControls, soloControls } from '../shared/runner-controls.js';
import { createBot } from './bot.js';
import { matchScene, menuScene } from './draw/scenes.js';
import { Stage } from './draw/stage.js';
import { showEffect } from './effects.js';
import { football } from './game.js';
import { describeMatch } from './hud.js';
import { TICK_RATE } from './rules/world.js';

/** A kick that is heard of late moves the ball less than this. A kick-off is shown as a cut. */
const SNAP_METRES = 5;

const stage = new Stage(document.querySelector('canvas')!);

openLobby({
  game: football,
  sync: 'rollback',
  branding: {
    title: 'Jelly Kick',
    tagline: 'Football with crates in the way. Five goals win, or the lead after two minutes.',
    help: 'Run with ← → or A D, jump with ↑ or W, and kick with ↓ or S. A gamepad or a touch screen works too.',
  },
  input: soloControls(),
  couchInputs: couchControls,
  createBot,
  drawIdle: (nowSeconds, elapsedSeconds) => stage.draw(menuScene(nowSeconds * TICK_RATE), elapsedSeconds),
  present(session) {
    const smoother = new Smoother({ fields: ['x', 'y'], angles: ['angle'], snapDistance: SNAP_METRES });
    return {
      draw(elapsedSeconds) {
        smoother.beginFrame(session.shown, 1000 * elapsedSeconds);
        stage.draw(matchScene(session, smoother), elapsedSeconds);
      },
      describe: () => describeMatch(session),
      showEffect: (effect, sound) => showEffect(effect, session, stage, sound),
    };
  },
});
