// Which keys and pad buttons do what.
import { Controls } from '../shared/controls.js';
import type { Input } from './rules/schema.js';

export type PlatformerControls = Controls<'left' | 'right' | 'jump'>;

export function createControls(touchPad: HTMLElement): PlatformerControls {
  return new Controls(
    {
      left: { keys: ['ArrowLeft', 'KeyA'], padButtons: [14], padAxis: { index: 0, sign: -1 } },
      right: { keys: ['ArrowRight', 'KeyD'], padButtons: [15], padAxis: { index: 0, sign: 1 } },
      jump: { keys: ['Space', 'ArrowUp', 'KeyW', 'KeyZ'], padButtons: [0, 1, 12] },
    },
    touchPad,
  );
}

export function readInput(controls: PlatformerControls): Input {
  const { left, right, jump } = controls.read();
  return { move: Number(right) - Number(left), jump };
}
