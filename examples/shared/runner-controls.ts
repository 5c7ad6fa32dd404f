// The buttons of the games in which a jelly runs and jumps, for one player or for two on a keyboard.
import type { Binding, Controls } from 'playmesh/input';
import { gameControls } from './controls.js';

type Name = 'left' | 'right' | 'jump' | 'kick';
type Keys = Record<Name, readonly string[]>;

const LETTERS: Keys = { left: ['KeyA'], right: ['KeyD'], jump: ['KeyW'], kick: ['KeyS'] };
const ARROWS: Keys = { left: ['ArrowLeft'], right: ['ArrowRight'], jump: ['ArrowUp'], kick: ['ArrowDown'] };
const EITHER: Keys = {
  left: [...LETTERS.left, ...ARROWS.left],
  right: [...LETTERS.right, ...ARROWS.right],
  jump: [...LETTERS.jump, ...ARROWS.jump, 'Space', 'KeyZ'],
  kick: [...LETTERS.kick, ...ARROWS.kick, 'KeyX'],
};

export type RunnerSource = () => { move: number; jump: boolean; kick: boolean };

export function soloControls(): RunnerSource {
  return sourceOf(gameControls(bindingsOf(EITHER), { touchPad: touchPad() }));
}

/** The first player has the letters, the touch screen and the first gamepad; the second the arrows and the rest. */
export function couchControls(): RunnerSource[] {
  return [
    sourceOf(gameControls(bindingsOf(LETTERS), { touchPad: touchPad(), usesPad: (index) => index === 0 })),
    sourceOf(gameControls(bindingsOf(ARROWS), { usesPad: (index) => index > 0 })),
  ];
}

function touchPad(): HTMLElement {
  return document.querySelector('.touch-pad')!;
}

function bindingsOf(keys: Keys): Record<Name, Binding> {
  return {
    left: { keys: keys.left, padButtons: [14], padAxis: { index: 0, sign: -1 } },
    right: { keys: keys.right, padButtons: [15], padAxis: { index: 0, sign: 1 } },
    jump: { keys: keys.jump, padButtons: [0, 1, 12] },
    kick: { keys: keys.kick, padButtons: [2, 3, 13] },
  };
}

function sourceOf(controls: Controls<Name>): RunnerSource {
  return () => {
    const { left, right, jump, kick } = controls.read();
    return { move: Number(right) - Number(left), jump, kick };
  };
}
