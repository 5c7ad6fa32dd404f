// The Env of a Node process. Its links all go through the hub's relay.
import { WebSocket } from 'ws';
import type { Env } from '../../base/env.js';
import { openSocket, type StandardSocket } from '../browser/socket.js';
import { nodeClock } from './clock.js';
import { DataFolder } from './data-folder.js';
import { nodeCrypto, nodeEd25519 } from './crypto.js';

const MAX_MESSAGE_BYTES = 256 * 1024;
/** A closed peer must not keep its process waiting for a hub that has stopped answering. */
const CLOSE_TIMEOUT_MS = 500;

export function nodeEnv(socketUrl: string, dataDir: string | undefined): Env {
  const options = { maxPayload: MAX_MESSAGE_BYTES, perMessageDeflate: false, closeTimeout: CLOSE_TIMEOUT_MS };
  return {
    ...nodeClock,
    ed25519: nodeEd25519,
    crypto: nodeCrypto,
    log: (error) => console.error(error),
    playerShelf: dataDir === undefined ? new Map<string, string>() : new DataFolder(dataDir),
    // Two processes may share a folder, and must still be two peers.
    peerShelf: new Map<string, string>(),
    hubAddress: socketUrl,
    openHubSocket: (events) => openSocket(() => new WebSocket(socketUrl, options) as unknown as StandardSocket, events),
    transports: [],
    dial: () => undefined,
    close: () => undefined,
  };
}
