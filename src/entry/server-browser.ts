// playmesh/server, in a page or a worker: all of it but the files.
import { PlaymeshError } from '../base/errors.js';

export * from '../server/index.js';

export function saveFolder(): never {
  throw new PlaymeshError('node-only', 'A browser has no folders. Pass a store of your own as `saves`.');
}
