// playmesh, in Node.
import { openPeer } from '../peer/peer.js';
import type { Peer } from '../peer/types.js';
import { nodeEnv } from '../platform/node/env.js';
import { checkConnectOptions, type ConnectOptions, socketUrlOf } from './connect-options.js';

export * from './common.js';

/** `hub` is an http(s) or ws(s) URL; in a browser it defaults to the page's origin. */
export async function connect(hub?: string, options: ConnectOptions = {}): Promise<Peer> {
  checkConnectOptions(options);
  return openPeer(nodeEnv(socketUrlOf(hub), options), options);
}
