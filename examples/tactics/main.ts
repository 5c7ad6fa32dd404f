// The page of Jelly Siege.
import { CONFETTI } from '../shared/draw/particles.js';
import { FLAVORS } from '../shared/flavors.js';
import { openLobby } from '../shared/lobby.js';
import { Commander } from './commander.js';
import { listenTo } from './controls.js';
import { matchScene, menuScene } from './draw/scenes.js';
import { Stage } from './draw/stage.js';
import { siege } from './game.js';
import { describeBattle } from './hud.js';
import type { Capture } from './rules/pots.js';

const canvas = document.querySelector('canvas')!;
const stage = new Stage(canvas);

openLobby({
  game: siege,
  sync: 'bucket',
  branding: {
    title: 'Jelly Siege',
    tagline: 'Jam pots breed jellies. Send your swarms to take them all, or hold the most after three minutes.',
    help: 'Drag from your pots to a target, or tap one and then the other, or type their letters. Space selects all.',
  },
  input: () => ({}),
  createBot: () => () => ({ autopilot: true }),
  drawIdle: (nowSeconds, elapsedSeconds) => stage.draw(menuScene(nowSeconds), elapsedSeconds),
  present(session) {
    const commander = new Commander(session.match);
    const stopListening = session.ownSeats.length > 0 ? listenTo(commander, canvas, stage) : undefined;
    return {
      draw: (elapsedSeconds) => stage.draw(matchScene(session, commander), elapsedSeconds),
      describe: () => describeBattle(session),
      showEffect({ name, data }, sound) {
        if (name !== 'capture') return sound.play(name);
        const { pot, seat, loser } = data as Capture;
        sound.play(session.isYou(loser) ? 'pop' : 'gem', session.isYou(seat) || session.isYou(loser) ? 1 : 0.25);
        stage.burstAt(pot, { ...CONFETTI, count: 24, speed: 7, seconds: 0.7, colors: [FLAVORS[seat]!.color] });
      },
      close: stopListening,
    };
  },
});
