// The hub's secret key, with which it vouches for the ids that it has given out.
import { createHmac, timingSafeEqual } from 'node:crypto';
import { join } from 'node:path';
import type { HubEnv } from '../../base/env.js';
import { PlaymeshError } from '../../base/errors.js';
import { fromHex, isHex, toHex } from '../../base/hex.js';
import { nodeClock } from './clock.js';
import { DataFolder } from './data-folder.js';

const KEY_FILE = 'hub-key-1';
const KEY_BYTES = 32;

export function hubEnv(dataDir: string | undefined): HubEnv {
  const key = dataDir === undefined ? nodeClock.randomBytes(KEY_BYTES) : storedKey(dataDir);
  const sign = (message: Uint8Array): Uint8Array => createHmac('sha256', key).update(message).digest();
  return {
    ...nodeClock,
    sign,
    verify(message, signature) {
      const expected = sign(message);
      return signature.length === expected.length && timingSafeEqual(signature, expected);
    },
  };
}

function storedKey(dataDir: string): Uint8Array {
  const folder = new DataFolder(dataDir);
  if (folder.get(KEY_FILE) === undefined) folder.set(KEY_FILE, toHex(nodeClock.randomBytes(KEY_BYTES)));
  const stored = folder.get(KEY_FILE);
  if (isHex(stored, KEY_BYTES)) return fromHex(stored);
  const advice = 'Restore it, or delete it to start with a new key, which gives every peer a new id.';
  throw new PlaymeshError('bad-data-folder', `${join(dataDir, KEY_FILE)} is damaged. ${advice}`);
}
