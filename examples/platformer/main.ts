// The page: joins the lobby, the controls, the stage and the sound to a match.
import type { Peer } from 'playmesh';
import { openLobby } from '../shared/lobby.js';
import { NetworkOverlay } from '../shared/overlay.js';
import { readProfile } from '../shared/profiles.js';
import { joinAsBot } from './bot/bot.js';
import { BRANDING, FLAVORS } from './branding.js';
import { matchScene, menuScene } from './draw/scenes.js';
import { type Scene, Stage } from './draw/stage.js';
import { showEffect } from './effects.js';
import { platformer, type PlatformerMatch } from './game.js';
import { Hud } from './hud.js';
import { createControls, readInput } from './input.js';
import { TICK_RATE } from './rules/schema.js';
import { Sound } from './sound.js';

const stage = new Stage(document.querySelector('canvas')!);
const controls = createControls(document.querySelector('.touch-pad')!);
const sound = new Sound();
let nextScene: (() => Scene) | undefined;

function present(peer: Peer, match: PlatformerMatch): () => void {
  // Read now, since the roster forgets those who leave.
  const names = new Map(match.roster.map(({ seat, profile }) => [seat, readProfile(profile).name]));
  const nameOf = (seat: number): string => names.get(seat) || FLAVORS[seat]!.name;
  const hud = new Hud(match, nameOf);
  const overlay = new NetworkOverlay(peer, match, nameOf);
  const stopListening = [
    match.on('effect', (effect) => showEffect(effect, match, stage, sound)),
    match.on('leave', ({ seat }) => hud.notify(`${nameOf(seat)} has left.`)),
    match.on('desync', ({ tick }) => hud.notify(`The players' games differ from tick ${tick}. Reload to start again.`)),
  ];
  document.body.append(hud.root, overlay.root);
  setPlaying(() => {
    hud.update();
    return matchScene(match, nameOf);
  });
  return () => {
    for (const stop of stopListening) stop();
    hud.root.remove();
    overlay.close();
    setPlaying(undefined);
  };
}

function setPlaying(scenes: typeof nextScene): void {
  nextScene = scenes;
  controls.setEnabled(scenes !== undefined);
  document.body.classList.toggle('playing', scenes !== undefined);
}

function drawFrom(lastMs: number): void {
  requestAnimationFrame((nowMs) => {
    drawFrom(nowMs);
    controls.pollGamepads();
    stage.draw(nextScene?.() ?? menuScene((nowMs * TICK_RATE) / 1000), Math.min((nowMs - lastMs) / 1000, 0.1));
  });
}

const soundButton = document.querySelector<HTMLElement>('#sound')!;
soundButton.onclick = () => {
  sound.isMuted = !sound.isMuted;
  soundButton.ariaPressed = String(!sound.isMuted);
};

drawFrom(0);
void openLobby({ game: platformer, branding: BRANDING, input: () => readInput(controls), joinAsBot, present });
