// The durable key of a player, which all of that player's peers share.
import type { Env } from '../base/env.js';
import { PlaymeshError } from '../base/errors.js';
import { fromHex, isHex, toHex } from '../base/hex.js';

const SHELF_KEY = 'player-key-1';
const SECRET_BYTES = 32;

export function loadPlayerSecret(env: Pick<Env, 'playerShelf' | 'randomBytes'>): Uint8Array {
  const { playerShelf } = env;
  let secret = playerShelf.get(SHELF_KEY);
  if (secret === undefined) {
    const fresh = toHex(env.randomBytes(SECRET_BYTES));
    playerShelf.set(SHELF_KEY, fresh);
    // Another tab may have been making one too, and a shelf may forget.
    secret = playerShelf.get(SHELF_KEY) ?? fresh;
  }
  if (isHex(secret, SECRET_BYTES)) return fromHex(secret);
  throw new PlaymeshError(
    'bad-player-key',
    `The player's key, "${SHELF_KEY}" in the data folder or the site's local storage, is damaged. ` +
      'Restore it, or delete it to become a new player.',
  );
}
