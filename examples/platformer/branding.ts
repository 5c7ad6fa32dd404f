// The game's name, and the flavour of jelly that each seat gets.
import type { Branding } from '../shared/screens.js';

export const FLAVORS = [
  { name: 'Cherry', color: '#ff6584', shade: '#b82e56' },
  { name: 'Blueberry', color: '#58a6ff', shade: '#2759b0' },
  { name: 'Mango', color: '#ffc43d', shade: '#b87400' },
  { name: 'Grape', color: '#bd8bff', shade: '#7141bd' },
] as const;

export const BRANDING: Branding = {
  title: 'Jelly Dash',
  tagline: 'Race to the flag over five levels. Grab gems, shove your friends, bounce off their heads.',
  help: 'Run with ← → or A D, and hold Space to jump higher. A gamepad or a touch screen works too.',
  seats: FLAVORS,
};
