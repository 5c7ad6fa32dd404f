// The Env of a page or a worker.
import type { Env } from '../../base/env.js';
import { webCrypto, webEd25519 } from './crypto.js';
import { portableEnv } from './portable.js';
import { peerShelf, playerShelf } from './shelves.js';
import { openSocket } from './socket.js';
import { dialWebRtc } from './webrtc.js';

export function browserEnv(socketUrl: string): Env {
  return {
    ...portableEnv,
    ed25519: webEd25519,
    crypto: webCrypto,
    playerShelf,
    peerShelf: peerShelf(socketUrl),
    hubAddress: socketUrl,
    openHubSocket: (events) => openSocket(() => new WebSocket(socketUrl), events),
    transports: ['webrtc'],
    dial: dialWebRtc,
    close: () => undefined,
  };
}
