// The Env of a page or a worker.
import type { Env } from '../../base/env.js';
import { webEd25519 } from './ed25519.js';
import { portableEnv } from './portable.js';
import { peerShelf, playerShelf } from './shelves.js';
import { openSocket } from './socket.js';
import { dialWebRtc } from './webrtc.js';

export function browserEnv(socketUrl: string, iceServers: readonly RTCIceServer[]): Env {
  return {
    ...portableEnv,
    ed25519: webEd25519,
    playerShelf,
    peerShelf: peerShelf(socketUrl),
    hubAddress: socketUrl,
    openHubSocket: (events) => openSocket(() => new WebSocket(socketUrl), events),
    transports: ['webrtc'],
    dial: (dial, events) => dialWebRtc({ ...dial, iceServers: [...dial.iceServers, ...iceServers] }, events),
    close: () => undefined,
  };
}
