// Joins the stage, the words and the effects to a match.
import { Smoother } from 'playmesh';
import type { Presentation } from '../shared/example.js';
import { matchScene, menuScene } from './draw/scenes.js';
import { Stage } from './draw/stage.js';
import { showEffect } from './effects.js';
import { describeRace } from './hud.js';
import { type input, type state, TICK_RATE } from './rules/schema.js';

/** Further than a tick or a likely correction moves a jelly. A respawn is shown as a cut, not as a streak. */
const SNAP_TILES = 3;

export function createPresentation(canvas: HTMLCanvasElement): Presentation<typeof input, typeof state> {
  const stage = new Stage(canvas);
  return {
    drawIdle: (nowSeconds, elapsedSeconds) => stage.draw(menuScene(nowSeconds * TICK_RATE), elapsedSeconds),
    present(session) {
      const smoother = new Smoother({ fields: ['x', 'y'], snapDistance: SNAP_TILES });
      return {
        draw(elapsedSeconds) {
          smoother.beginFrame(session.shown, 1000 * elapsedSeconds);
          stage.draw(matchScene(session, smoother), elapsedSeconds);
        },
        describe: () => describeRace(session),
        showEffect: (effect, sound) => showEffect(effect, session, stage, sound),
      };
    },
  };
}
