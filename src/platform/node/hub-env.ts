// The Env of a hub in Node.
import type { HubEnv } from '../../base/env.js';
import { nodeClock } from './clock.js';
import { nodeEd25519 } from './crypto.js';
import { DataFolder } from './data-folder.js';

export function hubEnv(dataDir: string | undefined): HubEnv {
  const shelf = dataDir === undefined ? new Map<string, string>() : new DataFolder(dataDir);
  return { ...nodeClock, dateMs: () => Date.now(), ed25519: nodeEd25519, shelf };
}
