// playmesh, in a page or a worker.
import { openPeer } from '../peer/peer.js';
import type { Peer } from '../peer/types.js';
import { browserEnv } from '../platform/browser/env.js';
import { checkConnectOptions, type ConnectOptions, socketUrlOf } from './connect-options.js';

export * from './common.js';

export async function connect(hub?: string, options: ConnectOptions = {}): Promise<Peer> {
  checkConnectOptions(options);
  const origin = typeof location === 'undefined' ? undefined : location.origin;
  return openPeer(browserEnv(socketUrlOf(hub ?? origin)), options);
}
