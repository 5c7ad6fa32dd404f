// playmesh/hub, in a page or a worker: importing it is harmless, and calling it says why it cannot work.
import { PlaymeshError } from '../base/errors.js';

export function startHub(): Promise<never> {
  const advice = 'Start it in Node, or with `npx playmesh hub`, and pass its address to connect().';
  return Promise.reject(new PlaymeshError('node-only', `A browser cannot run a hub. ${advice}`));
}
