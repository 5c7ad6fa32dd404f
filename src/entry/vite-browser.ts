// playmesh/vite, in a page: importing it is harmless, and calling it says why it cannot work.
import { PlaymeshError } from '../base/errors.js';

export default function playmesh(): never {
  throw new PlaymeshError('node-only', 'The Vite plugin belongs in vite.config.js, and not in a page.');
}
