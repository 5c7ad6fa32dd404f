// `startHub`. The backend's libraries are loaded only when it is called, so importing this costs next to nothing.
import type { Hub, HubOptions } from './types.js';

export const DEFAULT_PORT = 8080;

/** Node only. Port 0 picks a free one. Binds loopback unless `host` says otherwise. */
export async function startHub(options: HubOptions = {}): Promise<Hub> {
  return (await (await import('./running-hub.js')).runHub(options, DEFAULT_PORT)).hub;
}
