// The Env of a Node process.
import { WebSocket } from 'ws';
import type { Env } from '../../base/env.js';
import { memoryDisks } from '../../base/memory-disk.js';
import { openSocket, type StandardSocket } from '../browser/socket.js';
import { isOnLoopback } from './addresses.js';
import { nodeClock } from './clock.js';
import { DataFolder } from './data-folder.js';
import { nodeCrypto, nodeEd25519 } from './crypto.js';
import { openFolderDisk } from './disk.js';
import { nodePipes } from './pipes.js';

const MAX_MESSAGE_BYTES = 256 * 1024;
/** A closed peer must not keep its process waiting for a hub that has stopped answering. */
const CLOSE_TIMEOUT_MS = 200;

export function nodeEnv(socketUrl: string, { dataDir, udpPort }: { dataDir?: string; udpPort?: number }): Env {
  const log = (error: Error): void => console.error(error);
  const options = { maxPayload: MAX_MESSAGE_BYTES, perMessageDeflate: false, closeTimeout: CLOSE_TIMEOUT_MS };
  return {
    ...nodeClock,
    ed25519: nodeEd25519,
    crypto: nodeCrypto,
    log,
    playerShelf: dataDir === undefined ? new Map<string, string>() : new DataFolder(dataDir),
    // Two processes may share a folder, and must still be two peers.
    peerShelf: new Map<string, string>(),
    openDisk:
      dataDir === undefined
        ? memoryDisks(nodeClock)
        : (name) => Promise.resolve().then(() => openFolderDisk(dataDir, name, log)),
    hubAddress: socketUrl,
    openHubSocket: (events) => openSocket(() => new WebSocket(socketUrl, options) as unknown as StandardSocket, events),
    ...nodePipes({ onLoopback: isOnLoopback(socketUrl), udpPort, log }),
  };
}
